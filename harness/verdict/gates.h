/* Judges gates. docs/gates.md gives the rules. */
#pragma once

#include "base/units.h"
#include "spec/gate_list.h"
#include "verdict/baseline.h"
#include "verdict/log_warnings.h"
#include "verdict/ruling.h"

typedef struct {
    Ruling ruling;
    const Gate *gate;
    /* In the metric's unit; NAN where there is none. */
    double value;
    double limit;
    double baseline;
    double noise; /* how far from the baseline chance may put the value */
    size_t baseline_count;
    GPtrArray *movers;       /* Mover, if a relative gate on a whole cost failed; or NULL */
    const LogWarnings *logs; /* of the gate `logs` */
} GateResult;

typedef struct {
    const GateList *list;
    const GPtrArray *runs;    /* StoredRun: one, or several whose mean is judged */
    const Baseline *baseline; /* NULL if none was given */
} GateTrial;

/* A GateResult for each gate. They belong to the pool. */
GPtrArray *gates_judge(Pool *pool, GateTrial trial);

/* "+4.2%", or the difference itself from a baseline of zero. */
UnitText relative_text(const char *metric, const char *unit, double before, double after);
