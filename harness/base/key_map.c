#include "base/key_map.h"

#include <glib.h>
#include <string.h>

void key_map_reserve(KeyMap *map, size_t more)
{
    KeyMap grown = {.slot_count = MAX(map->slot_count, 16), .count = map->count};
    while ((map->count + more) * 3 >= grown.slot_count * 2)
        grown.slot_count *= 2;
    if (grown.slot_count == map->slot_count)
        return;
    grown.shift = 64 - (unsigned)__builtin_ctzll(grown.slot_count);
    grown.slots = g_new0(KeySlot, grown.slot_count);
    for (size_t i = 0; i < map->slot_count; i++)
        if (map->slots[i].value)
            *key_map_slot(&grown, map->slots[i].key) = map->slots[i];
    g_free(map->slots);
    *map = grown;
}

void key_map_remove(KeyMap *map, uint64_t key)
{
    if (!key_map_get(map, key))
        return;
    size_t mask = map->slot_count - 1;
    size_t hole = (size_t)(key_map_slot(map, key) - map->slots);
    /* A later entry moves into the hole if its search would otherwise stop there. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        size_t from_home = (at - key_map_home(map, map->slots[at].key)) & mask;
        if (from_home >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

void key_map_reset(KeyMap *map)
{
    /* After one large use, wiping would otherwise cost every small use the large one's time. */
    if (map->count && map->count * 64 < map->slot_count)
        key_map_clear(map);
    if (map->count)
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    map->count = 0;
}

void key_map_clear(KeyMap *map)
{
    g_free(map->slots);
    *map = (KeyMap){0};
}
