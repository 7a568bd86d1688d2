/* accepted.json in a folder of runs: where people have declared a new normal. */
#pragma once

#include "verdict/run_store.h"

/* An array of {spec, start_ms, run, commit, metric, reason}; empty if there is no such file. */
json_t *acceptances_read(const char *folder, GError **error);
bool acceptances_write(const char *folder, const json_t *acceptances, GError **error);

/* `metric` is a pattern, or NULL for all. An earlier entry for the same is replaced. */
void acceptances_add(json_t *acceptances, const StoredRun *run, const char *metric,
                     const char *reason);

/* When the new normal begins, or 0 if the entry is not about that spec and metric. */
int64_t acceptance_start_ms(const json_t *acceptance, const char *spec, const char *metric);
