/* Lasting shifts in the level of a noisy series. docs/history.md describes the method. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    /* A level that lasts for fewer values is a spike. */
    LASTING_COUNT = 3
};

/* A smaller shift is not one, however steady the series is. */
#define SMALLEST_SHIFT 0.02

typedef struct {
    size_t index; /* of the first value after the shift */
    /* Where else that may be, at 95%. */
    size_t earliest;
    size_t latest;
    size_t from; /* the level before it begins here */
    size_t to;   /* the level after it ends before this */
    double before;
    double after;
    /* The difference as a share of `before`, with its 95% interval; not finite if that is 0. */
    double size;
    double low;
    double high;
    double p; /* for a place that was named beforehand */
    bool is_pinned;
} ChangePoint;

typedef struct {
    const double *values; /* NAN where one is missing */
    size_t count;
    const bool *pins;   /* NULL, or for each value whether a level is known to begin with it */
    double risk;        /* of finding a shift in a series that has none */
    double correlation; /* between one value and the next, as far as other series have shown it */
    double grain;       /* a shift is larger than this, in the values' unit */
} ChangeSearch;

/* An array of ChangePoint, in order. It has the pins too, whatever their size. */
GArray *change_points_find(ChangeSearch search);

/* One series of 40 values says little of how far its noise carries over from value to value; many
 * series of one machine say more. Gives what these show at least, and else 0. */
double change_points_shared_correlation(const double *const *series, size_t series_count,
                                        size_t count);
