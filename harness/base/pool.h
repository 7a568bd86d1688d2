/* Owns objects that point at each other freely and all end together. */
#pragma once

#include <glib.h>

typedef struct Pool Pool;

Pool *pool_new(void);
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/* Takes the object over, and returns it. */
void *pool_keep(Pool *pool, void *object, GDestroyNotify destroy);

/* Zeroed memory. */
void *pool_alloc(Pool *pool, size_t size);
GPtrArray *pool_array(Pool *pool);

/* Takes over a string from g_malloc. */
const char *pool_text(Pool *pool, char *text);
const char *pool_printf(Pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);
