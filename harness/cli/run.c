#include "base/terminal.h"
#include "cli/report.h"
#include "cli/spec_options.h"
#include "cluster/cluster.h"

static bool run_run(const Arguments *arguments, GError **error)
{
    RunOptions options = {arguments_text(arguments, "output"), arguments_text(arguments, "commit")};
    /* It becomes part of file names. */
    if (options.commit &&
        !g_regex_match_simple("\\A\\w[\\w.+-]{0,127}\\z", options.commit, G_REGEX_RAW, 0))
        return fail_input(error,
                          "--commit takes a commit id or a tag, of letters, digits and . + - _");
    g_autoptr(Spec) spec = spec_from_arguments(arguments, error);
    if (!spec)
        return false;
    g_autofree char *directory = NULL;
    if (cluster_run(spec, &options, &directory, error))
        return report_run(arguments, directory, true, error);
    /* What went wrong with the run matters more than what goes wrong with its report. */
    g_autoptr(GError) unreported = NULL;
    if (directory && !report_run(arguments, directory, true, &unreported))
        terminal_note("The report is incomplete: %s", unreported->message);
    return false;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "DIR", "The run directory; by default a new one below ./runs"},
    {"commit", OPTION_TEXT, "ID", "Stamp the run with this commit, not the checkout's"},
    {0},
};

const Command run_command = {
    .name = "run",
    .operands = "SPEC",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Start a cluster, load it, profile it and report what a message costs",
    .details = "SPEC is a file, or the name of a shipped spec.",
    .options = {spec_options, options, json_options},
    .run = run_run,
};
