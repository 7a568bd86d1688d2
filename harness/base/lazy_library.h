/* Libraries that only some commands need. Loading libcurl, libgit2 and libarchive takes longer than
 * drawing a flame graph, so each is loaded when it is first used. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the caller's table */
} LazyFunction;

/* For a list of functions X(name), these give the table's members and the rows that fill them. */
#define LAZY_POINTER(prefix, name) __typeof__(prefix##name) *(name);
#define LAZY_ROW(Table, prefix, name) {#prefix #name, offsetof(Table, name)},

/* `functions` ends with a row without a name. */
bool lazy_library_load(const char *file, const LazyFunction *functions, void *table,
                       GError **error);
