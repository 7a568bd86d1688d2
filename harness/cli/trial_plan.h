/* How a trial is to be run, from the options of `ab` and `bisect`. */
#pragma once

#include "cli/arguments.h"
#include "spec/sides.h"
#include "verdict/comparison.h"

/* --budget, --rounds, --mode, --output, --resume */
extern const Option trial_options[];

typedef enum {
    MODE_AUTO,
    MODE_TOGETHER,
    MODE_INTERLEAVED,
} TrialMode;

extern const char *const trial_mode_names[];

typedef struct {
    Rules rules;
    const char *const *accepted_rules;
    double budget_s;
    unsigned most_rounds;
    TrialMode mode;
    bool never_stops_early;
    /* If it is set, it says when there is enough evidence, in place of the verdict. */
    bool (*is_enough)(const Comparison *comparison, const void *context);
    const void *context;
} TrialPlan;

bool trial_plan_from_arguments(const Arguments *arguments, TrialPlan *plan, GError **error);

/* The one that the options name, or a new name below ./runs. It belongs to the pool. */
const char *trial_folder(Pool *pool, const Arguments *arguments, const char *command,
                         const Spec *spec, GError **error);

/* NULL if nothing speaks against running both sides at once. */
const char *trial_reason_to_interleave(const TrialPlan *plan, const Spec *const *specs,
                                       double host_bytes);
