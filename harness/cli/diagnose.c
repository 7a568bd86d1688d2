#include "cli/stack_question.h"
#include "report/diagnosis.h"
#include "spec/finding_rule.h"

static const Option diagnose_options[] = {
    {"rules", OPTION_LIST, "FILE",
     "Add, change or delete rules by the 'findings' of this YAML file"},
    {0},
};

static bool check_range(const Profile *profile, const JvmWatch *watch, GError **error)
{
    for (size_t i = 0; i < profile->inputs->len; i++) {
        const Input *input = profile->inputs->pdata[i];
        const JvmFacts *facts = jvm_watch_facts(watch, input);
        if (!facts->is_recording || facts->seconds > 0 || (!input->from.kind && !input->to.kind))
            return true;
    }
    return fail_input(error, "nothing was recorded in that range of time; 'summary --whole' shows "
                             "the time that is covered");
}

static bool run_diagnose(const Arguments *arguments, GError **error)
{
    const char *const *paths = arguments_operands(arguments);
    g_autoptr(Pool) pool = pool_new();
    const GPtrArray *rules =
        finding_rules_load(pool, paths, arguments_list(arguments, "rules"), error);
    g_auto(ProfileRequest) request = {0};
    if (!rules || !profile_request_parse(arguments, &request, error))
        return false;
    g_autoptr(GPtrArray) inputs = inputs_from_arguments(arguments, paths, RUN_RECORDINGS, error);
    g_autoptr(JvmWatch) watch = jvm_watch_new();
    Query query = diagnosis_query(watch);
    g_autoptr(Profile) profile = inputs ? profile_read(inputs, &query, error) : NULL;
    if (!profile || !check_range(profile, watch, error))
        return false;
    profile_print_warnings(profile);
    g_autoptr(Diagnosis) diagnosis = diagnose(profile, watch, &request.shape, rules);
    if (arguments_has(arguments, "json")) {
        g_autoptr(json_t) answer = diagnosis_to_json(diagnosis);
        json_print(answer);
    } else {
        diagnosis_print(diagnosis, stdout);
    }
    return true;
}

const Command diagnose_command = {
    .name = "diagnose",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .summary = "Rank what is wrong in a recording or a run, with evidence and remedies",
    .details =
        "It checks GC, allocation, locks, exceptions, saturated threads, thread states, CPU\n"
        "throttling, the JIT, the recording itself, and the rules of the run's spec. A rule\n"
        "that lacks its data is listed as not checked. Findings do not change the exit code.",
    .options = {diagnose_options, pattern_options, input_options, json_options},
    .read_only = true,
    .run = run_diagnose,
};
