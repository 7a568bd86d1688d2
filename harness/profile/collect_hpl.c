/* An honest-profiler log takes two passes, since a method is named after its first use. */
#include <inttypes.h>

#include "base/error.h"
#include "base/key_map.h"
#include "formats/hpl.h"
#include "profile/collector.h"

typedef struct {
    Collector *collector;
    const MappedFile *contents;
    KeyMap method_frames; /* by id: a frame + 1 */
    KeyMap thread_names;  /* by id: a name + 1 */
    int64_t first_ns;
    int64_t last_ns;
    Window window;

    HplRecord trace;
    GArray *frames; /* of that trace, leaf first */
    int64_t gap_ns;
} Reader;

/* honest-profiler shows classes dotted, and does not know how a frame was compiled. */
static uint32_t add_method(Reader *reader, const char *descriptor, size_t length, const char *name)
{
    Profile *profile = reader->collector->profile;
    bool wrapped = length >= 2 && *descriptor == 'L' && descriptor[length - 1] == ';';
    g_autoptr(GString) class_name =
        g_string_new_len(descriptor + wrapped, (gssize)(wrapped ? length - 2 : length));
    NameStyle style = reader->collector->query->style;
    style.dotted = true;
    java_class_restyle(class_name, style);
    return profile_add_frame(profile, java_frame(profile, class_name, name, FRAME_JIT));
}

/* Returns where the sound records end. The first name of a method counts, and a thread's last. */
static Cursor read_names(Reader *reader)
{
    const MappedFile *contents = reader->contents;
    const uint8_t *released = contents->data;
    Cursor log = {contents->data, contents->data + contents->size};
    for (HplRecord record; hpl_next_record(&log, &record);) {
        uint64_t id = (uint64_t)record.id;
        const char *name = (const char *)record.name.at;
        if (record.kind == HPL_METHOD && !key_map_get(&reader->method_frames, id)) {
            g_autofree char *method = g_strndup(name, cursor_left(&record.name));
            uint64_t frame = add_method(reader, (const char *)record.class_descriptor.at,
                                        cursor_left(&record.class_descriptor), method);
            key_map_set(&reader->method_frames, id, frame + 1);
        } else if (record.kind == HPL_THREAD && cursor_left(&record.name)) {
            uint64_t number =
                profile_add_name(reader->collector->profile, name, cursor_left(&record.name));
            key_map_set(&reader->thread_names, id, number + 1);
        } else if (record.time_ns) {
            reader->first_ns = MIN(reader->first_ns, record.time_ns);
            reader->last_ns = MAX(reader->last_ns, record.time_ns);
        }
        mapped_file_release_behind(contents, &released, log.at);
    }
    return log;
}

static void add_frame(Reader *reader, const HplRecord *record)
{
    Profile *profile = reader->collector->profile;
    uint64_t known = key_map_get(&reader->method_frames, (uint64_t)record->id);
    uint32_t number = known ? (uint32_t)(known - 1) : add_method(reader, "", 0, "unknown");
    if (reader->collector->query->locations) {
        Frame frame = *profile_frame(profile, number);
        frame.line = record->line;
        frame.bci = record->bci;
        number = profile_add_frame(profile, frame);
    }
    g_array_append_val(reader->frames, number);
}

static uint32_t thread_of(Reader *reader, int64_t id)
{
    Profile *profile = reader->collector->profile;
    uint64_t known = key_map_get(&reader->thread_names, (uint64_t)id);
    Thread thread = {.id = id, .name = (uint32_t)(known - 1), reader->collector->input_index};
    if (!known) {
        g_autofree char *label = g_strdup_printf("[tid=%" PRId64 "]", id);
        thread.name = profile_add_name(profile, label, strlen(label));
    }
    return profile_add_thread(profile, thread);
}

/* A trace lasts until the next one begins, on any thread; the last is as long as the one before. */
static void end_trace(Reader *reader, int64_t next_ns)
{
    Collector *collector = reader->collector;
    const HplRecord *trace = &reader->trace;
    if (trace->time_ns && next_ns)
        reader->gap_ns = MAX(next_ns - trace->time_ns, 0);
    if (!reader->frames->len || !window_contains(reader->window, trace->time_ns))
        return;
    Row row = {
        .stack = profile_add_reversed_stack(collector->profile, reader->frames),
        .thread = collector->query->threads ? thread_of(reader, trace->id) : 0,
        .flags = (int64_t)reader->frames->len < trace->frame_count ? ROW_TRUNCATED : 0,
        .samples = 1,
        .value = trace->time_ns ? (uint64_t)reader->gap_ns : 0,
    };
    collector_add(collector, VIEW_CPU, row, trace->time_ns);
}

static bool read_traces(Reader *reader, Cursor log, GError **error)
{
    const uint8_t *released = log.at;
    for (HplRecord record; hpl_next_record(&log, &record);) {
        if (record.kind == HPL_FRAME && (int64_t)reader->frames->len < reader->trace.frame_count)
            add_frame(reader, &record);
        if (record.kind != HPL_TRACE)
            continue;
        if (record.frame_count > MAX_STACK_DEPTH)
            return collector_refuse_depth(reader->collector, error);
        end_trace(reader, record.time_ns);
        reader->trace = record;
        g_array_set_size(reader->frames, 0);
        if (record.frame_count <= 0) {
            uint32_t frame =
                add_method(reader, "AGCT", strlen("AGCT"), hpl_error_name(record.frame_count));
            g_array_append_val(reader->frames, frame);
        }
        mapped_file_release_behind(reader->contents, &released, log.at);
    }
    end_trace(reader, 0);
    return true;
}

static bool read_log(Reader *reader, GError **error)
{
    Collector *collector = reader->collector;
    const MappedFile *contents = reader->contents;
    Cursor rest = read_names(reader);
    if (rest.at == contents->data)
        return fail_input(error, "%s is not an honest-profiler log: it has no whole record",
                          contents->name);
    if (!hpl_at_end(rest))
        collector_warn(collector, "lost %zu bytes from byte %td: a record is cut short or damaged",
                       cursor_left(&rest), rest.at - contents->data);
    if (reader->last_ns)
        reader->window = collector_cover(collector, reader->first_ns, reader->last_ns);
    else if (!collector_refuse_bounds(collector, error))
        return false;
    collector->profile->available |= VIEW_BIT(VIEW_CPU);
    return !collector_wants(collector, VIEW_CPU) ||
           read_traces(reader, (Cursor){contents->data, rest.at}, error);
}

bool collect_hpl(Collector *collector, const MappedFile *contents, GError **error)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Reader reader = {collector, contents, .first_ns = INT64_MAX, .window = {INT64_MIN, INT64_MAX},
                     .frames = frames};
    bool read = read_log(&reader, error);
    key_map_clear(&reader.method_frames);
    key_map_clear(&reader.thread_names);
    return read;
}
