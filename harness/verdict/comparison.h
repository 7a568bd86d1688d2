/* The verdict on two sides' evidence. docs/comparing.md gives the rules. */
#pragma once

#include "verdict/culprits.h"
#include "verdict/metric_change.h"

typedef enum {
    COMPARISON_REGRESSION,
    COMPARISON_CLEARED,
    COMPARISON_INCONCLUSIVE,
} ComparisonVerdict;

/* One of a role's costs, by method. */
typedef struct {
    const MetricChange *total;
    const Attribution *attribution;
    Interval worse; /* what its culprits add together */
    Interval better;
    ChangeOutcome
        outcome; /* worse or better if that is at least the smallest effect; else cleared */
} MethodChanges;

typedef struct {
    Pool *pool;
    const Evidence *evidence;
    Rules rules;
    Basis basis;
    size_t rounds;
    GPtrArray *metrics;      /* MetricChange */
    GPtrArray *methods;      /* MethodChanges */
    GPtrArray *culprits;     /* Culprit, of all of those, the largest first */
    GPtrArray *improvements; /* the same */
    double priorities;       /* the sum by which `methods` share their false discoveries */
    double culprit_risk;     /* of their intervals */

    ComparisonVerdict verdict;
    /* What it rests on most: a metric, and its methods if they are known. */
    const MetricChange *leading;
    const MethodChanges *leading_methods;
    bool has_suspect;   /* a method is close to being shown a regression, so rounds should go on */
    size_t more_rounds; /* that would settle an inconclusive one; 0 if none can be foreseen */

    GPtrArray *subject;     /* Difference, between the first runs of the sides */
    GPtrArray *environment; /* the same; the caller has allowed these */
    GPtrArray *notes;       /* sentences; callers add theirs, from the pool */
} Comparison;

/* It borrows the evidence, which has an observation on each side at least. */
Comparison *comparison_make(const Evidence *evidence, const Rules *rules, GError **error);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Whether further rounds are of no use. */
bool comparison_is_settled(const Comparison *comparison);

/* NULL if there is none. */
const MetricChange *comparison_metric(const Comparison *comparison, const char *name);
const MethodChanges *comparison_methods(const Comparison *comparison, const MetricChange *change);

/* Without two rounds it has no bounds. */
Interval comparison_interval(const Comparison *comparison, Estimate added);

/* Fails, naming the difference, unless all runs of a side have one environment, and the sides
 * differ only at or below the paths in `varied`. */
bool evidence_check_comparable(const Evidence *evidence, const char *const *varied, GError **error);

/* The share of a cost that a method which the base lacks needs, to be named four times in five
 * after so many rounds; NAN if the metric has no methods. */
double comparison_detectable_method(const Comparison *comparison, const MetricChange *metric,
                                    size_t rounds);
