/* Lays a role's `config` over its configuration file. */
#pragma once

#include "spec/spec.h"

bool config_file_is_yaml(const char *name);

/* `base_path` is the software's own copy of the file, or NULL if it has none. */
char *config_file_render(const Role *role, const char *base_path, GError **error);
