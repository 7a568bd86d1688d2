#include "support/jfr_maker.h"

#include <string.h>

#include "base/files.h"
#include "support/support.h"

enum {
    HEADER_SIZE = 68,
    START_TICKS = 5000,
};

#define STRING "java.lang.String"
#define THREAD "*java.lang.Thread"
#define STACK " stackTrace:*jdk.types.StackTrace"
#define SAMPLE " startTime:long sampledThread:" THREAD STACK " state:*jdk.types.ThreadState"
#define EVENT " startTime:long duration:long eventThread:" THREAD STACK

/* A name, then FIELD:TYPE, where '*' marks a pooled type and '[' an array. */
static const char *const declarations[] = {
    "long",
    "int",
    "boolean",
    STRING,
    "java.lang.Thread osName:" STRING " osThreadId:long javaName:" STRING " javaThreadId:long",
    "java.lang.Class name:*jdk.types.Symbol",
    "jdk.types.Symbol string:" STRING,
    "jdk.types.Method type:*java.lang.Class name:*jdk.types.Symbol",
    "jdk.types.FrameType description:" STRING,
    "jdk.types.ThreadState name:" STRING,
    "jdk.types.StackFrame method:*jdk.types.Method lineNumber:int bytecodeIndex:int "
    "type:*jdk.types.FrameType",
    "jdk.types.StackTrace truncated:boolean frames:[jdk.types.StackFrame",
    "jdk.ExecutionSample" SAMPLE,
    "jdk.NativeMethodSample" SAMPLE,
    "jdk.CPUTimeSample" EVENT " failed:boolean samplingPeriod:long",
    "jdk.ObjectAllocationInNewTLAB" EVENT " objectClass:*java.lang.Class allocationSize:long "
    "tlabSize:long",
    "jdk.JavaMonitorEnter" EVENT " monitorClass:*java.lang.Class",
    "jdk.ThreadPark" EVENT " parkedClass:*java.lang.Class",
    "jdk.MethodTrace" EVENT,
    "jdk.ActiveSetting startTime:long id:long name:" STRING " value:" STRING,
    "jdk.ThreadAllocationStatistics startTime:long allocated:long thread:" THREAD,
    "profiler.WallClockSample" SAMPLE " samples:int timeSpan:long",
    "profiler.Malloc" EVENT " address:long size:long",
    "profiler.Free" EVENT " address:long",
    "profiler.Span" EVENT " tag:" STRING,
    "profiler.Log startTime:long level:" STRING " message:" STRING,
};

struct JfrMaker {
    ChunkStyle style;
    GPtrArray *types; /* each a list of words, as declared */
    GString *records;
    size_t last_checkpoint;
    uint64_t next_key;
};

void append_jfr_varint(GString *out, uint64_t value)
{
    for (int i = 0; i < 8 && value >= 0x80; i++, value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

void append_big_endian(GString *out, uint64_t value, size_t size)
{
    while (size--)
        g_string_append_c(out, (char)(value >> (8 * size)));
}

static void append_string(GString *out, const char *text)
{
    g_string_append_c(out, 3);
    append_jfr_varint(out, strlen(text));
    g_string_append(out, text);
}

static size_t type_index(const JfrMaker *maker, const char *name)
{
    for (size_t i = 0; i < maker->types->len; i++)
        if (strcmp(*(char **)maker->types->pdata[i], name) == 0)
            return i;
    g_error("no type %s", name);
}

static uint64_t type_id(const JfrMaker *maker, const char *name)
{
    return maker->style.first_type_id + type_index(maker, name);
}

static bool is_event(const char *name)
{
    return !strstr(name, ".types.") &&
           (g_str_has_prefix(name, "jdk.") || g_str_has_prefix(name, "profiler."));
}

/* Frees the body. By default the size is padded to four bytes, as HotSpot pads it. */
static size_t add_record(JfrMaker *maker, GString *body)
{
    size_t offset = HEADER_SIZE + maker->records->len;
    size_t width = maker->style.short_sizes && body->len + 1 < 0x80 ? 1 : 4;
    for (size_t i = 0; i < width; i++)
        g_string_append_c(maker->records, (char)(((body->len + width) >> (7 * i) & 0x7f) |
                                                 (i + 1 < width ? 0x80 : 0)));
    g_string_append_len(maker->records, body->str, (gssize)body->len);
    g_string_free(body, TRUE);
    return offset;
}

/* A checkpoint with one entry, whose value the caller appends before end_constant. */
static GString *begin_constant(JfrMaker *maker, const char *type, uint64_t key)
{
    size_t offset = HEADER_SIZE + maker->records->len;
    const uint64_t words[] = {1,
                              START_TICKS,
                              0,
                              maker->last_checkpoint ? maker->last_checkpoint - offset : 0,
                              0,
                              1,
                              type_id(maker, type),
                              1,
                              key};
    GString *body = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        append_jfr_varint(body, words[i]);
    return body;
}

static void end_constant(JfrMaker *maker, GString *body)
{
    maker->last_checkpoint = add_record(maker, body);
}

static uint64_t add_text(JfrMaker *maker, const char *type, uint64_t key, const char *text)
{
    GString *body = begin_constant(maker, type, key);
    append_string(body, text);
    end_constant(maker, body);
    return key;
}

JfrMaker *jfr_maker_new(ChunkStyle style)
{
    style.ticks_per_second = style.ticks_per_second ? style.ticks_per_second : 1000;
    style.first_type_id = style.first_type_id ? style.first_type_id : 20;
    JfrMaker *maker = g_new(JfrMaker, 1);
    *maker = (JfrMaker){style, g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                        g_string_new(NULL), .next_key = 1000};
    for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++) {
        g_autoptr(GString) line = g_string_new(declarations[i]);
        if (style.odd_layout && g_string_replace(line, " startTime:long", " note:" STRING, 1))
            g_string_append(line, " startTime:long spanId:long spanName:" STRING);
        if (style.odd_layout)
            g_string_replace(line, "lineNumber:int", "hidden:boolean lineNumber:int", 1);
        if (!style.from_the_jdk || !g_str_has_prefix(line->str, "profiler."))
            g_ptr_array_add(maker->types, g_strsplit(line->str, " ", -1));
    }
    if (!style.from_the_jdk) {
        add_text(maker, "jdk.types.FrameType", 5, "Kernel");
        add_text(maker, "jdk.types.ThreadState", MADE_DEFAULT, "STATE_DEFAULT");
    }
    add_text(maker, "jdk.types.ThreadState", MADE_RUNNABLE, "STATE_RUNNABLE");
    add_text(maker, "jdk.types.ThreadState", MADE_SLEEPING, "STATE_SLEEPING");
    return maker;
}

void made_class(JfrMaker *maker, uint64_t key, const char *name)
{
    uint64_t symbol = add_text(maker, "jdk.types.Symbol", maker->next_key++, name);
    GString *body = begin_constant(maker, "java.lang.Class", key);
    append_jfr_varint(body, symbol);
    end_constant(maker, body);
}

static uint64_t add_method(JfrMaker *maker, char *name)
{
    uint64_t key = maker->next_key++;
    char *dot = strrchr(name, '.');
    *dot = '\0';
    made_class(maker, key, name);
    uint64_t symbol = add_text(maker, "jdk.types.Symbol", maker->next_key++, dot + 1);
    GString *body = begin_constant(maker, "jdk.types.Method", key);
    append_jfr_varint(body, key);
    append_jfr_varint(body, symbol);
    end_constant(maker, body);
    return key;
}

void made_stack(JfrMaker *maker, uint64_t key, const char *frames)
{
    g_auto(GStrv) names = g_strsplit(frames, ";", -1);
    g_autoptr(GString) value = g_string_new(NULL);
    g_string_append_c(value, false);
    append_jfr_varint(value, g_strv_length(names));
    for (size_t i = g_strv_length(names); i--;) {
        append_jfr_varint(value, add_method(maker, names[i]));
        if (maker->style.odd_layout)
            g_string_append_c(value, false);
        append_jfr_varint(value, 10 + i); /* the line */
        append_jfr_varint(value, i);      /* the bytecode index */
        append_jfr_varint(value, 1);      /* compiled */
    }
    GString *body = begin_constant(maker, "jdk.types.StackTrace", key);
    end_constant(maker, g_string_append_len(body, value->str, (gssize)value->len));
}

void made_java_thread(JfrMaker *maker, uint64_t key, const char *name, uint64_t java_id)
{
    GString *body = begin_constant(maker, "java.lang.Thread", key);
    append_string(body, "system name");
    append_jfr_varint(body, 4000);
    append_string(body, name);
    append_jfr_varint(body, java_id);
    end_constant(maker, body);
}

void made_thread(JfrMaker *maker, uint64_t key, const char *name)
{
    made_java_thread(maker, key, name, 7);
}

void made_event(JfrMaker *maker, const char *type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *given = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) values = g_strsplit(given, " ", -1);
    GString *body = g_string_new(NULL);
    append_jfr_varint(body, type_id(maker, type));
    for (char **field = (char **)maker->types->pdata[type_index(maker, type)] + 1; *field;
         field++) {
        g_auto(GStrv) parts = g_strsplit(*field, ":", 2);
        const char *value = g_environ_getenv(values, parts[0]);
        if (strcmp(parts[1], STRING) == 0)
            append_string(body, value ? value : "");
        else if (value && g_ascii_isalpha(*value))
            append_jfr_varint(body, type_id(maker, value));
        else
            append_jfr_varint(body, (value ? g_ascii_strtoull(value, NULL, 0) : 0) +
                                        (strcmp(parts[0], "startTime") == 0 ? START_TICKS : 0));
    }
    add_record(maker, body);
}

/* `words` is the element's name, then keys and values, ended by NULL. */
static void append_element(GString *tree, GPtrArray *strings, size_t children,
                           const char *const *words)
{
    for (size_t i = 0; words[i]; i++) {
        guint index = strings->len;
        if (!g_ptr_array_find_with_equal_func(strings, words[i], g_str_equal, &index)) {
            index = strings->len;
            g_ptr_array_add(strings, g_strdup(words[i]));
        }
        append_jfr_varint(tree, index);
        if (i == 0)
            append_jfr_varint(tree, g_strv_length((char **)words) / 2);
    }
    append_jfr_varint(tree, children);
}

static void append_class(const JfrMaker *maker, GString *tree, GPtrArray *strings, char **type)
{
    g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, type_id(maker, *type));
    append_element(tree, strings, g_strv_length(type) - 1,
                   (const char *[]){"class", "id", id, "name", *type,
                                    is_event(*type) ? "superType" : NULL, "jdk.jfr.Event", NULL});
    for (char **field = type + 1; *field; field++) {
        g_auto(GStrv) parts = g_strsplit(*field, ":", 2);
        const char *mark = *parts[1] == '*'   ? "constantPool"
                           : *parts[1] == '[' ? "dimension"
                                              : NULL;
        g_autofree char *class_id =
            g_strdup_printf("%" G_GUINT64_FORMAT, type_id(maker, parts[1] + (mark != NULL)));
        append_element(tree, strings, 0,
                       (const char *[]){"field", "name", parts[0], "class", class_id, mark,
                                        *parts[1] == '*' ? "true" : "1", NULL});
    }
}

static size_t add_metadata(JfrMaker *maker)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) tree = g_string_new(NULL);
    append_element(tree, strings, 1, (const char *[]){"root", NULL});
    append_element(tree, strings, maker->types->len, (const char *[]){"metadata", NULL});
    for (size_t i = 0; i < maker->types->len; i++)
        append_class(maker, tree, strings, maker->types->pdata[i]);

    GString *body = g_string_new_len("\0\0\0\1", 4); /* type, start, duration, id */
    append_jfr_varint(body, strings->len);
    for (size_t i = 0; i < strings->len; i++)
        append_string(body, strings->pdata[i]);
    return add_record(maker, g_string_append_len(body, tree->str, (gssize)tree->len));
}

void jfr_maker_finish(JfrMaker *maker, GString *file)
{
    size_t metadata = add_metadata(maker);
    const uint64_t fields[] = {HEADER_SIZE + maker->records->len,
                               maker->last_checkpoint,
                               metadata,
                               (uint64_t)(MADE_START_MS + maker->style.start_ms) * 1000000,
                               1000000000,
                               START_TICKS,
                               (uint64_t)maker->style.ticks_per_second};
    g_string_append_len(file, "FLR\0\0\2\0\1", 8);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        append_big_endian(file, fields[i], 8);
    append_big_endian(file, (uint64_t)maker->style.state << 24 | 1, 4);
    g_string_append_len(file, maker->records->str, (gssize)maker->records->len);
    g_string_free(maker->records, TRUE);
    g_ptr_array_unref(maker->types);
    g_free(maker);
}

const char *scratch_bytes(const char *name, const GString *bytes)
{
    const char *path = scratch_file(name, "");
    cr_assert(file_write(path, bytes->str, (gssize)bytes->len, NULL));
    return path;
}
