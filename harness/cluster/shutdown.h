/* From the end of the window, or from a failure, to a cluster in which nothing runs. */
#pragma once

#include "cluster/state.h"

/* Stops every recording by attach. An interrupt does not cut this short, and a node that dies in
 * the meantime does not keep the others' recordings from being finished. */
bool shutdown_profilers(Cluster *cluster, GError **error);

/* Ends the loads that send, waits for the rest to receive it all, and ends those. */
bool shutdown_drain(Cluster *cluster, GError **error);

/* Kills what still runs, and takes the last of its output. */
void shutdown_nodes(Cluster *cluster);
