/* --set PATH=VALUE. */
#pragma once

#include "spec/spec.h"

/* A spec that holds only that value. */
YamlNode *override_to_layer(Pool *pool, const Override *override, GError **error);
