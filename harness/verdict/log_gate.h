/* The gate `logs`. */
#pragma once

#include "verdict/gates.h"

void log_gate_judge(Pool *pool, GateTrial trial, GateResult *result);
