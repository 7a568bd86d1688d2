/* A process that runs `clean` if this one is killed, since a cluster left under load fills its
 * disk. */
#pragma once

#include "base/error.h"

typedef struct Watchdog Watchdog;

Watchdog *watchdog_start(GError **error);

/* For when the caller has cleaned up by itself. */
void watchdog_dismiss(Watchdog *watchdog);
