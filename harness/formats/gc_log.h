/* Turns GC logs into a stream of events. Recordings yield the same events. */
#pragma once

#include <glib.h>

#include "formats/gc_line.h"
#include "formats/line_reader.h"

typedef enum {
    GC_EVENT_CYCLE, /* a collection, counted at its first sign */
    GC_EVENT_PAUSE, /* all application threads stood still; never one inside another */
    GC_EVENT_STALL, /* one thread waited for memory; `name` is the thread's */
    GC_EVENT_HEAP,  /* the heap around a collection or a part of one */
    GC_EVENT_SPAN,  /* the time for which a JVM was observed; it follows that JVM's other events */
} GcEventKind;

typedef struct {
    GcEventKind kind;
    /* Since the epoch if `is_dated`, else since the JVM began; GC_NO_TIME if the log has no times.
     * A heap event starts when the collection has ended. */
    int64_t start_ns;
    int64_t duration_ns;
    bool is_dated;
    int64_t id;
    const char *name; /* of a span: the collector, or "" */

    /* Heap events only. */
    double before_bytes;
    double after_bytes;
    /* More than before less after if the application allocated meanwhile. NAN if unknown. */
    double reclaimed_bytes;
    bool covers_old; /* old objects were collected too, so `after_bytes` is near the live set */
} GcEvent;

typedef void (*GcEventSink)(const GcEvent *event, void *context);

typedef struct {
    uint64_t lines; /* the collector's, among all */
    bool has_jdk8_lines;
    bool has_concurrent_cycles;
} GcLogContents;

/* Reads the files of one log, in the order given. A log may hold several JVMs, one after another.
 */
bool gc_log_read(const char *const *paths, GcEventSink sink, void *context, GcLogContents *contents,
                 GError **error);

/* Whether a file with this first line is JFR rather than a log. */
bool gc_log_is_recording(const Line *first);

/* The name that a rotated file shares with the others of its log: gc.log for gc.log.3.gz. */
char *gc_log_base_name(const char *path);

/* Puts the paths of a log's files in the order in which they were written. */
bool gc_log_sort_rotated(GPtrArray *paths, GError **error);
