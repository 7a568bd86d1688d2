#include "cli/comparison_outputs.h"

#include "cli/ci_options.h"
#include "report/comparison_view.h"

static GPtrArray *read_side(RunStore *store, const GPtrArray *side, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (size_t i = 0; i < side->len; i++) {
        const Observation *observation = side->pdata[i];
        if (observation->manifest)
            g_ptr_array_add(paths, (char *)observation->path);
    }
    g_ptr_array_add(paths, NULL);
    GPtrArray *runs = run_store_read(store, (const char *const *)paths->pdata, error);
    /* A run that is not valid is in the evidence only if --accept allows it. */
    for (size_t i = 0; runs && i < runs->len; i++) {
        StoredRun *run = runs->pdata[i];
        run->fault = run->layout->names->len ? NULL : run->fault;
    }
    return runs;
}

JudgedComparison *comparison_judge_gates(const Comparison *comparison, const GateList *list,
                                         json_t *answer, GError **error)
{
    Pool *pool = comparison->pool;
    const Evidence *evidence = comparison->evidence;
    RunStore *store = pool_keep(pool, run_store_new(), (GDestroyNotify)run_store_free);
    JudgedComparison *judged = pool_alloc(pool, sizeof *judged);
    *judged = (JudgedComparison){comparison, .gates = pool_array(pool)};
    if (!(judged->base = read_side(store, evidence->base, error)) ||
        !(judged->runs = read_side(store, evidence->new, error)))
        return NULL;
    if (!list)
        return judged;
    g_autoptr(Baseline) baseline = baseline_of_runs(judged->base, evidence->paired);
    baseline->needs_noise = true;
    judged->gates = gates_judge(pool, (GateTrial){list, judged->runs, baseline});
    json_object_set_new(answer, "gates", gates_to_json(judged->gates, list));
    return judged;
}

bool comparison_write_outputs(const Arguments *arguments, const JudgedComparison *judged,
                              GError **error)
{
    if (!judged->runs->len &&
        (arguments_has(arguments, "csv") || arguments_has(arguments, "benchstat")))
        return fail_input(error,
                          "--csv and --benchstat hold the metrics of whole runs, not of files");
    if (judged->gates->len && ci_outputs_leave_text(arguments))
        putchar('\n');
    if (ci_outputs_leave_text(arguments))
        gates_print(judged->gates, stdout);
    const char *title =
        judged->runs->len ? ((const StoredRun *)judged->runs->pdata[0])->spec : "Comparison";
    g_autoptr(GPtrArray) rulings = g_ptr_array_new();
    g_ptr_array_add(rulings, comparison_ruling(judged->comparison));
    g_ptr_array_extend(rulings, (GPtrArray *)judged->gates, NULL, NULL);
    g_autoptr(GString) markdown = g_string_new(NULL);
    if (arguments_has(arguments, "markdown"))
        comparison_append_markdown(markdown, judged->comparison, title, judged->gates);
    return ci_outputs_write(
        arguments, (CiOutputs){title, rulings, markdown, {judged->runs, judged->base}}, error);
}

bool comparison_conclude(const JudgedComparison *judged, GError **error)
{
    if (judged->comparison->verdict == COMPARISON_REGRESSION)
        return fail(error, STATUS_REGRESSION, "the new side is worse");
    if (!rulings_enforce(judged->gates, error))
        return false;
    return judged->comparison->verdict == COMPARISON_CLEARED ||
           fail(error, STATUS_NO_VERDICT, "there is no verdict");
}
