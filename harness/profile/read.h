/* Reads recordings, collapsed stacks, pprof files and .hpl logs into a profile. */
#pragma once

#include "profile/profile.h"

/* How class names are written: jfrconv's --norm, --simple and --dot. */
typedef struct {
    bool normalized;
    bool simple;
    bool dotted;
} NameStyle;

/* What to read; all zeros is a valid query. Whatever is not asked for is not decoded. */
typedef struct {
    unsigned views; /* VIEW_BITs, filled in one pass; 0 for the first view that has events */
    NameStyle style;
    bool threads;
    bool locations;       /* lines and bytecode indices */
    int64_t time_step_ns; /* if not 0, moments are kept, at this resolution */
    const char *states;   /* "runnable,sleeping": these samples stand in for cpu and wall */
    double leak_tail;     /* the last share of the time, whose allocations are not yet leaks */
    /* Keeps only the samples inside a span or method trace of their thread. */
    bool within_spans;
    int64_t span_min_ns;
    const char *span_tag; /* NULL for any */
} Query;

/* Merges the inputs, an array of Input. A file with nothing usable is an error; a view without
 * events is not. */
Profile *profile_read(GPtrArray *inputs, const Query *query, GError **error);

/* Fails if the view is empty, saying which views the inputs have. */
bool profile_require_view(const Profile *profile, View view, GError **error);
