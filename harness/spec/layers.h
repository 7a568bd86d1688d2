/* Merges a spec's files, their cases and the command line's changes into one tree. */
#pragma once

#include "spec/spec.h"

/* The result has no `extends`, `cases` or `every_role`, and has a `name`. */
YamlNode *layers_resolve(Pool *pool, const char *name, const Override *overrides,
                         size_t override_count, GError **error);

/* Like yaml_merge, but an overlay that says where the jars come from cancels the base's word on
 * that. */
YamlNode *layers_merge_software(Pool *pool, YamlNode *base, YamlNode *overlay);
