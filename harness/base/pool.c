#include "base/pool.h"

typedef struct {
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Pool {
    GArray *owned;
};

Pool *pool_new(void)
{
    Pool *pool = g_new(Pool, 1);
    pool->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    return pool;
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    for (size_t i = pool->owned->len; i-- > 0;) {
        Owned *owned = &g_array_index(pool->owned, Owned, i);
        owned->destroy(owned->object);
    }
    g_array_unref(pool->owned);
    g_free(pool);
}

void *pool_keep(Pool *pool, void *object, GDestroyNotify destroy)
{
    Owned owned = {object, destroy};
    if (object)
        g_array_append_val(pool->owned, owned);
    return object;
}

void *pool_alloc(Pool *pool, size_t size)
{
    return pool_keep(pool, g_malloc0(size), g_free);
}

GPtrArray *pool_array(Pool *pool)
{
    return pool_keep(pool, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

const char *pool_text(Pool *pool, char *text)
{
    return pool_keep(pool, text, g_free);
}

const char *pool_printf(Pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_text(pool, text);
}
