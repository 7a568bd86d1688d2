/* What one field cannot tell: whether the parts of a decoded spec fit each other. */
#pragma once

#include "spec/spec.h"

/* Also marks the roles that are profiled. */
bool spec_check(Spec *spec, GError **error);
