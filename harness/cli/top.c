#include <string.h>

#include "cli/stack_question.h"
#include "report/hot_methods.h"

enum {
    ROWS_ON_A_SCREEN = 25
};

static const Option top_options[] = {
    {"by", OPTION_TEXT, "WHAT",
     "method (default), line, class, package, thread, pool, type, site or category"},
    {"sort", OPTION_TEXT, "KEY", "self (default) or total"},
    {"limit", OPTION_INTEGER, "N", "Show N rows; 0 for all (default: 25, and all in JSON)", 'n'},
    {0},
};

static bool parse_options(const Arguments *arguments, HotOptions *options, GError **error)
{
    const char *by = arguments_text(arguments, "by");
    const char *sort = arguments_text(arguments, "sort");
    options->by =
        arguments_has(arguments, "classify") ? BY_CATEGORY : stack_question_grouping(arguments);
    if (by && !grouping_parse(by, &options->by, error))
        return fail_context(error, "--by");
    options->per_thread = arguments_has(arguments, "threads") && options->by != BY_THREAD;
    options->sort_by_total = sort && g_ascii_strcasecmp(sort, "total") == 0;
    if (sort && !options->sort_by_total && g_ascii_strcasecmp(sort, "self") != 0)
        return fail_input(error, "--sort: '%s' is neither self nor total", sort);
    return true;
}

static bool run_top(const Arguments *arguments, GError **error)
{
    HotOptions options = {0};
    g_auto(StackQuestion) question = {0};
    if (!parse_options(arguments, &options, error) ||
        !stack_question_read(&question, arguments, options.by, error))
        return false;
    const Selection *selection = question.selection;
    g_autoptr(HotTable) table = hot_table_build(selection, options);

    bool json = arguments_has(arguments, "json");
    size_t limit = (size_t)arguments_integer(arguments, "limit", json ? 0 : ROWS_ON_A_SCREEN);
    if (json) {
        g_autoptr(json_t) answer = selection_to_json(selection);
        json_object_update_new(answer,
                               json_pack("{s:s, s:I, s:o}", "by", grouping_names[options.by],
                                         "row_count", (json_int_t)table->row_count, "rows",
                                         hot_table_to_json(table, selection, limit)));
        json_print(answer);
        return true;
    }
    selection_print(selection, stdout);
    putchar('\n');
    hot_table_print(table, selection, options, limit, stdout);
    return true;
}

const Command top_command = {
    .name = "top",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .summary = "List the hot methods, lines, classes, packages or thread pools",
    .details =
        "Self is what a method spent itself, and total includes what it called; a recursive\n"
        "method counts once. A type is what was allocated or locked, and a site is the\n"
        "innermost method outside the JDK. PATH is a recording, a run, collapsed stacks,\n"
        "a pprof file or an .hpl log.",
    .options = {top_options, stack_question_options, pattern_options, view_options, input_options,
                json_options},
    .read_only = true,
    .run = run_top,
};
