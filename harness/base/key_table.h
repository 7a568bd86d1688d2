/* A KeyMap for keys that mostly count up from some start. Those lie in an array, so that keys used
 * in order are memory used in order; hashing would make each of them a wait. */
#pragma once

#include "base/key_map.h"

/* All zeros is an empty one. */
typedef struct {
    uint64_t first_key;
    uint64_t *values; /* by key - first_key; 0 where there is none */
    size_t length;
    size_t capacity;
    KeyMap others; /* keys that were outside the array when they were set */
} KeyTable;

/* Makes the array at least this long. An empty array begins at `first_key`; another stays put. */
void key_table_cover(KeyTable *table, uint64_t first_key, size_t length);

/* Empties the table but keeps its memory. */
void key_table_reset(KeyTable *table);
void key_table_clear(KeyTable *table);

/* 0 if the key is absent. */
static inline uint64_t key_table_get(const KeyTable *table, uint64_t key)
{
    uint64_t index = key - table->first_key;
    if (index < table->length && table->values[index])
        return table->values[index];
    return key_map_get(&table->others, key);
}

static inline void key_table_set(KeyTable *table, uint64_t key, uint64_t value)
{
    uint64_t index = key - table->first_key;
    if (index < table->length)
        table->values[index] = value;
    else
        key_map_set(&table->others, key, value);
}

/* For going through all keys, in no order. A free slot has the value 0. */
static inline size_t key_table_slot_count(const KeyTable *table)
{
    return table->length + table->others.slot_count;
}

static inline KeySlot key_table_slot(const KeyTable *table, size_t index)
{
    return index < table->length ? (KeySlot){table->first_key + index, table->values[index]}
                                 : table->others.slots[index - table->length];
}
