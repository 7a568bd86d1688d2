#include "base/key_table.h"

#include <glib.h>
#include <string.h>

void key_table_cover(KeyTable *table, uint64_t first_key, size_t length)
{
    if (length <= table->length)
        return;
    if (!table->length)
        table->first_key = first_key;
    if (length > table->capacity) {
        table->capacity = MAX(length, 2 * table->capacity);
        table->values = g_renew(uint64_t, table->values, table->capacity);
    }
    memset(table->values + table->length, 0, (length - table->length) * sizeof *table->values);
    table->length = length;
}

void key_table_reset(KeyTable *table)
{
    table->length = 0;
    key_map_reset(&table->others);
}

void key_table_clear(KeyTable *table)
{
    g_free(table->values);
    key_map_clear(&table->others);
    *table = (KeyTable){0};
}
