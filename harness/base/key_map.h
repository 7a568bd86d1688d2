/* A table from any 64-bit key to a non-zero 64-bit value, for inner loops. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint64_t value; /* 0 when the slot is free */
} KeySlot;

/* All zeros is an empty one. */
typedef struct {
    KeySlot *slots;
    size_t slot_count;
    size_t count;
    unsigned shift; /* from a 64-bit hash to a slot */
} KeyMap;

/* Makes room for `more` further keys. */
void key_map_reserve(KeyMap *map, size_t more);
void key_map_remove(KeyMap *map, uint64_t key);

/* Empties the map but keeps its memory. */
void key_map_reset(KeyMap *map);
void key_map_clear(KeyMap *map);

/* Multiplying by the golden ratio spreads consecutive keys, which most are, without collisions. */
static inline size_t key_map_home(const KeyMap *map, uint64_t key)
{
    return key * 0x9e3779b97f4a7c15U >> map->shift;
}

/* The key's slot, or the free one where it belongs. The map must have slots. */
static inline KeySlot *key_map_slot(const KeyMap *map, uint64_t key)
{
    size_t at = key_map_home(map, key);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->slot_count - 1);
    return &map->slots[at];
}

/* 0 if the key is absent. */
static inline uint64_t key_map_get(const KeyMap *map, uint64_t key)
{
    return map->count ? key_map_slot(map, key)->value : 0;
}

static inline void key_map_set(KeyMap *map, uint64_t key, uint64_t value)
{
    if (map->count * 3 >= map->slot_count * 2)
        key_map_reserve(map, 1);
    KeySlot *slot = key_map_slot(map, key);
    map->count += !slot->value;
    *slot = (KeySlot){key, value};
}
