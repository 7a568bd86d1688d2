/* Lines from a stream that arrives in pieces. */
#pragma once

#include <glib.h>

typedef struct Lines Lines;
typedef void (*LineHandler)(void *context, const char *line);

/* The handler, which may be NULL, gets each line without its end, cut at 1 MiB. */
Lines *lines_new(LineHandler handler, void *context);

/* `pointer` is a Lines; it is untyped so that this can be a stream's callback. */
void lines_feed(void *pointer, const char *bytes, size_t size);

/* The last lines, indented for an error message, each after a newline. */
char *lines_tail(const Lines *lines);

/* The last whole line, perhaps shortened; "" before the first. */
const char *lines_last(const Lines *lines);

void lines_free(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)
