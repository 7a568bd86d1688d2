/* Gives each distinct run of bytes a number, counting from 0 in the order of first sight. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty one. Entries lie end to end in `bytes`, so entries of one struct type form
 * an array. Adding one may move them all. */
typedef struct {
    uint32_t count;
    uint8_t *bytes;
    size_t *offsets; /* count + 1 of them */
    size_t byte_capacity;
    uint64_t *slots; /* half of a hash above the number + 1; 0 when free */
    size_t slot_count;
} Interner;

uint32_t interner_add(Interner *interner, const void *data, size_t size);

enum {
    INTERNER_BATCH = 32
};

typedef struct {
    const void *data;
    size_t size;
    uint32_t number; /* the result */
} InternerEntry;

/* Adds up to INTERNER_BATCH entries in order. In a large interner each is three waits for memory,
 * which a batch spends side by side. */
void interner_add_batch(Interner *interner, InternerEntry *entries, size_t count);

#define NOT_INTERNED UINT32_MAX
uint32_t interner_find(const Interner *interner, const void *data, size_t size);

void interner_clear(Interner *interner);

static inline const void *interner_get(const Interner *interner, uint32_t number)
{
    return interner->bytes + interner->offsets[number];
}

static inline size_t interner_size(const Interner *interner, uint32_t number)
{
    return interner->offsets[number + 1] - interner->offsets[number];
}
