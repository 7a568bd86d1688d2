/* Runs one cluster, or two at once, each in a process of its own: a process owns its containers. */
#pragma once

#include "spec/spec.h"

typedef struct {
    const Spec *spec;
    const char *output;
    double known_warmup_s; /* as in RunOptions */
    GError *problem;       /* set if the run fails; the caller's to free */
} RoundRun;

/* They start in order, and their windows at the same second. Their progress is shown after
 * `activity`. A run that ends only because its partner failed has no problem of its own. */
void round_run(RoundRun *runs, size_t count, const char *activity);
