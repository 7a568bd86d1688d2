/* Whether this host can run a spec, found out before anything is fetched or started. */
#pragma once

#include "cluster/engine.h"
#include "spec/spec.h"

bool preflight_check(const Engine *engine, const Spec *spec, GError **error);
