#include "base/interner.h"

#include <glib.h>
#include <string.h>

#include "base/hash.h"

static uint32_t hash_bytes(const uint8_t *data, size_t size)
{
    uint64_t hash = size;
    uint64_t words[2];
    for (; size >= sizeof words; size -= sizeof words, data += sizeof words) {
        memcpy(words, data, sizeof words);
        hash = hash_pair(words[0] ^ hash, words[1]);
    }
    if (size) {
        words[0] = words[1] = 0;
        memcpy(words, data, size);
        hash = hash_pair(words[0] ^ hash, words[1]);
    }
    return (uint32_t)hash;
}

static void grow_slots(Interner *interner)
{
    size_t count = MAX(interner->slot_count * 2, 64);
    uint64_t *slots = g_new0(uint64_t, count);
    for (size_t i = 0; i < interner->slot_count; i++) {
        uint64_t slot = interner->slots[i];
        if (!slot)
            continue;
        size_t at = (slot >> 32) & (count - 1);
        while (slots[at])
            at = (at + 1) & (count - 1);
        slots[at] = slot;
    }
    g_free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
    interner->offsets = g_renew(size_t, interner->offsets, count / 2 + 1);
    interner->offsets[0] = 0;
}

static void append(Interner *interner, const void *data, size_t size)
{
    size_t used = interner->offsets[interner->count];
    if (used + size >= interner->byte_capacity) {
        interner->byte_capacity = (used + size) * 2 + 256;
        interner->bytes = g_realloc(interner->bytes, interner->byte_capacity);
    }
    if (size)
        memcpy(interner->bytes + used, data, size);
    interner->offsets[++interner->count] = used + size;
}

/* The slot of the entry, or the free one where it belongs. */
static uint64_t *find_slot(const Interner *interner, const void *data, size_t size, uint32_t hash)
{
    size_t mask = interner->slot_count - 1;
    size_t at = hash & mask;
    for (uint64_t slot; (slot = interner->slots[at]); at = (at + 1) & mask) {
        uint32_t number = (uint32_t)slot - 1;
        if (slot >> 32 == hash && interner_size(interner, number) == size &&
            (!size || memcmp(interner_get(interner, number), data, size) == 0))
            break;
    }
    return &interner->slots[at];
}

uint32_t interner_add(Interner *interner, const void *data, size_t size)
{
    if (interner->count >= interner->slot_count / 2)
        grow_slots(interner);
    uint32_t hash = hash_bytes(data, size);
    uint64_t *slot = find_slot(interner, data, size, hash);
    if (!*slot) {
        append(interner, data, size);
        *slot = (uint64_t)hash << 32 | interner->count;
    }
    return (uint32_t)*slot - 1;
}

uint32_t interner_find(const Interner *interner, const void *data, size_t size)
{
    if (!interner->count)
        return NOT_INTERNED;
    return (uint32_t)*find_slot(interner, data, size, hash_bytes(data, size)) - 1;
}

void interner_clear(Interner *interner)
{
    g_free(interner->bytes);
    g_free(interner->offsets);
    g_free(interner->slots);
    *interner = (Interner){0};
}
