/* Runs a spec from start to end, into a run directory. */
#pragma once

#include "spec/spec.h"

typedef struct {
    const char *output; /* NULL for a new folder below ./runs */
    const char *commit; /* in place of the checkout's; or NULL */
} RunOptions;

/* Sets `directory` as soon as there is one: a run that fails or is interrupted leaves one too, with
 * what it had recorded. Nothing else of it is left either way. */
bool cluster_run(const Spec *spec, const RunOptions *options, char **directory, GError **error);
