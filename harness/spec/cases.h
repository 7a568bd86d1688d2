/* `cases`: parts of a spec that apply when a condition such as "roles.db.replicas > 1" holds. */
#pragma once

#include "spec/references.h"

/* Adds to `parts` those of the cases (which may be NULL) whose conditions hold in the scope. */
bool cases_choose(const YamlNode *cases, Scope *facts, GPtrArray *parts, GError **error);
