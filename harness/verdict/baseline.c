#include "verdict/baseline.h"

#include <sys/stat.h>

#include "verdict/acceptances.h"
#include "verdict/trend.h"

/* As if it were one of the metrics that a history of a few roles watches. */
#define SHIFT_RISK (HISTORY_RISK / 30)

enum {
    /* Whose stacks are read to find a shift of one method. */
    MOST_METHOD_RUNS = 100
};

Baseline *baseline_of_runs(GPtrArray *runs, bool is_paired)
{
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){g_ptr_array_ref(runs), is_paired};
    return baseline;
}

static bool is_same_run(const StoredRun *a, const StoredRun *b)
{
    struct stat of_a;
    struct stat of_b;
    return a->start_ms == b->start_ms && stat(a->path, &of_a) == 0 && stat(b->path, &of_b) == 0 &&
           of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}

/* Keeps those that pass, unless none does. */
static void prefer(GPtrArray *runs, bool (*passes)(const StoredRun *run, const StoredRun *judged),
                   const StoredRun *judged)
{
    int kept = 0;
    for (size_t i = 0; i < runs->len; i++)
        if (passes(runs->pdata[i], judged))
            runs->pdata[kept++] = runs->pdata[i];
    if (kept)
        g_ptr_array_set_size(runs, kept);
}

static bool is_of_its_spec(const StoredRun *run, const StoredRun *judged)
{
    return run->spec == judged->spec;
}

static bool came_before(const StoredRun *run, const StoredRun *judged)
{
    return run->start_ms <= judged->start_ms;
}

/* Gives what is wrong with the newest run that is left out, or NULL. */
static char *add_comparable(Baseline *baseline, const GPtrArray *found, bool is_folder)
{
    g_autoptr(GHashTable) differences = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const StoredRun *refused = NULL;
    for (size_t i = 0; i < found->len; i++) {
        StoredRun *run = found->pdata[i];
        if (is_folder && is_same_run(run, baseline->judged))
            continue;
        if (!g_hash_table_contains(differences, run->environment))
            g_hash_table_insert(differences, (char *)run->environment,
                                stored_runs_difference(run, baseline->judged));
        if (run->fault || g_hash_table_lookup(differences, run->environment))
            refused = run;
        else
            g_ptr_array_add(baseline->runs, run);
    }
    if (!refused)
        return NULL;
    if (refused->fault)
        return g_strdup_printf("%s cannot be used: %s", refused->label, refused->fault);
    return g_strdup_printf("%s is not comparable with this run (%s)", refused->label,
                           (char *)g_hash_table_lookup(differences, refused->environment));
}

Baseline *baseline_find(RunStore *store, const char *path, const StoredRun *judged, GError **error)
{
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline = (Baseline){g_ptr_array_new(), .judged = judged};
    g_autoptr(GError) unread = NULL;
    const GPtrArray *found = run_store_find(store, path, &unread);
    if (!found) {
        baseline->problem = g_strdup_printf("there is no baseline: %s", unread->message);
        return g_steal_pointer(&baseline);
    }
    bool is_folder = !run_directory_exists(path);
    if (is_folder && !(baseline->acceptances = acceptances_read(path, error)))
        return NULL;
    g_autofree char *refusal = add_comparable(baseline, found, is_folder);
    prefer(baseline->runs, is_of_its_spec, judged);
    prefer(baseline->runs, came_before, judged);
    if (baseline->runs->len)
        return g_steal_pointer(&baseline);
    baseline->problem =
        !refusal ? g_strdup_printf("the baseline %s is empty: it has no other run", path)
        : is_folder
            ? g_strdup_printf("the baseline %s has no run to compare with; %s", path, refusal)
            : g_strdup_printf("the baseline %s", refusal);
    return g_steal_pointer(&baseline);
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    g_ptr_array_unref(baseline->runs);
    g_free(baseline->problem);
    json_decref(baseline->acceptances);
    g_free(baseline);
}

static bool is_restarted(const Baseline *baseline, const char *metric)
{
    const StoredRun *last = baseline->runs->pdata[baseline->runs->len - 1];
    for (size_t i = 0; i < json_array_size(baseline->acceptances); i++) {
        int64_t start_ms =
            acceptance_start_ms(json_array_get(baseline->acceptances, i), last->spec, metric);
        if (start_ms > last->start_ms && start_ms <= baseline->judged->start_ms)
            return true;
    }
    return false;
}

static BaselineRuns normal_runs(const Baseline *baseline, Trend *trend, size_t most)
{
    trend_search(trend, baseline->acceptances, SHIFT_RISK, 0);
    return (BaselineRuns){trend_runs(trend, trend->normal, most, true),
                          trend_runs(trend, trend->earlier, MOST_BASELINE_RUNS, true),
                          is_restarted(baseline, trend->metric)};
}

static bool is_history(const Baseline *baseline)
{
    return baseline->acceptances && baseline->runs->len;
}

BaselineRuns baseline_runs_for(const Baseline *baseline, const char *metric)
{
    if (!is_history(baseline))
        return (BaselineRuns){g_ptr_array_ref(baseline->runs)};
    g_autoptr(Trend) trend = trend_new(baseline->runs, metric);
    return normal_runs(baseline, trend, MOST_BASELINE_RUNS);
}

BaselineRuns baseline_runs_for_method(const Baseline *baseline, const char *metric,
                                      const char *method)
{
    if (!is_history(baseline))
        return baseline_runs_for(baseline, metric);
    g_autoptr(Trend) whole = trend_new(baseline->runs, metric);
    g_auto(BaselineRuns) of_whole = normal_runs(baseline, whole, MOST_METHOD_RUNS);
    g_autoptr(Trend) part = trend_new(of_whole.runs, metric);
    for (size_t i = 0; i < of_whole.runs->len; i++) {
        g_autoptr(KeptStacks) stacks = stored_run_stacks(of_whole.runs->pdata[i], metric);
        part->values[i] *= stacks ? kept_stacks_share(stacks, method) : NAN;
    }
    BaselineRuns runs = normal_runs(baseline, part, MOST_BASELINE_RUNS);
    if (!runs.earlier->len)
        g_ptr_array_extend(runs.earlier, of_whole.earlier, NULL, NULL);
    return runs;
}

void baseline_runs_clear(BaselineRuns *runs)
{
    g_clear_pointer(&runs->runs, g_ptr_array_unref);
    g_clear_pointer(&runs->earlier, g_ptr_array_unref);
}
