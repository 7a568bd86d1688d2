#include "base/interner.h"

#include <glib.h>
#include <string.h>

#include "base/hash.h"

static inline uint64_t word_at(const uint8_t *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

/* The last words overlap those before them, which spares copying a remainder. */
static uint32_t hash_bytes(const uint8_t *data, size_t size)
{
    uint64_t hash = size;
    if (size < 8) {
        for (size_t i = 0; i < size; i++)
            hash = hash << 8 | data[i];
        return (uint32_t)hash_pair(hash, 0);
    }
    hash = hash_pair(hash, 0);
    for (size_t at = 0; at + 16 < size; at += 16)
        hash = hash_pair(word_at(data + at) ^ hash, word_at(data + at + 8));
    return (uint32_t)hash_pair(word_at(data + size - MIN(size, 16)) ^ hash,
                               word_at(data + size - 8));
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

static uint32_t add_hashed(Interner *interner, const void *data, size_t size, uint32_t hash)
{
    if (interner->count >= interner->slot_count / 2)
        grow_slots(interner);
    uint64_t *slot = find_slot(interner, data, size, hash);
    if (!*slot) {
        append(interner, data, size);
        *slot = (uint64_t)hash << 32 | interner->count;
    }
    return (uint32_t)*slot - 1;
}

uint32_t interner_add(Interner *interner, const void *data, size_t size)
{
    return add_hashed(interner, data, size, hash_bytes(data, size));
}

/* The first entry with this hash, which is nearly always the one looked for; or NOT_INTERNED. */
static uint32_t likely_number(const Interner *interner, uint32_t hash)
{
    size_t mask = interner->slot_count - 1;
    size_t at = hash & mask;
    while (interner->slots[at] && interner->slots[at] >> 32 != hash)
        at = (at + 1) & mask;
    return (uint32_t)interner->slots[at] - 1;
}

void interner_add_batch(Interner *interner, InternerEntry *entries, size_t count)
{
    uint32_t hashes[INTERNER_BATCH];
    if (!interner->slots)
        grow_slots(interner);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(entries[i].data, entries[i].size);
        __builtin_prefetch(&interner->slots[hashes[i] & (interner->slot_count - 1)]);
    }
    for (size_t i = 0; i < count; i++) {
        entries[i].number = likely_number(interner, hashes[i]);
        if (entries[i].number != NOT_INTERNED)
            __builtin_prefetch(&interner->offsets[entries[i].number]);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; entries[i].number != NOT_INTERNED && at < entries[i].size; at += 64)
            __builtin_prefetch((const uint8_t *)interner_get(interner, entries[i].number) + at, 0,
                               0);
    for (size_t i = 0; i < count; i++)
        entries[i].number = add_hashed(interner, entries[i].data, entries[i].size, hashes[i]);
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
