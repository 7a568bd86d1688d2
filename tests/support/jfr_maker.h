/* Writes small JFR chunks by hand, for cases that no recorder produces on request. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MADE_START_MS INT64_C(1700000000000)

typedef struct {
    int64_t start_ms;         /* after MADE_START_MS; a chunk lasts a second */
    int64_t ticks_per_second; /* 0 for 1000; the chunk starts at tick 5000 */
    uint64_t first_type_id;   /* 0 for 20 */
    bool from_the_jdk;        /* without async-profiler's types, DEFAULT state and kernel frames */
    bool odd_layout;          /* fields in another order, with unknown ones among them */
    uint8_t state;
    bool short_sizes; /* of one byte where that is enough, as async-profiler writes samples */
} ChunkStyle;

typedef struct JfrMaker JfrMaker;

JfrMaker *jfr_maker_new(ChunkStyle style);

/* `frames` is "Class.method;Class.method", root first. Each call writes a checkpoint. */
void made_stack(JfrMaker *maker, uint64_t key, const char *frames);
void made_thread(JfrMaker *maker, uint64_t key, const char *name);
void made_java_thread(JfrMaker *maker, uint64_t key, const char *name, uint64_t java_id);
void made_class(JfrMaker *maker, uint64_t key, const char *name);

enum {
    MADE_DEFAULT,
    MADE_RUNNABLE,
    MADE_SLEEPING,
};

/* An event of a type that is declared in jfr_maker.c, from "field=number field=text". Times are in
 * ticks from the chunk's start; fields that are left out are 0. */
void made_event(JfrMaker *maker, const char *type, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends the chunk to `file`, and frees the maker. */
void jfr_maker_finish(JfrMaker *maker, GString *file);

void append_jfr_varint(GString *out, uint64_t value);
void append_big_endian(GString *out, uint64_t value, size_t size);

/* Saves bytes in the test's scratch folder. */
const char *scratch_bytes(const char *name, const GString *bytes);
