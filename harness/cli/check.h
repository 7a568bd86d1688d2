/* What `check` does, for the commands that make runs. */
#pragma once

#include "cli/arguments.h"
#include "report/gates_view.h"

/* --gate, and --baseline. */
extern const Option gate_options[];
extern const Option baseline_options[];

/* Judges the run, writes the files for CI systems, and prints the verdicts. With --json they are
 * added to `answer` and that is printed. It fails if a gate does, or has no verdict. `is_written`
 * is as for ci_outputs_guard. */
bool check_run(const Arguments *arguments, const char *directory, const GateList *list,
               json_t *answer, bool *is_written, GError **error);
