/* Removes what runs have on the engine and in the cache, found by their owner. */
#pragma once

#include "cluster/engine.h"

typedef enum {
    LEFT_BY_THIS_PROCESS,
    LEFT_BY_DEAD_RUNS
} LeftBy;

/* Containers with their volumes, then networks, then the nodes' folders. It goes on after a
 * failure, and adds to `removed`, if not NULL, how many went. */
bool leftovers_remove(const Engine *engine, LeftBy whom, unsigned *removed, GError **error);

/* A folder for this process's nodes, outside the run directory since it holds their secrets. */
const char *leftovers_scratch_folder(const Engine *engine, GError **error);

/* A new folder below `parent`, which is removed together with that one. */
const char *leftovers_folder_in(const Engine *engine, const char *parent, GError **error);
