#include "cli/question_options.h"
#include "report/gc_view.h"

#define DEFAULT_PERCENTILES "50,90,99,99.9"

/* Where there are both, logs and recordings tell of the same pauses, so only one kind is read. */
static GPtrArray *gc_inputs(const Arguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) inputs = inputs_new();
    for (const char *const *path = arguments_operands(arguments); *path; path++) {
        bool use_recordings =
            !question_folder_has(*path, RUN_GC_LOGS) && question_folder_has(*path, RUN_RECORDINGS);
        GPtrArray *more = question_inputs(arguments, (const char *[]){*path, NULL},
                                          use_recordings ? RUN_RECORDINGS : RUN_GC_LOGS, error);
        if (!more)
            return NULL;
        g_ptr_array_extend_and_steal(inputs, more);
    }
    return g_steal_pointer(&inputs);
}

static bool run_gc(const Arguments *arguments, GError **error)
{
    g_autoptr(GArray) percentiles = question_percentiles(arguments, DEFAULT_PERCENTILES, error);
    g_autoptr(GPtrArray) inputs = percentiles ? gc_inputs(arguments, error) : NULL;
    GcRequest request = {.longest_count = (size_t)arguments_integer(arguments, "longest", 5)};
    g_autoptr(GcReport) report = inputs ? gc_report_read(inputs, request, error) : NULL;
    if (!report)
        return false;
    question_print_damage(report->damage);
    if (arguments_has(arguments, "json")) {
        g_autoptr(json_t) json = gc_report_json(report, percentiles);
        json_print(json);
    } else {
        gc_report_print(report, percentiles);
    }
    return true;
}

static const Option options[] = {
    {"percentiles", OPTION_LIST, "LIST", "Of the pauses' lengths (" DEFAULT_PERCENTILES ")"},
    {"longest", OPTION_INTEGER, "N", "List the N longest pauses (5)"},
    {0},
};

const Command gc_command = {
    .name = "gc",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .summary = "Show GC pauses, time in GC and the allocation rate",
    .details =
        "A PATH is a GC log of HotSpot or a native image, a JFR recording, a folder or a run.\n"
        "The rotated files of one log (gc.log*) are read as one.",
    .options = {options, input_options, json_options},
    .read_only = true,
    .run = run_gc,
};
