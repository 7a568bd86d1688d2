/* Names a process for as long as it lives and never again, so that what a run leaves behind can be
 * told from what a live run is using. */
#pragma once

#include <stdbool.h>

/* The label that every container and network has, with its owner as the value. */
#define OWNER_LABEL "pprof-cluster.owner"

/* Letters, digits and hyphens only. */
char *owner_of_this_process(void);

/* False if it is alive, and also if that cannot be told from here. */
bool owner_is_dead(const char *owner);
