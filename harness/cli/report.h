/* What `report` does, for the commands that make runs. */
#pragma once

#include "cli/arguments.h"

/* Rebuilds what is derived from the run, and prints its summary, or JSON if that was asked for. */
bool report_run(const Arguments *arguments, const char *directory, bool lists_recordings,
                GError **error);
