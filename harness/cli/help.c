#include "cli/arguments.h"

static bool run_help(const Arguments *arguments, GError **error)
{
    const char *name = arguments_operands(arguments)[0];
    if (!name) {
        commands_print_help(stdout);
        return true;
    }
    const Command *command = command_find(name, error);
    if (command)
        command_print_help(command, stdout);
    return command != NULL;
}

const Command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .summary = "List the commands, or explain one",
    .run = run_help,
};
