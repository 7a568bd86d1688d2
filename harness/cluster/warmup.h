/* Whether a cluster under load has settled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    WARMUP_POINTS = 3
};

/* Over one scrape interval; NAN where it is not known. */
typedef struct {
    double message_rate;
    double work_cores; /* the services' CPU, without their JIT compilers */
    double jit_cores;
} WarmupPoint;

/* Starts as zeros, but for `counts_messages`. */
typedef struct {
    bool counts_messages;
    WarmupPoint recent[WARMUP_POINTS];
    size_t count;
} Warmup;

void warmup_add(Warmup *warmup, WarmupPoint point);

typedef struct {
    bool rate;
    bool cpu;
    bool jit;
} Settled;

/* Too few points, or unknown ones, have not settled. */
Settled warmup_judge(const Warmup *warmup);
