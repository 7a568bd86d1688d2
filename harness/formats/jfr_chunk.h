/* One chunk of a JFR file: its types, its constant pools and its events. */
#pragma once

#include "base/key_table.h"
#include "formats/jfr_value.h"

enum {
    JFR_METADATA_RECORD = 0,
    JFR_CHECKPOINT_RECORD = 1,
    JFR_REMEMBERED_METADATA = 4,
};

typedef struct {
    JfrMetadata *metadata;
    GBytes *record;
} JfrRememberedMetadata;

struct JfrChunk {
    const MappedFile *contents;
    const JfrHeader *header;
    const uint8_t *data; /* from the header on */
    const uint8_t *end;
    const JfrMetadata *metadata;

    GArray *checkpoints; /* Cursor */
    GArray *pools;       /* KeyTable by type index: key -> offset in the chunk */
    GByteArray *wanted;  /* by type index */
    /* Parsing metadata costs more than a short chunk's events, and most chunks repeat it. */
    JfrRememberedMetadata remembered[JFR_REMEMBERED_METADATA];
};

static inline const KeyTable *jfr_chunk_pool(const JfrChunk *chunk, const JfrType *type)
{
    return &g_array_index(chunk->pools, KeyTable, type->index);
}

/* An entry of a type's pool, or null. */
static inline JfrValue jfr_chunk_constant(const JfrChunk *chunk, const JfrType *type, uint64_t key)
{
    uint64_t offset = type ? key_table_get(jfr_chunk_pool(chunk, type), key) : 0;
    return (JfrValue){chunk, type, NULL, offset ? chunk->data + offset : NULL, chunk->end, key};
}

/* The key of a thread state whose name, after "STATE_", begins with `prefix`: the lowest if there
 * are several. False if there is none. */
bool jfr_chunk_find_state(const JfrChunk *chunk, const char *prefix, uint64_t *key);

typedef struct {
    const JfrChunk *chunk;
    Cursor cursor;
    const uint8_t *released;
    size_t size; /* of the last event's record */
} JfrEvents;

/* The events of the named types (ended by NULL), or all for NULL, in file order, which is not
 * that of time. A chunk has one such walk at a time. */
JfrEvents jfr_chunk_events(JfrChunk *chunk, const char *const *names);
bool jfr_events_next(JfrEvents *events, JfrValue *event);

/* What follows is for readers that load chunks themselves, as on several threads. One JfrChunk
 * serves for many chunks in turn, and keeps its memory. */
JfrChunk *jfr_chunk_new(void);
void jfr_chunk_free(JfrChunk *chunk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JfrChunk, jfr_chunk_free)

/* Checks every record, and reads the metadata and the pools. An error's message is a reason for
 * jfr_file_lose_chunk. */
bool jfr_chunk_load(JfrChunk *chunk, const JfrFile *file, size_t index, GError **error);

/* The same in steps, for a reader that walks the records anyway: it adds each checkpoint's payload
 * to `checkpoints`, and reads the pools only if it needs them. */
bool jfr_chunk_begin(JfrChunk *chunk, const JfrFile *file, size_t index, GError **error);
bool jfr_chunk_read_pools(JfrChunk *chunk, GError **error);

/* Many times faster, but stacks, methods and classes may then be null. */
bool jfr_chunk_read_pools_except_code(JfrChunk *chunk, GError **error);

/* Sets the error for a record that jfr_next_record refused. */
bool jfr_chunk_fail_record(const JfrChunk *chunk, const uint8_t *record, GError **error);

/* Gives back the memory of the chunk's bytes. */
void jfr_chunk_release(JfrChunk *chunk);
