#include "cli/question_options.h"
#include "report/summary_view.h"

enum {
    TERMINAL_THREADS = 10
};

static bool run_summary(const Arguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) inputs =
        question_inputs(arguments, arguments_operands(arguments), RUN_RECORDINGS, error);
    g_autoptr(Summary) summary = inputs ? summary_read(inputs, error) : NULL;
    if (!summary)
        return false;
    question_print_damage(summary->damage);
    size_t limit = (size_t)arguments_integer(arguments, "limit", 0);
    if (arguments_has(arguments, "json")) {
        g_autoptr(json_t) json = summary_json(summary, limit);
        json_print(json);
    } else {
        summary_print(summary, limit,
                      (size_t)arguments_integer(arguments, "limit", TERMINAL_THREADS));
    }
    return true;
}

static const Option options[] = {
    {"limit", OPTION_INTEGER, "N", "Rows in each list; 0 for all (all, but 10 threads in text)"},
    {0},
};

const Command summary_command = {
    .name = "summary",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .summary = "Show what recordings hold: events, JVM, settings and the busiest threads",
    .details = "A PATH is a JFR recording, a folder or a run.",
    .options = {options, input_options, json_options},
    .read_only = true,
    .run = run_summary,
};
