/* What a node is given: its folders and files, and its container's settings. */
#pragma once

#include "cluster/state.h"

/* Makes the folders, and gives the body of the call that creates the container. */
json_t *node_setup(Node *node, GError **error);
