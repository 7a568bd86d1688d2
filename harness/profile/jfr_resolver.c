#include "profile/jfr_resolver.h"

#include <inttypes.h>

#include "formats/jfr_codec.h"

typedef enum {
    CACHE_STACKS,
    CACHE_THREADS,
    CACHE_OBJECT_CLASSES,
    CACHE_STATES,
    CACHE_FRAMES, /* by method key; one for each FrameType */
    CACHE_COUNT = CACHE_FRAMES + FRAME_TYPE_COUNT,
} Cache;

/* A cached value is a number with this bit, which keeps it from being 0, and row flags above. */
#define CACHED (UINT64_C(1) << 32)
#define FLAGS_SHIFT 33

typedef struct {
    uint64_t method;
    uint64_t line;
    uint64_t bci;
    uint64_t type;
} RawFrame;

struct Resolver {
    Collector *collector;
    Profile *profile;
    const JfrChunk *chunk;
    const JfrType *stack_type;
    const JfrType *method_type;
    const JfrType *class_type;
    const JfrType *thread_type;
    const JfrType *state_type;
    bool native_means_c;
    bool too_deep;
    KeyMap caches[CACHE_COUNT];
    GArray *frames;
    GString *text;
    GString *method_name;
};

Resolver *resolver_new(Collector *collector)
{
    Resolver *resolver = g_new0(Resolver, 1);
    resolver->collector = collector;
    resolver->profile = collector->profile;
    resolver->frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    resolver->text = g_string_new(NULL);
    resolver->method_name = g_string_new(NULL);
    return resolver;
}

void resolver_free(Resolver *resolver)
{
    if (!resolver)
        return;
    for (Cache cache = 0; cache < CACHE_COUNT; cache++)
        key_map_clear(&resolver->caches[cache]);
    g_array_unref(resolver->frames);
    g_string_free(resolver->text, TRUE);
    g_string_free(resolver->method_name, TRUE);
    g_free(resolver);
}

void resolver_enter(Resolver *resolver, const JfrChunk *chunk)
{
    const JfrMetadata *metadata = chunk->metadata;
    resolver->chunk = chunk;
    resolver->stack_type = jfr_metadata_find(metadata, "jdk.types.StackTrace");
    resolver->method_type = jfr_metadata_find(metadata, "jdk.types.Method");
    resolver->class_type = jfr_metadata_find(metadata, "java.lang.Class");
    resolver->thread_type = jfr_metadata_find(metadata, "java.lang.Thread");
    resolver->state_type = jfr_metadata_find(metadata, "jdk.types.ThreadState");
    /* To the JDK, which knows no kernel frames, a native frame is a Java method declared native. */
    const JfrType *frame_types = jfr_metadata_find(metadata, "jdk.types.FrameType");
    resolver->native_means_c = jfr_chunk_constant(chunk, frame_types, FRAME_KERNEL).at != NULL;
    for (Cache cache = 0; cache < CACHE_COUNT; cache++)
        key_map_reset(&resolver->caches[cache]);
}

/* `make` gives the value of a key that has not been seen in this chunk. */
static inline uint64_t cached(Resolver *resolver, Cache cache, uint64_t key,
                              uint64_t (*make)(Resolver *, Cache, uint64_t))
{
    uint64_t value = key_map_get(&resolver->caches[cache], key);
    if (G_UNLIKELY(!value)) {
        value = make(resolver, cache, key) | CACHED;
        key_map_set(&resolver->caches[cache], key, value);
    }
    return value;
}

static uint32_t text_as_name(Resolver *resolver)
{
    return profile_add_name(resolver->profile, resolver->text->str, resolver->text->len);
}

static uint64_t make_frame(Resolver *resolver, Cache cache, uint64_t key)
{
    FrameType type = cache - CACHE_FRAMES;
    JfrValue method = jfr_chunk_constant(resolver->chunk, resolver->method_type, key);
    GString *class_name = g_string_truncate(resolver->text, 0);
    /* async-profiler keeps the library of a C function where a class would be. */
    if (frame_type_is_java(type) || (type == FRAME_NATIVE && !resolver->native_means_c)) {
        jfr_append_text(jfr_get(jfr_get(method, "type"), "name"), class_name);
        java_class_restyle(class_name, resolver->collector->query->style);
    }
    jfr_text(jfr_get(method, "name"), resolver->method_name);
    const char *name = method.at ? resolver->method_name->str : "unknown";
    return profile_add_frame(resolver->profile,
                             java_frame(resolver->profile, class_name, name, type));
}

static inline uint32_t resolve_frame(Resolver *resolver, RawFrame raw)
{
    FrameType type = raw.type < FRAME_TYPE_COUNT ? (FrameType)raw.type : FRAME_JIT;
    uint32_t plain = (uint32_t)cached(resolver, CACHE_FRAMES + type, raw.method, make_frame);
    if (!resolver->collector->query->locations)
        return plain;
    Frame frame = *profile_frame(resolver->profile, plain);
    frame.line = (int32_t)raw.line;
    frame.bci = (int32_t)raw.bci;
    return profile_add_frame(resolver->profile, frame);
}

/* Every known producer lays a frame out in this way. */
static bool has_usual_layout(const JfrType *frame)
{
    static const char *const names[] = {"method", "lineNumber", "bytecodeIndex", "type"};
    if (frame->varint_count != G_N_ELEMENTS(names))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strcmp(frame->fields[i].name, names[i]) != 0)
            return false;
    return true;
}

static inline RawFrame next_usual_frame(Cursor *cursor)
{
    RawFrame frame;
    frame.method = jfr_varint(cursor);
    frame.line = jfr_varint(cursor);
    frame.bci = jfr_varint(cursor);
    frame.type = jfr_small_varint(cursor);
    return frame;
}

static RawFrame next_frame_by_name(JfrMembers *frames)
{
    JfrValue frame = {0};
    jfr_members_next(frames, &frame);
    return (RawFrame){
        jfr_get(frame, "method").key, (uint64_t)jfr_integer(jfr_get(frame, "lineNumber")),
        (uint64_t)jfr_integer(jfr_get(frame, "bytecodeIndex")), jfr_get(frame, "type").key};
}

static uint64_t make_stack(Resolver *resolver, G_GNUC_UNUSED Cache cache, uint64_t key)
{
    JfrValue stack = jfr_chunk_constant(resolver->chunk, resolver->stack_type, key);
    JfrValue array = jfr_get(stack, "frames");
    if (!array.at || !array.is_array)
        return NOT_INTERNED;
    JfrMembers members = jfr_members(array);
    size_t depth = members.count;
    if (depth > MAX_STACK_DEPTH) {
        resolver->too_deep = true;
        return NOT_INTERNED;
    }
    uint32_t *frames = (uint32_t *)g_array_set_size(resolver->frames, (guint)depth)->data;
    if (!array.field->pooled && has_usual_layout(array.type)) {
        Cursor cursor = members.cursor;
        for (size_t i = depth; i--;)
            frames[i] = resolve_frame(resolver, next_usual_frame(&cursor));
    } else {
        for (size_t i = depth; i--;)
            frames[i] = resolve_frame(resolver, next_frame_by_name(&members));
    }
    /* async-profiler leaves the flag alone and adds a frame. */
    const Profile *profile = resolver->profile;
    const char *root = depth ? profile_name(profile, profile_frame(profile, *frames)->name) : "";
    bool truncated = jfr_integer(jfr_get(stack, "truncated")) || strcmp(root, "truncated") == 0;
    return profile_add_stack(resolver->profile, frames, depth) |
           (uint64_t)(truncated ? ROW_TRUNCATED : 0) << FLAGS_SHIFT;
}

static uint64_t make_thread(Resolver *resolver, G_GNUC_UNUSED Cache cache, uint64_t key)
{
    JfrValue entry = jfr_chunk_constant(resolver->chunk, resolver->thread_type, key);
    if (!jfr_text(jfr_get(entry, "javaName"), resolver->text) &&
        !jfr_text(jfr_get(entry, "osName"), resolver->text))
        g_string_printf(resolver->text, "[tid=%" PRIu64 "]", key);
    Thread thread = {(int64_t)key, jfr_integer(jfr_get(entry, "osThreadId")),
                     jfr_integer(jfr_get(entry, "javaThreadId")), text_as_name(resolver),
                     resolver->collector->input_index};
    return profile_add_thread(resolver->profile, thread);
}

bool resolver_locate(Resolver *resolver, uint64_t stack_key, uint64_t thread_key, Row *row)
{
    uint64_t stack = cached(resolver, CACHE_STACKS, stack_key, make_stack);
    row->stack = (uint32_t)stack;
    row->flags |= (uint32_t)(stack >> FLAGS_SHIFT);
    if (resolver->collector->query->threads)
        row->thread = (uint32_t)cached(resolver, CACHE_THREADS, thread_key, make_thread);
    return row->stack != NOT_INTERNED;
}

static uint64_t make_class(Resolver *resolver, G_GNUC_UNUSED Cache cache, uint64_t key)
{
    JfrValue entry = jfr_chunk_constant(resolver->chunk, resolver->class_type, key);
    if (jfr_text(jfr_get(entry, "name"), resolver->text))
        java_object_class_restyle(resolver->text, resolver->collector->query->style);
    else
        g_string_assign(resolver->text, "null");
    return text_as_name(resolver);
}

uint32_t resolver_class(Resolver *resolver, uint64_t key)
{
    return key ? (uint32_t)cached(resolver, CACHE_OBJECT_CLASSES, key, make_class) : NO_NAME;
}

static uint64_t make_state(Resolver *resolver, G_GNUC_UNUSED Cache cache, uint64_t key)
{
    jfr_text(jfr_chunk_constant(resolver->chunk, resolver->state_type, key), resolver->text);
    return text_as_name(resolver);
}

uint32_t resolver_state(Resolver *resolver, uint64_t key)
{
    return (uint32_t)cached(resolver, CACHE_STATES, key, make_state);
}

bool resolver_met_too_deep_a_stack(const Resolver *resolver)
{
    return resolver->too_deep;
}
