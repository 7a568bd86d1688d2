/* Reads HdrHistogram interval logs. */
#pragma once

#include "formats/hdr_histogram.h"

typedef struct {
    const char *tag; /* NULL if it has none */
    /* Since the epoch, unless the log counts from zero and names no start time. */
    int64_t start_ms;
    int64_t end_ms;
    int64_t log_start_ms; /* the log's StartTime, or else the start of its first interval */
} HdrInterval;

/* Sets *into to the histogram that is to take the interval's counts, or leaves it NULL to pass the
 * interval over undecoded. */
typedef bool (*HdrChooser)(const HdrInterval *interval, HdrHistogram **into, void *context,
                           GError **error);

/* Offers each interval to `choose`. A last line that its writer did not finish is left out and
 * reported in `was_cut`; any other damage, or a file that is no such log, is an error. */
bool hdr_log_read(const char *path, HdrChooser choose, void *context, bool *was_cut,
                  GError **error);
