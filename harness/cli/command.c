#include "cli/command.h"

#include <string.h>

#include "base/table.h"
#include "base/text.h"

const Option json_options[] = {
    {"json", OPTION_FLAG, NULL, "Print JSON"},
    {0},
};

const Command *command_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        g_ptr_array_add(names, (char *)(*command)->name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *suggestion = text_suggestion(name, (const char *const *)names->pdata);
    fail_input(error, "unknown command '%s'%s", name,
               *suggestion ? suggestion : "; 'pprof-cluster --help' lists them");
    return NULL;
}

GPtrArray *command_options(const Command *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (size_t group = 0; group < MAX_OPTION_GROUPS; group++)
        for (const Option *option = command->options[group]; option && option->name; option++)
            g_ptr_array_add(options, (Option *)option);
    return options;
}

void command_print_help(const Command *command, FILE *out)
{
    fprintf(out, "Usage: pprof-cluster %s [OPTION]...%s%s\n\n%s.\n", command->name,
            command->operands ? " " : "", command->operands ? command->operands : "",
            command->summary);
    if (command->details)
        fprintf(out, "\n%s\n", command->details);

    g_autoptr(GPtrArray) options = command_options(command);
    g_autoptr(Table) table = TABLE_NEW("", "");
    for (size_t i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        char letter[] = {'-', option->letter, ',', '\0'};
        table_add(table, "%3s --%s %s", option->letter ? letter : "", option->name,
                  option->value_name ? option->value_name : "");
        table_add(table, "%s", option->help);
    }
    table_add(table, "-h, --help");
    table_add(table, "Show this help");
    fputs("\nOptions:\n", out);
    table_print(table, "  ", out);
}

void commands_print_help(FILE *out)
{
    fputs("Usage: pprof-cluster COMMAND [OPTION]...\n\n"
          "Starts a JVM cluster in containers, loads it, profiles it, and says what a message "
          "costs.\n\nCommands:\n",
          out);
    g_autoptr(Table) table = TABLE_NEW("", "");
    for (const Command *const *command = commands; *command; command++) {
        table_add(table, "%s", (*command)->name);
        table_add(table, "%s", (*command)->summary);
    }
    table_print(table, "  ", out);
    fputs("\n'pprof-cluster COMMAND --help' explains one; --version gives the version.\n", out);
}
