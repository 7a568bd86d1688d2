/* Work on all cores. */
#pragma once

#include <glib.h>

/* Calls `work` on as many threads as there are cores, but at most `limit`, the caller's among them,
 * and returns when all have. They share the work out among themselves. */
void parallel_run(size_t limit, GThreadFunc work, void *data);
