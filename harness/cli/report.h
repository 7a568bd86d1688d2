/* What `report` does, for the commands that make runs. */
#pragma once

#include "base/json.h"

/* Rebuilds what is derived from the run. It prints the summary, or if `answer` is not NULL adds the
 * JSON's members to that. */
bool report_run(const char *directory, bool lists_recordings, json_t *answer, GError **error);
