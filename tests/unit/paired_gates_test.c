/* Gates on two sets of runs, as `ab` judges them. */
#include "verdict/gates.h"

#include "support/event_programs.h"
#include "support/made_night.h"

TestSuite(paired_gates, .timeout = 30);

static GPtrArray *side_of(RunStore *store, const char *name, const double *speeds, size_t count)
{
    const char *paths[8] = {0};
    for (size_t i = 0; i < count; i++)
        paths[i] = made_night(name, (int)i, (Night){speeds[i], .is_invalid = speeds[i] > 5});
    return run_store_read(store, paths, NULL);
}

/* Only its numbers and its outcome outlive the call. */
static GateResult judge(const double *base, const double *new, size_t count, bool is_paired)
{
    g_autoptr(RunStore) store = run_store_new();
    g_autoptr(Pool) pool = pool_new();
    GPtrArray *runs = side_of(store, "new", new, count);
    g_autoptr(Baseline) baseline = baseline_of_runs(side_of(store, "base", base, count), is_paired);
    baseline->needs_noise = true;
    g_autoptr(GHashTable) units = stored_run_metric_units(runs->pdata[0]);
    GateList list;
    cr_assert(gate_list_load(pool, NULL, WORDS("server.cpu_per_message < baseline + 5%"), units,
                             &list, NULL));
    return *(GateResult *)gates_judge(pool, (GateTrial){&list, runs, baseline})->pdata[0];
}

Test(paired_gates, pairs_cancel_the_noise_that_they_share)
{
    const double base[] = {1.0, 1.3, 0.7, 1.1, 0.9};
    const double new[] = {1.09, 1.38, 0.77, 9, 0.98};
    GateResult paired = judge(base, new, 5, true);
    cr_assert(paired.ruling.outcome == RULING_FAILED && paired.baseline_count == 4);
    /* scipy.stats.ttest_rel gives the interval 0.08 +- 0.012992 for the four valid pairs. */
    assert_near(paired.value - paired.baseline, 8e-6, 1e-12);
    assert_near(paired.noise, 1.2992e-6, 1e-10);
    cr_assert_eq(judge(base, new, 5, false).ruling.outcome, RULING_PASSED);
    cr_assert_eq(judge(base, new, 1, true).ruling.outcome, RULING_NO_VERDICT);
}
