/* The warm-up and the measured window, of a cluster under load. */
#pragma once

#include "cluster/state.h"

/* If it fails, the manifest has as much of the window as had passed. */
bool window_measure(Cluster *cluster, GError **error);
