/* The difference between two sets of measurements, and how well it is known. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The same quantity on two sides. Paired sides are equally long, and belong together by position.
 */
typedef struct {
    const double *base;
    size_t base_count;
    const double *new;
    size_t new_count;
    bool paired;
} TwoSamples;

typedef struct {
    double value; /* new less base */
    double error; /* standard; NAN with one measurement on a side */
    double freedom;
} Estimate;

/* Student's for pairs, otherwise Welch's. */
Estimate estimate_difference(TwoSamples samples);

/* Of the two-sided interval that misses with the chance `risk`. */
double estimate_half_width(Estimate estimate, double risk);

/* The smallest difference that a test at that risk finds four times in five. */
double estimate_detectable(Estimate estimate, double risk);

/* Two-sided, against no difference. */
double estimate_p(Estimate estimate);

/* For one who looks after every round and may stop: the share of a risk to take at this look, so
 * that all looks together stay within it. */
double look_share(size_t rounds);
