/* The read-only commands, seen as Model Context Protocol tools. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

/* The `tools` array of a tools/list result. */
json_t *mcp_tool_list(void);

/* The read-only command of that name. */
const Command *mcp_tool_find(const char *name, GError **error);

/* The command line, from the command's name on, that a call's `arguments` object stands for. */
char **mcp_tool_words(const Command *command, const json_t *arguments, GError **error);
