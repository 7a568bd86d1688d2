/* Writes small run directories with known figures, into which tests plant faults.
 *
 * The run lasts 40 s from MADE_START_MS, with its window from 5 s to 35 s, on a host of 2 CPUs:
 *            cores  JIT   messages/s
 * server-1   0.2    0.02  600
 * server-2   0.1    0.01  400
 * client-1   0.25   0     (the load; it asks for 1,000) */
#pragma once

#include "support/jfr_maker.h"
#include "support/support.h"

typedef struct {
    json_t *manifest;
    json_t *rows;
} MadeRun;

MadeRun made_run(void);

/* Sets a member of the manifest, such as "work.rate", to some JSON, in which ' stands for ". */
void made_run_set(MadeRun run, const char *path, const char *json);

/* From a time on, adds a step and a slope to one value of a node's rows; the host's node is NULL.
 */
void made_run_bend(MadeRun run, const char *node, const char *name, double from_s, double step,
                   double per_second);

/* Removes a node's rows of one kind between two times, or if `name` is not NULL that value. */
void made_run_drop(MadeRun run, const char *kind, const char *node, const char *name, double from_s,
                   double to_s);

/* Writes nodes/NODE/NAME, and lists it in the manifest under `key`. Gives its entry. */
json_t *made_run_file(MadeRun run, const char *key, const char *node, const char *name,
                      const char *bytes, gssize size);

/* Frees the run, and gives its directory. */
const char *made_run_save(MadeRun run);
