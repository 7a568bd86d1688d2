/* What the commands that give a verdict share: the files for CI systems. */
#pragma once

#include "cli/arguments.h"
#include "report/run_tables.h"

extern const Option ci_options[];

/* Whether standard output is free for text: neither one of them nor --json has taken it. */
bool ci_outputs_leave_text(const Arguments *arguments);

typedef struct {
    const char *title;
    const GPtrArray *rulings; /* Ruling */
    GString *markdown;        /* it is cut to size */
    RunTable table;
} CiOutputs;

/* Writes those that were asked for, making their folders. */
bool ci_outputs_write(const Arguments *arguments, CiOutputs outputs, GError **error);

/* Checks the options, and runs a command. If that fails before it has written its verdict, the
 * files get the failure in its place, so that none is missing or left from an earlier job. */
bool ci_outputs_guard(const Arguments *arguments,
                      bool (*run)(const Arguments *arguments, bool *is_written, GError **error),
                      GError **error);
