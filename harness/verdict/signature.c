#include "verdict/signature.h"

#define MOST_OF_HARM 0.75

static Interval harm_of(const MetricChange *metric, Interval added)
{
    double scale = metric->worse_sign / metric->reference;
    double low = added.low * scale;
    double high = added.high * scale;
    return (Interval){added.value * scale, scale > 0 ? low : high, scale > 0 ? high : low};
}

Signature signature_of(Pool *pool, const Comparison *comparison)
{
    const MetricChange *metric = comparison->leading;
    const MethodChanges *methods = comparison->leading_methods;
    double total = metric->outcome == CHANGE_WORSE ? harm_of(metric, metric->added).value : 0;
    double of_culprits = methods ? harm_of(metric, methods->worse).value : 0;
    Signature signature = {pool_text(pool, g_strdup(metric->name)), total};
    if (!methods || of_culprits < MOST_OF_HARM * total)
        return signature;
    signature.harm = of_culprits;
    signature.frames = pool_array(pool);
    const GPtrArray *culprits = methods->attribution->worse.culprits;
    for (size_t i = 0; i < culprits->len; i++)
        g_ptr_array_add(signature.frames,
                        (char *)pool_text(pool, g_strdup(((Culprit *)culprits->pdata[i])->frame)));
    return signature;
}

static Estimate added_through(const StackCounts *counts, GPtrArray *frames)
{
    g_autofree bool *is_watched = g_new(bool, counts->methods->len);
    for (size_t i = 0; i < counts->methods->len; i++)
        is_watched[i] = g_ptr_array_find_with_equal_func(
            frames,
            profile_name(counts->evidence->profile, g_array_index(counts->methods, Frame, i).name),
            g_str_equal, NULL);
    g_autofree double *row = g_new0(double, counts->runs);
    for (size_t i = 0; i < counts->stacks->len; i++) {
        const CountedStack *stack = &g_array_index(counts->stacks, CountedStack, i);
        bool passes = false;
        for (size_t k = 0; k < stack->methods->len; k++)
            passes |= is_watched[g_array_index(stack->methods, uint32_t, k)];
        counted_stack_add(stack, passes, row);
    }
    return stack_counts_estimate(counts, row);
}

Presence signature_find(const Signature *signature, const Comparison *comparison)
{
    const MetricChange *metric = comparison_metric(comparison, signature->metric);
    if (!metric)
        return SIGNATURE_UNCLEAR;
    const MethodChanges *methods = comparison_methods(comparison, metric);
    Interval unknown = {NAN, NAN, NAN};
    Interval total = harm_of(metric, metric->added);
    Interval culprits = methods ? harm_of(metric, methods->worse) : unknown;
    Interval watched =
        methods && signature->frames
            ? harm_of(metric,
                      comparison_interval(comparison, added_through(methods->attribution->counts,
                                                                    signature->frames)))
            : unknown;
    double half = signature->harm / 2;
    const Interval signs[] = {total, culprits, watched};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (signs[i].low > 0 && signs[i].value >= half)
            return SIGNATURE_PRESENT;
    /* The method may have had another name then. */
    bool is_elsewhere = methods && methods->attribution->suspected >= half * metric->reference;
    bool is_absent = (total.value < half && total.high < MOST_OF_HARM * signature->harm) ||
                     (watched.value < half && watched.high < MOST_OF_HARM * signature->harm);
    return is_absent && !is_elsewhere ? SIGNATURE_ABSENT : SIGNATURE_UNCLEAR;
}
