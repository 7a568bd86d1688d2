/* How each metric differs between the sides of a comparison. */
#pragma once

#include "stats/estimate.h"
#include "verdict/observation.h"

typedef struct {
    double min_effect; /* shares of a cost */
    double tolerance;
    bool looks_repeatedly;      /* after every round, which takes wider intervals */
    const char *const *primary; /* metrics, ended by NULL; if there are none, the runs choose */
} Rules;

#define DEFAULT_MIN_EFFECT 0.02
#define DEFAULT_TOLERANCE 0.05

typedef enum {
    CHANGE_WORSE,
    CHANGE_BETTER,
    CHANGE_CLEARED, /* not worse by as much as the tolerance */
    CHANGE_UNCLEAR,
    CHANGE_MISSING,
    CHANGE_UNJUDGED,
} ChangeOutcome;

extern const char *const change_outcome_names[];

typedef struct {
    double value;
    double low; /* both are NAN without enough runs */
    double high;
} Interval;

typedef struct {
    const char *name;
    const char *unit;
    const char *note; /* why it is missing, or what it leaves out; or NULL */
    bool is_primary;
    int worse_sign; /* 1, -1 if less is worse, or 0 if it is only shown */
    double base;    /* means; geometric ones, if `in_logs` */
    double new;
    double reference; /* the cost that effects and the tolerance are shares of */
    bool in_logs;
    Estimate estimate;
    double risk;    /* that its interval misses, at one look */
    Interval added; /* in its unit */
    ChangeOutcome outcome;
} MetricChange;

/* MetricChange, the primary ones first. They belong to the pool. A primary one that no observation
 * has is an error. */
GPtrArray *metric_changes(Pool *pool, const Evidence *evidence, Basis basis, const Rules *rules,
                          GError **error);

/* The rounds that there are: the observations of the side with fewer. */
size_t evidence_rounds(const Evidence *evidence);

/* The part of a risk that may be taken with so many rounds. */
double rules_risk(const Rules *rules, double risk, size_t rounds);

/* If it went on as it has begun, the rounds in all after which it would be clear; 0 if never. */
size_t metric_change_rounds_needed(const MetricChange *change, const Rules *rules, size_t rounds);

/* The smallest change, as a share, that so many rounds would show four times in five. */
double metric_change_detectable(const MetricChange *change, const Rules *rules, size_t rounds_had,
                                size_t rounds);
