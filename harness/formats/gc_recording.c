#include "formats/gc_recording.h"

#include <math.h>

#include "formats/jfr_chunk.h"

typedef struct {
    GcEventSink sink;
    AllocationCounterSink counter_sink;
    void *context;
    const char *collector;
    bool holds_pauses;

    /* Of the current chunk, whose events are sorted before they are passed on. */
    GArray *events;
    GStringChunk *names;
    KeyMap cycle_names; /* id -> "G1New (G1 Evacuation Pause)" */
    GString *text;

    KeyMap bytes_before; /* id -> bytes + 1, until the collection ends */
    GcEvent last_pause;
    GcEvent newest_heap;
} RecordingReader;

const char *gc_recording_collector(JfrValue event)
{
    static const char *const families[][2] = {
        {"G1", "G1"}, {"DefNew", "Serial"}, {"Parallel", "Parallel"},
        {"Z", "ZGC"}, {"ParNew", "CMS"},    {"Shenandoah", "Shenandoah"},
    };
    static const char *const fields[] = {"name", "youngCollector", "oldCollector"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *name = jfr_text(jfr_get(event, fields[i]), text);
        for (size_t j = 0; name && j < G_N_ELEMENTS(families); j++)
            if (g_str_has_prefix(name, families[j][0]))
                return families[j][1];
    }
    return NULL;
}

bool jfr_setting_enables(JfrValue setting, const char *type_name)
{
    uint64_t id = (uint64_t)jfr_integer(jfr_get(setting, "id"));
    const JfrType *type = jfr_metadata_type(setting.chunk->metadata, id);
    if (!type || strcmp(type->name, type_name) != 0)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    return g_strcmp0(jfr_text(jfr_get(setting, "name"), text), "enabled") == 0 &&
           g_strcmp0(jfr_text(jfr_get(setting, "value"), text), "true") == 0;
}

static const char *keep_text(RecordingReader *reader, JfrValue value)
{
    const char *text = jfr_text(value, reader->text);
    return g_string_chunk_insert_const(reader->names, text ? text : "");
}

static void note_cycle(RecordingReader *reader, JfrValue value, GcEvent *event)
{
    g_autofree char *name = g_strdup_printf("%s (%s)", keep_text(reader, jfr_get(value, "name")),
                                            keep_text(reader, jfr_get(value, "cause")));
    event->name = g_string_chunk_insert_const(reader->names, name);
    key_map_set(&reader->cycle_names, (uint64_t)event->id, (uintptr_t)event->name);
}

static void gather(RecordingReader *reader, JfrValue value)
{
    const char *type = value.type->name + strlen("jdk.");
    if (strcmp(type, "ActiveSetting") == 0) {
        reader->holds_pauses |= jfr_setting_enables(value, "jdk.GCPhasePause");
        return;
    }
    if (strcmp(value.type->name, ALLOCATION_COUNTER_EVENT) == 0) {
        reader->counter_sink(value, reader->context);
        return;
    }
    bool is_cycle = strcmp(type, "GarbageCollection") == 0;
    bool is_configuration = strcmp(type, "GCConfiguration") == 0;
    if (!reader->collector && (is_cycle || is_configuration))
        reader->collector = gc_recording_collector(value);
    int64_t duration_ns = jfr_nanoseconds(jfr_get(value, "duration"));
    GcEvent event = {
        .start_ns = jfr_nanoseconds(jfr_get(value, "startTime")),
        .duration_ns = CLAMP(duration_ns, 0, INT64_MAX / 4),
        .is_dated = true,
        .id = jfr_integer(jfr_get(value, "gcId")),
    };
    if (is_configuration || event.start_ns < 0 || event.start_ns > INT64_MAX / 2)
        return;

    if (is_cycle) {
        event.kind = GC_EVENT_CYCLE;
        note_cycle(reader, value, &event);
    } else if (strcmp(type, "GCPhasePause") == 0) {
        event.kind = GC_EVENT_PAUSE;
        event.name = keep_text(reader, jfr_get(value, "name"));
        reader->holds_pauses = true;
    } else if (strcmp(type, "GCHeapSummary") == 0) {
        event.kind = GC_EVENT_HEAP;
        event.name = keep_text(reader, jfr_get(value, "when"));
        event.after_bytes = jfr_real(jfr_get(value, "heapUsed"));
    } else {
        event.kind = GC_EVENT_STALL;
        event.name = keep_text(reader, jfr_get(jfr_get(value, "eventThread"), "javaName"));
    }
    g_array_append_val(reader->events, event);
}

static const char *cycle_name(const RecordingReader *reader, int64_t id)
{
    return (const char *)(uintptr_t)key_map_get(&reader->cycle_names, (uint64_t)id);
}

static bool complete_pause(RecordingReader *reader, GcEvent *pause)
{
    const GcEvent *last = &reader->last_pause;
    if (pause->start_ns >= last->start_ns && pause->id != last->id &&
        pause->start_ns + pause->duration_ns <= last->start_ns + last->duration_ns)
        return false;
    /* The collectors that stop the world call every pause "GC Pause". */
    if (strcmp(pause->name, "GC Pause") == 0 && cycle_name(reader, pause->id))
        pause->name = cycle_name(reader, pause->id);
    else if (g_str_has_prefix(pause->name, "Pause "))
        pause->name += strlen("Pause ");
    reader->last_pause = *pause;
    return true;
}

static bool begins_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* Joins the summaries from before and after a collection. */
static bool complete_heap(RecordingReader *reader, GcEvent *heap)
{
    static const char *const concurrent[] = {"Z", "Shenandoah", NULL};
    static const char *const covering_old[] = {"G1Full",    "SerialOld",  "ParallelOld", "Z (",
                                               "ZGC Major", "Shenandoah", NULL};
    if (!(heap->after_bytes >= 0 && heap->after_bytes < 0x1p62))
        return false;
    if (g_str_has_prefix(heap->name, "Before")) {
        key_map_set(&reader->bytes_before, (uint64_t)heap->id, (uint64_t)heap->after_bytes + 1);
        return false;
    }
    uint64_t before = key_map_get(&reader->bytes_before, (uint64_t)heap->id);
    key_map_remove(&reader->bytes_before, (uint64_t)heap->id);
    heap->before_bytes = before ? (double)(before - 1) : heap->after_bytes;
    heap->name = cycle_name(reader, heap->id) ? cycle_name(reader, heap->id) : "";
    heap->covers_old = begins_with_any(heap->name, covering_old);

    /* What the collections inside this one freed has been counted. */
    bool contains_others =
        heap->id < reader->newest_heap.id && heap->start_ns >= reader->newest_heap.start_ns;
    if (begins_with_any(reader->collector ? reader->collector : "", concurrent))
        heap->reclaimed_bytes = NAN;
    else
        heap->reclaimed_bytes = contains_others ? 0 : heap->before_bytes - heap->after_bytes;
    if (!contains_others)
        reader->newest_heap = *heap;
    return true;
}

/* By start, and a pause before those inside it. */
static int compare_events(const void *a, const void *b)
{
    const GcEvent *first = a;
    const GcEvent *second = b;
    if (first->start_ns != second->start_ns)
        return first->start_ns < second->start_ns ? -1 : 1;
    return (first->duration_ns < second->duration_ns) - (first->duration_ns > second->duration_ns);
}

static void read_chunk(RecordingReader *reader, JfrChunk *chunk)
{
    static const char *const wanted[] = {
        "jdk.GarbageCollection",  "jdk.GCPhasePause",
        "jdk.GCHeapSummary",      "jdk.ZAllocationStall",
        "jdk.ActiveSetting",      "jdk.GCConfiguration",
        ALLOCATION_COUNTER_EVENT, NULL,
    };
    JfrEvents events = jfr_chunk_events(chunk, wanted);
    for (JfrValue value; jfr_events_next(&events, &value);)
        gather(reader, value);
    g_array_sort(reader->events, compare_events);
    for (size_t i = 0; i < reader->events->len; i++) {
        GcEvent *event = &g_array_index(reader->events, GcEvent, i);
        if ((event->kind != GC_EVENT_PAUSE || complete_pause(reader, event)) &&
            (event->kind != GC_EVENT_HEAP || complete_heap(reader, event)))
            reader->sink(event, reader->context);
    }
    g_array_set_size(reader->events, 0);
    key_map_reset(&reader->cycle_names);
    g_string_chunk_clear(reader->names);
}

bool gc_recording_read(JfrFile *file, GcEventSink sink, AllocationCounterSink counter_sink,
                       void *context)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(GcEvent));
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    g_autoptr(GString) text = g_string_new(NULL);
    RecordingReader reader = {sink,           counter_sink, context, .events = events,
                              .names = names, .text = text};
    /* The profiler's chunks repeat the JDK's heap summaries, and serve only in their absence. */
    bool has_jdk_chunks = false;
    for (JfrChunk *chunk; (chunk = jfr_file_next_chunk(file));) {
        has_jdk_chunks |= !chunk->metadata->from_async_profiler;
        if (!chunk->metadata->from_async_profiler)
            read_chunk(&reader, chunk);
    }
    for (JfrChunk *chunk; !has_jdk_chunks && (chunk = jfr_file_next_chunk(file));)
        read_chunk(&reader, chunk);

    GcEvent span = {GC_EVENT_SPAN,
                    file->start_ns,
                    file->end_ns - file->start_ns,
                    true,
                    -1,
                    reader.collector ? reader.collector : ""};
    sink(&span, context);
    key_map_clear(&reader.cycle_names);
    key_map_clear(&reader.bytes_before);
    return reader.holds_pauses;
}
