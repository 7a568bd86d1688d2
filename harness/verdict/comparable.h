/* What differs between two runs' manifests. */
#pragma once

#include "base/json.h"

typedef struct {
    char *path; /* below the section: "host.cpu_model", "roles.server.flags" */
    char *base; /* NULL where a side lacks it. Of lists, the items that the other lacks. */
    char *new;
} Difference;

/* Arrays of Difference. Runs are comparable if the environment has none. */
GPtrArray *environment_differences(const json_t *base_manifest, const json_t *new_manifest);
GPtrArray *subject_differences(const json_t *base_manifest, const json_t *new_manifest);

/* "host.cpus: 2 and 8" */
char *difference_text(const Difference *difference);
