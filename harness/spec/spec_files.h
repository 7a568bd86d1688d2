/* Finds a spec's file, on disk or among the shipped ones, and the files that it extends. */
#pragma once

#include "spec/yaml_tree.h"

/* The files as maps, each once, in the order in which they are laid over each other. */
GPtrArray *spec_files_read(Pool *pool, const char *name, GError **error);

/* The name of the shipped spec that a new one builds on. */
const char *spec_files_default(void);
