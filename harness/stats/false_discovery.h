/* Many tests at once. */
#pragma once

#include <stddef.h>

/* Benjamini and Hochberg's: the p-value up to which tests count as discoveries, so that on average
 * at most `rate` of those are false. It is never below rate / count, and NAN never counts. */
double false_discovery_cutoff(const double *p_values, size_t count, double rate);
