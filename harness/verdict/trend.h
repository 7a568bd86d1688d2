/* One metric over comparable runs: its lasting shifts, and which runs are normal now. */
#pragma once

#include "stats/change_points.h"
#include "verdict/run_store.h"

/* The chance that a history without any shift shows one, over all its metrics. */
#define HISTORY_RISK 0.025
/* With less than this share of the usual work, a run's other figures mean nothing. */
#define COLLAPSED_WORK 0.5

typedef enum {
    SHIFT_REGRESSION,
    SHIFT_IMPROVEMENT,
    SHIFT_CHANGE,  /* of a metric that has no better side */
    SHIFT_SUSPECT, /* a gain that came with a collapse in work, or GC time that fell to zero */
} ShiftKind;

typedef enum {
    SHIFT_STANDING,
    SHIFT_RECOVERED, /* of a regression: the level came back */
    SHIFT_ACCEPTED,
} ShiftState;

typedef struct Trend Trend;

typedef struct {
    const Trend *trend;
    ChangePoint point; /* its indices are the trend's runs' */
    ShiftKind kind;
    ShiftState state;
    const json_t *acceptance; /* if it is accepted */
} Shift;

/* The runs from `from` up to before `to`. */
typedef struct {
    size_t from;
    size_t to;
} RunRange;

struct Trend {
    const GPtrArray *runs; /* StoredRun, the oldest first; borrowed */
    const char *metric;    /* borrowed */
    const char *unit;
    double *values; /* by run; NAN where there is none to use */
    size_t known_count;
    double mean;
    double highest;
    bool varies;

    /* After trend_search. */
    GArray *shifts;   /* Shift */
    RunRange normal;  /* the last level, or the one before a regression that stands */
    RunRange earlier; /* the level before that; it may be empty */
};

Trend *trend_new(const GPtrArray *runs, const char *metric);

/* The last two are as in a ChangeSearch. */
void trend_search(Trend *trend, const json_t *acceptances, double risk, double correlation);
void trend_free(Trend *trend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trend, trend_free)

static inline bool shift_is_alarming(const Shift *shift)
{
    return shift->state == SHIFT_STANDING &&
           (shift->kind == SHIFT_REGRESSION || shift->kind == SHIFT_SUSPECT);
}

static inline StoredRun *shift_run(const Shift *shift, size_t index)
{
    return shift->trend->runs->pdata[index];
}

/* Up to `most` runs of the range that have a value, the last or the first, in their order. */
GPtrArray *trend_runs(const Trend *trend, RunRange range, size_t most, bool takes_last);
