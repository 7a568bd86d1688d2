#include <errno.h>

#include "base/terminal.h"
#include "cli/arguments.h"
#include "spec/spec_files.h"
#include "spec/starter.h"

static bool run_init(const Arguments *arguments, GError **error)
{
    const char *base = arguments_text(arguments, "extends");
    g_autofree char *text = starter_spec(base ? base : spec_files_default(), error);
    if (!text)
        return false;
    const char *path = arguments_operands(arguments)[0];
    if (!path) {
        fputs(text, stdout);
        return true;
    }
    FILE *file = fopen(path, "wxe");
    bool written = file && fputs(text, file) >= 0;
    if (!file || fclose(file) != 0 || !written)
        return fail_input(error, "cannot write %s: %s; name another file", path, g_strerror(errno));
    terminal_note("Wrote %s. Run it with: pprof-cluster run %s", path, path);
    return true;
}

static const Option options[] = {
    {"extends", OPTION_TEXT, "SPEC", "The spec to build on"},
    {0},
};

const Command init_command = {
    .name = "init",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Write a spec to start from, to a new file or to standard output",
    .options = {options},
    .run = run_init,
};
