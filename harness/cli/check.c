#include "cli/check.h"

#include "cli/ci_options.h"

const Option gate_options[] = {
    {"gate", OPTION_LIST, "EXPR", "A gate, such as 'ROLE.cpu_per_message < baseline + 5%'"},
    {0},
};

const Option baseline_options[] = {
    {"baseline", OPTION_TEXT, "DIR", "A run, or a folder of runs, for relative gates"},
    {0},
};

static void print_verdicts(const Arguments *arguments, const GPtrArray *results,
                           const GateList *list, json_t *answer)
{
    if (arguments_has(arguments, "json")) {
        const char *verdict = results->len ? ruling_outcome_names[rulings_worst(results)] : NULL;
        json_object_set_new(answer, "verdict", json_text(verdict));
        json_object_set_new(answer, "gates", gates_to_json(results, list));
        json_print(answer);
    } else if (ci_outputs_leave_text(arguments)) {
        gates_print(results, stdout);
    }
}

/* `runs` holds the one run, read into the store. */
static bool judge_run(const Arguments *arguments, RunStore *store, const GPtrArray *runs,
                      const GateList *list, json_t *answer, bool *is_written, GError **error)
{
    const StoredRun *run = runs->pdata[0];
    const char *path = arguments_text(arguments, "baseline");
    g_autoptr(Baseline) baseline = path ? baseline_find(store, path, run, error) : NULL;
    if (path && !baseline)
        return false;
    g_autoptr(Pool) pool = pool_new();
    const GPtrArray *results = gates_judge(pool, (GateTrial){list, runs, baseline});
    print_verdicts(arguments, results, list, answer);
    g_autoptr(GString) markdown = g_string_new(NULL);
    if (arguments_has(arguments, "markdown"))
        gates_append_markdown(markdown, results, run, baseline);
    *is_written =
        ci_outputs_write(arguments, (CiOutputs){run->spec, results, markdown, {runs}}, error);
    return *is_written && rulings_enforce(results, error);
}

bool check_run(const Arguments *arguments, const char *directory, const GateList *list,
               json_t *answer, bool *is_written, GError **error)
{
    g_autoptr(RunStore) store = run_store_new();
    const GPtrArray *runs = run_store_read(store, (const char *[]){directory, NULL}, error);
    return runs && judge_run(arguments, store, runs, list, answer, is_written, error);
}

static bool load_gates(const Arguments *arguments, Pool *pool, StoredRun *run, GateList *list,
                       GError **error)
{
    g_autoptr(GHashTable) units = stored_run_metric_units(run);
    const char *spec = arguments_text(arguments, "spec");
    const char *saved = pool_text(pool, g_build_filename(run->path, "spec.yaml", NULL));
    if (!spec && g_file_test(saved, G_FILE_TEST_IS_REGULAR))
        spec = saved;
    return gate_list_load(pool, spec, arguments_list(arguments, "gate"), units, list, error);
}

static bool load_and_check(const Arguments *arguments, bool *is_written, GError **error)
{
    const char *directory = arguments_operands(arguments)[0];
    g_autoptr(RunStore) store = run_store_new();
    const GPtrArray *runs = run_store_read(store, (const char *[]){directory, NULL}, error);
    g_autoptr(Pool) pool = pool_new();
    GateList list;
    if (!runs || !load_gates(arguments, pool, runs->pdata[0], &list, error))
        return false;
    /* Here a gate that cannot be judged is never passed over. */
    for (size_t i = 0; i < list.gates->len; i++)
        ((Gate *)list.gates->pdata[i])->is_from_spec = false;
    if (!list.gates->len && !arguments_has(arguments, "csv") &&
        !arguments_has(arguments, "benchstat"))
        return fail(error, STATUS_NO_VERDICT,
                    "no verdict: the run's spec has no gates; give --gate or --spec");
    g_autoptr(json_t) answer = json_pack("{s:o}", "run", json_text(directory));
    return judge_run(arguments, store, runs, &list, answer, is_written, error);
}

static bool run_check(const Arguments *arguments, GError **error)
{
    return ci_outputs_guard(arguments, load_and_check, error);
}

static const Option options[] = {
    {"spec", OPTION_TEXT, "SPEC",
     "Take the gates and allowed_logs from it, not from the run's own"},
    {0},
};

const Command check_command = {
    .name = "check",
    .operands = "RUN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Judge a run by gates: limits, a baseline, and clean logs",
    .details = "Without --gate, the gates are those of the run's spec. Some gates:\n"
               "  ROLE.latency.p99 < 50ms\n"
               "  ROLE.cpu_per_message < baseline + 5%\n"
               "  ROLE.cpu_per_message[\"*Digest.*\"] < 10us\n"
               "  logs\n"
               "It exits with 1 if one fails, and else with 4 if one has no verdict.",
    .options = {gate_options, baseline_options, options, ci_options, json_options},
    .read_only = true,
    .run = run_check,
};
