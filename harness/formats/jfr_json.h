/* Values of a recording as JSON, with the members and values of `jfr print --json`. It is written
 * straight to text: a tree of jansson values for each event would be many times slower. */
#pragma once

#include "formats/jfr_text.h"

typedef struct JfrJsonWriter JfrJsonWriter;

JfrJsonWriter *jfr_json_writer_new(JfrTextStyle style);
void jfr_json_writer_free(JfrJsonWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JfrJsonWriter, jfr_json_writer_free)

/* Call it before the values of each chunk. */
void jfr_json_begin_chunk(JfrJsonWriter *writer);

/* An object that contains itself is null the second time. Fails for a value whose pools unfold to
 * more text than any real event has. */
bool jfr_json_append(JfrJsonWriter *writer, JfrValue value, GString *json, GError **error);

/* A text from jfr_append_value, or any other, with ill-formed UTF-8 repaired. */
void jfr_json_append_text(GString *json, JfrTextKind kind, const char *text, size_t length);
