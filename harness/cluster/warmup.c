#include "cluster/warmup.h"

#include <math.h>

/* The spread between the highest and the lowest recent point, as a share of their mean. */
static const double rate_spread = 0.05;
static const double cpu_spread = 0.15;
/* The compilers never quite stop, so their CPU is judged as a share of the rest. */
static const double jit_share = 0.15;
/* Below this, CPU time is a few clock ticks and says nothing. */
static const double idle_cores = 0.01;

void warmup_add(Warmup *warmup, WarmupPoint point)
{
    warmup->recent[warmup->count++ % WARMUP_POINTS] = point;
}

static bool is_level(const double *values, double spread, double slack)
{
    double lowest = values[0];
    double highest = values[0];
    double sum = 0;
    for (size_t i = 0; i < WARMUP_POINTS; i++) {
        lowest = fmin(lowest, values[i]);
        highest = fmax(highest, values[i]);
        sum += values[i];
    }
    return sum > 0 && highest - lowest <= spread * sum / WARMUP_POINTS + slack;
}

Settled warmup_judge(const Warmup *warmup)
{
    if (warmup->count < WARMUP_POINTS)
        return (Settled){!warmup->counts_messages, false, false};
    double rates[WARMUP_POINTS];
    double cores[WARMUP_POINTS];
    double work_cores = 0;
    double jit_cores = 0;
    for (size_t i = 0; i < WARMUP_POINTS; i++) {
        rates[i] = warmup->recent[i].message_rate;
        cores[i] = warmup->recent[i].work_cores;
        work_cores += cores[i] / WARMUP_POINTS;
        jit_cores += warmup->recent[i].jit_cores / WARMUP_POINTS;
    }
    return (Settled){
        !warmup->counts_messages || is_level(rates, rate_spread, 0),
        is_level(cores, cpu_spread, idle_cores),
        jit_cores <= jit_share * work_cores + idle_cores,
    };
}
