#include "cli/arguments.h"
#include "spec/spec.h"

static bool run_schema(const Arguments *arguments, G_GNUC_UNUSED GError **error)
{
    if (arguments_has(arguments, "markdown")) {
        g_autofree char *tables = fields_reference(spec_fields);
        printf("# Spec reference\n\nEvery key of a spec, as printed by `pprof-cluster schema "
               "--markdown`.\n[Specs](specs.md) explains how they work together.\n%s",
               tables);
    } else {
        g_autoptr(json_t) schema = fields_schema(spec_fields);
        json_print(schema);
    }
    return true;
}

static const Option options[] = {
    {"markdown", OPTION_FLAG, NULL, "Print the reference page instead"},
    {0},
};

const Command schema_command = {
    .name = "schema",
    .summary = "Print the JSON Schema of specs, for editors",
    .options = {options, json_options},
    .run = run_schema,
};
