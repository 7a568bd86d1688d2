#include "base/table.h"
#include "base/units.h"
#include "cli/spec_options.h"
#include "cluster/cluster.h"
#include "record/run_directory.h"

static void list_recordings(const RunDirectory *run)
{
    const json_t *recordings = json_object_get(run->manifest, "recordings");
    g_autoptr(Table) table = TABLE_NEW("node", ">samples", "engine", "recording");
    for (size_t i = 0; i < json_array_size(recordings); i++) {
        const json_t *recording = json_array_get(recordings, i);
        const char *engine = json_get_text(recording, "engine");
        table_add(table, "%s", json_get_text(recording, "node"));
        table_add(table, "%s", units_count(json_get_number(recording, "samples")).text);
        table_add(table, "%s", engine ? engine : "n/a");
        table_add(table, "%s/%s", run->path, json_get_text(recording, "path"));
    }
    if (json_array_size(recordings))
        table_print(table, "", stdout);
}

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
    bool completed = cluster_run(spec, &options, &directory, error);
    g_autoptr(RunDirectory) run =
        directory ? run_directory_open(directory, completed ? error : NULL) : NULL;
    if (run)
        list_recordings(run);
    return completed && run;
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
