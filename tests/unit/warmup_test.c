#include <math.h>

#include "cluster/warmup.h"
#include "support/support.h"

TestSuite(warmup, .timeout = 10);

Test(warmup, a_measured_start_settles_only_once_its_compilers_are_quiet)
{
    /* Five-second intervals of the default spec on two cores. */
    const WarmupPoint points[] = {
        {5844, 0.582, 0.530}, {4980, 0.611, 0.674}, {4990, 0.769, 0.564},
        {5002, 0.896, 0.320}, {5002, 0.953, 0.194}, {5004, 0.670, 0.094},
        {5001, 0.592, 0.056}, {5003, 0.559, 0.038}, {5007, 0.588, 0.034},
    };
    Warmup warmup = {.counts_messages = true};
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        warmup_add(&warmup, points[i]);
        Settled settled = warmup_judge(&warmup);
        cr_assert_eq(settled.rate, i >= 3, "%zu", i);
        cr_assert_eq(settled.cpu && settled.jit, i == 8, "%zu", i);
    }
}

Test(warmup, no_messages_and_unknown_figures_have_not_settled)
{
    Warmup stalled = {.counts_messages = true};
    Warmup unknown = {.counts_messages = true};
    for (int i = 0; i < 5; i++) {
        warmup_add(&stalled, (WarmupPoint){0, 0.5, 0});
        warmup_add(&unknown, i == 4 ? (WarmupPoint){NAN, NAN, NAN} : (WarmupPoint){1, 1, 0});
    }
    cr_assert(!warmup_judge(&stalled).rate && warmup_judge(&stalled).cpu);
    Settled settled = warmup_judge(&unknown);
    cr_assert(!settled.rate && !settled.cpu && !settled.jit);
}
