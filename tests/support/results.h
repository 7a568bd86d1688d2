/* Computes the results of a made run, and reads results.json. */
#pragma once

#include "support/event_programs.h"
#include "support/made_run.h"

/* Saves and frees the run; the results are computed in this process. */
json_t *results_of(MadeRun run);

/* Of results, or of one of their nodes. The first is NAN for null; each asserts that it is there.
 */
double metric_value(const json_t *results, const char *name);
const char *metric_text(const json_t *results, const char *name, const char *key);

const json_t *node_results(const json_t *results, const char *node);

/* The rules that failed, joined by spaces. It asserts that `valid` agrees. */
const char *failed_rules(const json_t *results);

/* A member as one line of JSON. */
const char *member_text(const json_t *results, const char *key);
