/* Checks one role by itself. */
#pragma once

#include "spec/spec.h"

bool role_check(const Spec *spec, const Role *role, GError **error);
