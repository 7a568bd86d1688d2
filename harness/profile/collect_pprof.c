/* A pprof file. Its tables may come in any order, so they are indexed before a sample is read. */
#include <inttypes.h>

#include "base/error.h"
#include "base/key_map.h"
#include "base/saturate.h"
#include "formats/pprof_fields.h"
#include "formats/protobuf.h"
#include "profile/collector.h"

enum {
    MAX_COLUMNS = 32,
    NO_COLUMN = MAX_COLUMNS, /* always holds 0 */
};

typedef struct {
    uint32_t first; /* in the reader's location_frames */
    uint32_t count;
} Location;

typedef struct {
    Collector *collector;
    Cursor file;
    GArray *strings;         /* Cursor */
    KeyMap function_names;   /* by id: a string's index + 1 */
    KeyMap location_indices; /* by id: an index + 1 */
    GArray *locations;
    GArray *location_frames; /* innermost first */
    GArray *stack;
    size_t count_columns[VIEW_COUNT];
    size_t value_columns[VIEW_COUNT];
    uint64_t value_scales[VIEW_COUNT];
    unsigned views;
} Reader;

static Cursor string_at(const Reader *reader, uint64_t index)
{
    return index < reader->strings->len ? g_array_index(reader->strings, Cursor, index)
                                        : (Cursor){reader->file.at, reader->file.at};
}

static bool string_is(const Reader *reader, uint64_t index, const char *text)
{
    Cursor string = string_at(reader, index);
    return cursor_left(&string) == strlen(text) && memcmp(string.at, text, strlen(text)) == 0;
}

/* By the names that Go's runtime, jfrconv and this program use. VIEW_COUNT if it has no such. */
static View view_of_column(const Reader *reader, uint64_t name)
{
    static const struct {
        const char *name;
        View view;
    } aliases[] = {
        {"alloc_objects", VIEW_ALLOC}, {"alloc_space", VIEW_ALLOC}, {"allocations", VIEW_ALLOC},
        {"inuse_objects", VIEW_LIVE},  {"inuse_space", VIEW_LIVE},  {"contentions", VIEW_LOCK},
        {"delay", VIEW_LOCK},          {"locks", VIEW_LOCK},        {"malloc", VIEW_NATIVEMEM},
        {"startup", VIEW_CPU},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (string_is(reader, name, aliases[i].name))
            return aliases[i].view;
    View view = 0;
    while (view < VIEW_COUNT && !string_is(reader, name, view_infos[view].name))
        view++;
    return view;
}

/* The factor to the view's unit; 0 for a count or any other unit. */
static uint64_t scale_of(const Reader *reader, uint64_t unit, View view)
{
    static const char *const times[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
    if (view_infos[view].unit == UNIT_BYTES)
        return string_is(reader, unit, "bytes");
    uint64_t scale = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++, scale *= 1000)
        if (string_is(reader, unit, times[i]))
            return scale;
    return 0;
}

/* A column of plain "samples" counts for the views that have no count of their own. If no column
 * names a view, the first stands for whichever is asked for. */
static void assign_columns(Reader *reader)
{
    for (View view = 0; view < VIEW_COUNT; view++)
        reader->count_columns[view] = reader->value_columns[view] = NO_COLUMN;
    size_t column = 0;
    size_t samples_column = NO_COLUMN;
    Cursor file = reader->file;
    for (ProtoField field; column < MAX_COLUMNS && proto_next_field(&file, &field);) {
        if (field.number != PROFILE_SAMPLE_TYPE)
            continue;
        uint64_t name = proto_number(field.bytes, VALUE_TYPE_NAME);
        View view = view_of_column(reader, name);
        if (view != VIEW_COUNT) {
            uint64_t scale = scale_of(reader, proto_number(field.bytes, VALUE_TYPE_UNIT), view);
            (scale ? reader->value_columns : reader->count_columns)[view] = column;
            reader->value_scales[view] = MAX(reader->value_scales[view], scale);
            reader->views |= VIEW_BIT(view);
        } else if (string_is(reader, name, "samples")) {
            samples_column = column;
        }
        column++;
    }
    if (column && !reader->views) {
        reader->views = VIEW_BIT(collector_only_view(reader->collector));
        samples_column = 0;
    }
    for (View view = 0; view < VIEW_COUNT; view++)
        if (reader->count_columns[view] == NO_COLUMN)
            reader->count_columns[view] = samples_column;
}

static bool index_tables(Reader *reader)
{
    Cursor file = reader->file;
    for (ProtoField field; proto_next_field(&file, &field);) {
        if (field.number == PROFILE_STRING)
            g_array_append_val(reader->strings, field.bytes);
        else if (field.number == PROFILE_FUNCTION)
            key_map_set(&reader->function_names, proto_number(field.bytes, FUNCTION_ID),
                        (proto_number(field.bytes, FUNCTION_NAME) & UINT32_MAX) + 1);
    }
    assign_columns(reader);
    return !file.overrun && reader->views && reader->strings->len;
}

static void add_location_frame(Reader *reader, const char *name, size_t length, uint64_t line)
{
    Collector *collector = reader->collector;
    Frame frame = frame_from_text(collector->profile, name, length, collector->query->style);
    frame.line = collector->query->locations ? (int32_t)line : 0;
    uint32_t number = profile_add_frame(collector->profile, frame);
    g_array_append_val(reader->location_frames, number);
}

static void read_location(Reader *reader, Cursor message)
{
    Location location = {reader->location_frames->len};
    Cursor fields = message;
    for (ProtoField field; proto_next_field(&fields, &field);) {
        if (field.number != LOCATION_LINE)
            continue;
        uint64_t function = proto_number(field.bytes, LINE_FUNCTION);
        Cursor name = string_at(reader, key_map_get(&reader->function_names, function) - 1);
        if (cursor_left(&name))
            add_location_frame(reader, (const char *)name.at, cursor_left(&name),
                               proto_number(field.bytes, LINE_NUMBER));
    }
    if (reader->location_frames->len == location.first) {
        g_autofree char *address =
            g_strdup_printf("0x%" PRIx64, proto_number(message, LOCATION_ADDRESS));
        add_location_frame(reader, address, strlen(address), 0);
    }
    location.count = reader->location_frames->len - location.first;
    g_array_append_val(reader->locations, location);
    key_map_set(&reader->location_indices, proto_number(message, LOCATION_ID),
                reader->locations->len);
}

static bool push_locations(Reader *reader, Cursor ids, GError **error)
{
    while (cursor_left(&ids)) {
        uint64_t found = key_map_get(&reader->location_indices, proto_varint(&ids));
        if (!found)
            return fail_input(error, "%s is damaged: a sample has a location that is not listed",
                              reader->collector->input->path);
        Location location = g_array_index(reader->locations, Location, found - 1);
        if (reader->stack->len + (size_t)location.count > MAX_STACK_DEPTH)
            return collector_refuse_depth(reader->collector, error);
        g_array_append_vals(reader->stack,
                            &g_array_index(reader->location_frames, uint32_t, location.first),
                            location.count);
    }
    return true;
}

/* The label is the thread's frame as it was shown: "[name tid=12]". */
static uint32_t thread_of_label(Reader *reader, uint64_t string)
{
    Cursor bytes = string_at(reader, string);
    g_autofree char *label = g_strndup((const char *)bytes.at, cursor_left(&bytes));
    const char *id = *label == '[' ? g_strrstr(label, " tid=") : NULL;
    Profile *profile = reader->collector->profile;
    Thread thread = {
        .id = id ? g_ascii_strtoll(id + strlen(" tid="), NULL, 10) : 0,
        .name = id ? profile_add_name(profile, label + 1, (size_t)(id - label - 1))
                   : profile_add_name(profile, label, strlen(label)),
        .input = reader->collector->input_index,
    };
    return profile_add_thread(profile, thread);
}

static void add_rows(Reader *reader, Row row, const uint64_t *columns)
{
    for (View view = 0; view < VIEW_COUNT; view++) {
        if (!(reader->views & VIEW_BIT(view)) || !collector_wants(reader->collector, view))
            continue;
        row.samples = columns[reader->count_columns[view]];
        row.value = columns[reader->value_columns[view]] * reader->value_scales[view];
        /* With nothing to count, the values are the only weights there are. */
        if (reader->count_columns[view] == NO_COLUMN)
            row.samples = row.value;
        if (row.samples)
            collector_add(reader->collector, view, row, 0);
    }
}

static bool read_sample(Reader *reader, Cursor message, GError **error)
{
    uint64_t columns[MAX_COLUMNS + 1] = {0};
    size_t column = 0;
    Row row = {0};
    g_array_set_size(reader->stack, 0);
    for (ProtoField field; proto_next_field(&message, &field);) {
        if (field.number == SAMPLE_LOCATIONS && !push_locations(reader, field.bytes, error))
            return false;
        while (field.number == SAMPLE_VALUE && cursor_left(&field.bytes) && column < MAX_COLUMNS) {
            columns[column] = proto_varint(&field.bytes);
            if (columns[column++] > INT64_MAX)
                return fail_input(error,
                                  "%s has negative values; give the two profiles, not their "
                                  "difference",
                                  reader->collector->input->path);
        }
        if (field.number == SAMPLE_LABEL && reader->collector->query->threads &&
            string_is(reader, proto_number(field.bytes, LABEL_KEY), "thread"))
            row.thread = thread_of_label(reader, proto_number(field.bytes, LABEL_TEXT));
    }
    row.stack = profile_add_reversed_stack(reader->collector->profile, reader->stack);
    add_rows(reader, row, columns);
    return true;
}

static bool read_profile(Reader *reader, GError **error)
{
    Collector *collector = reader->collector;
    if (!index_tables(reader))
        return fail_input(error, "%s is neither a whole pprof file nor a JFR recording",
                          collector->input->path);
    if (!collector_refuse_bounds(collector, error))
        return false;
    int64_t start_ns = (int64_t)proto_number(reader->file, PROFILE_TIME);
    int64_t duration_ns = (int64_t)proto_number(reader->file, PROFILE_DURATION);
    if (start_ns > 0)
        collector_cover(collector, start_ns, saturating_add(start_ns, duration_ns));
    collector->profile->available |= reader->views;

    Cursor file = reader->file;
    for (ProtoField field; proto_next_field(&file, &field);)
        if (field.number == PROFILE_LOCATION)
            read_location(reader, field.bytes);
    file = reader->file;
    for (ProtoField field; proto_next_field(&file, &field);)
        if (field.number == PROFILE_SAMPLE && !read_sample(reader, field.bytes, error))
            return false;
    return true;
}

bool collect_pprof(Collector *collector, const MappedFile *contents, GError **error)
{
    g_autoptr(GArray) strings = g_array_new(FALSE, FALSE, sizeof(Cursor));
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(Location));
    g_autoptr(GArray) location_frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Reader reader = {
        .collector = collector,
        .file = {contents->data, contents->data + contents->size},
        .strings = strings,
        .locations = locations,
        .location_frames = location_frames,
        .stack = stack,
    };
    bool read = read_profile(&reader, error);
    key_map_clear(&reader.function_names);
    key_map_clear(&reader.location_indices);
    return read;
}
