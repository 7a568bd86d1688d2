/* What this host can do for a run. It changes nothing that it does not change back. */
#pragma once

#include "base/pool.h"

typedef enum {
    CHECK_OK,
    CHECK_WARNING,
    CHECK_FAILED
} CheckResult;

typedef struct {
    const char *name;
    CheckResult result; /* failed: no run is possible; warning: a run loses something */
    const char *finding;
    const char *remedy; /* NULL if it is fine */
} Check;

/* An array of Check, which belongs to the pool. */
GPtrArray *doctor_examine(Pool *pool);
