/* From nothing to a cluster under load. */
#pragma once

#include "cluster/state.h"

/* Makes the network, and sends the calls that create every container. */
bool startup_create(Cluster *cluster, GError **error);

/* Starts each node as soon as the roles before it are ready, until all are. */
bool startup_run(Cluster *cluster, GError **error);
