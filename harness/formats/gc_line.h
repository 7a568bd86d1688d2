/* One line of a GC log: HotSpot's unified logging with any decorators, or GraalVM native image's.
 * Other text may stand before and after what the JVM wrote. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GC_NO_TIME INT64_MIN

enum {
    GC_NAME_BYTES = 96
};

typedef enum {
    GC_LINE_OTHER,     /* from the collector, but only its time and id are of use */
    GC_LINE_COLLECTOR, /* "Using G1", the first line of a JVM; `name` is the collector */
    GC_LINE_PAUSE,     /* the end of a pause */
    GC_LINE_STALL,     /* the end of one thread's wait for memory */
    GC_LINE_HEAP,      /* the heap around work that ran beside the application */
    GC_LINE_RECLAIMED, /* from ZGC's table of a cycle; the amount is in `heap_before_bytes` */
    GC_LINE_JDK8,      /* in the format that unified logging replaced, which is not read */
} GcLineKind;

typedef struct {
    GcLineKind kind;
    int64_t epoch_ns; /* GC_NO_TIME without a decorator for it, as is the uptime */
    int64_t uptime_ns;
    int64_t id; /* of the collection, or -1 */
    char name[GC_NAME_BYTES];
    int64_t duration_ns;
    double heap_before_bytes; /* NAN if the line gives none */
    double heap_after_bytes;
    bool is_native_image;
} GcLine;

/* False for a line that is not the collector's. */
bool gc_line_parse(const char *text, GcLine *line);
