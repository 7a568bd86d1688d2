#include "profile/jfr_resolver.h"

#include <inttypes.h>

#include "formats/jfr_codec.h"

typedef enum {
    CACHE_THREADS,
    CACHE_STATES,
    /* These last as long as a session of async-profiler. */
    CACHE_STACKS,
    CACHE_OBJECT_CLASSES,
    CACHE_METHODS,
    CACHE_COUNT,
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

/* A method's frames without locations, by FrameType, each + 1; 0 until it is needed. */
typedef struct {
    uint32_t frames[FRAME_TYPE_COUNT];
} Method;

struct Resolver {
    Collector *collector;
    Profile *profile;
    const JfrFile *file;
    const JfrChunk *chunk;
    const JfrType *stack_type;
    const JfrType *method_type;
    const JfrType *class_type;
    const JfrType *thread_type;
    const JfrType *state_type;
    bool native_means_c;
    bool usual_frames;
    bool lacked_key; /* which a later chunk may have, so what was made of it must not be kept */
    bool too_deep;
    KeyMap caches[CACHE_COUNT];
    int64_t session_end_ns;
    /* async-profiler counts its methods from 1, so a small key is an index. */
    GArray *methods_by_key;
    uint64_t small_key_limit;
    GArray *methods; /* the others */
    GArray *frames;
    GString *text;
    GString *method_name;

    Resolver *earlier; /* for the chunk before, once a key has had to be looked up there */
    JfrChunk *earlier_chunk;
    enum {
        EARLIER_UNREAD,
        EARLIER_READY,
        EARLIER_NONE
    } earlier_state;
};

Resolver *resolver_new(Collector *collector, const JfrFile *file)
{
    Resolver *resolver = g_new0(Resolver, 1);
    resolver->collector = collector;
    resolver->file = file;
    resolver->profile = collector->profile;
    resolver->frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    resolver->methods = g_array_new(FALSE, TRUE, sizeof(Method));
    resolver->methods_by_key = g_array_new(FALSE, TRUE, sizeof(Method));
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
    g_array_unref(resolver->methods);
    g_array_unref(resolver->methods_by_key);
    g_array_unref(resolver->frames);
    g_string_free(resolver->text, TRUE);
    g_string_free(resolver->method_name, TRUE);
    resolver_free(resolver->earlier);
    jfr_chunk_free(resolver->earlier_chunk);
    g_free(resolver);
}

/* Every known producer lays a frame out in this way. */
static bool has_usual_layout(const JfrField *frames)
{
    static const char *const names[] = {"method", "lineNumber", "bytecodeIndex", "type"};
    if (!frames || frames->pooled || frames->type->varint_count != G_N_ELEMENTS(names))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strcmp(frames->type->fields[i].name, names[i]) != 0)
            return false;
    return true;
}

/* async-profiler keeps the keys of stacks, methods and classes from one chunk to the next, which
 * begins at the very nanosecond at which the last ended. Datadog's fork does not keep them. */
static void forget_keys(Resolver *resolver, const JfrChunk *chunk, bool new_session)
{
    const JfrHeader *header = chunk->header;
    bool keeps_keys = chunk->metadata->from_async_profiler &&
                      !jfr_metadata_find(chunk->metadata, "datadog.ExecutionSample");
    bool goes_on = keeps_keys && !new_session && header->start_ns == resolver->session_end_ns;
    resolver->session_end_ns =
        goes_on || (keeps_keys && new_session) ? header->start_ns + header->duration_ns : -1;
    goes_on &= !resolver->lacked_key;
    resolver->lacked_key = false;
    for (Cache cache = 0; cache < (goes_on ? CACHE_STACKS : CACHE_COUNT); cache++)
        key_map_reset(&resolver->caches[cache]);
    if (!goes_on) {
        g_array_set_size(resolver->methods, 0);
        g_array_set_size(resolver->methods_by_key, 0);
    }
    /* The limit keeps that table in proportion to the file, whatever its keys. */
    resolver->small_key_limit = keeps_keys ? MIN(header->size / 8, 1 << 20) : 0;
}

void resolver_enter(Resolver *resolver, const JfrChunk *chunk, bool new_session)
{
    const JfrMetadata *metadata = chunk->metadata;
    resolver->chunk = chunk;
    resolver->earlier_state = EARLIER_UNREAD;
    resolver->stack_type = jfr_metadata_find(metadata, "jdk.types.StackTrace");
    resolver->method_type = jfr_metadata_find(metadata, "jdk.types.Method");
    resolver->class_type = jfr_metadata_find(metadata, "java.lang.Class");
    resolver->thread_type = jfr_metadata_find(metadata, "java.lang.Thread");
    resolver->state_type = jfr_metadata_find(metadata, "jdk.types.ThreadState");
    /* To the JDK, which knows no kernel frames, a native frame is a Java method declared native. */
    const JfrType *frame_types = jfr_metadata_find(metadata, "jdk.types.FrameType");
    resolver->native_means_c = jfr_chunk_constant(chunk, frame_types, FRAME_KERNEL).at != NULL;
    resolver->usual_frames = has_usual_layout(jfr_type_field(resolver->stack_type, "frames"));
    forget_keys(resolver, chunk, new_session);
}

static bool read_earlier_chunk(Resolver *resolver)
{
    const JfrHeader *header = resolver->chunk->header;
    size_t index = (size_t)(header - (const JfrHeader *)resolver->file->headers->data);
    if (!index || resolver->chunk->metadata->from_async_profiler ||
        header[-1].start_ns + header[-1].duration_ns != header->start_ns)
        return false;
    if (!resolver->earlier) {
        resolver->earlier = resolver_new(resolver->collector, resolver->file);
        resolver->earlier_chunk = jfr_chunk_new();
    }
    jfr_chunk_release(resolver->earlier_chunk);
    if (!jfr_chunk_load(resolver->earlier_chunk, resolver->file, index - 1, NULL))
        return false;
    resolver_enter(resolver->earlier, resolver->earlier_chunk, true);
    resolver->earlier->earlier_state = EARLIER_NONE;
    return true;
}

/* An event that was under way when HotSpot began a new chunk can refer to the pools of the last.
 * That is the only other chunk in which its keys mean the same. */
static Resolver *owner_of(Resolver *resolver, const JfrType *type, uint64_t key)
{
    if (!key || jfr_chunk_constant(resolver->chunk, type, key).at)
        return resolver;
    resolver->lacked_key |= type != resolver->thread_type;
    if (resolver->earlier_state == EARLIER_UNREAD)
        resolver->earlier_state = read_earlier_chunk(resolver) ? EARLIER_READY : EARLIER_NONE;
    return resolver->earlier_state == EARLIER_READY ? resolver->earlier : resolver;
}

/* `make` gives the value of a key that has not been seen in this chunk. */
static inline uint64_t cached(Resolver *resolver, Cache cache, uint64_t key,
                              uint64_t (*make)(Resolver *, uint64_t))
{
    uint64_t value = key_map_get(&resolver->caches[cache], key);
    if (G_UNLIKELY(!value)) {
        value = make(resolver, key) | CACHED;
        key_map_set(&resolver->caches[cache], key, value);
    }
    return value;
}

static uint32_t text_as_name(Resolver *resolver)
{
    return profile_add_name(resolver->profile, resolver->text->str, resolver->text->len);
}

static uint64_t make_method(Resolver *resolver, G_GNUC_UNUSED uint64_t key)
{
    return g_array_set_size(resolver->methods, resolver->methods->len + 1)->len - 1;
}

static Frame name_frame(Resolver *resolver, uint64_t key, FrameType type)
{
    JfrValue method = jfr_chunk_constant(resolver->chunk, resolver->method_type, key);
    GString *class_name = g_string_truncate(resolver->text, 0);
    /* async-profiler keeps the library of a C function where a class would be. */
    if (frame_type_is_java(type) || (type == FRAME_NATIVE && !resolver->native_means_c)) {
        jfr_append_text(jfr_get(jfr_get(method, "type"), "name"), class_name);
        java_class_restyle(class_name, resolver->collector->query->style);
    }
    jfr_text(jfr_get(method, "name"), resolver->method_name);
    resolver->lacked_key |= !method.at;
    const char *name = method.at ? resolver->method_name->str : "unknown";
    return java_frame(resolver->profile, class_name, name, type);
}

/* A Java method has one name however it was compiled. */
static uint32_t make_frame(Resolver *resolver, const Method *method, uint64_t key, FrameType type)
{
    for (FrameType other = 0; frame_type_is_java(type) && other < FRAME_TYPE_COUNT; other++) {
        if (method->frames[other] && frame_type_is_java(other)) {
            Frame frame = *profile_frame(resolver->profile, method->frames[other] - 1);
            frame.type = type;
            return profile_add_frame(resolver->profile, frame);
        }
    }
    return profile_add_frame(resolver->profile, name_frame(resolver, key, type));
}

static Method *find_method(Resolver *resolver, uint64_t key)
{
    if (key >= MAX(resolver->small_key_limit, resolver->methods_by_key->len)) {
        uint32_t index = (uint32_t)cached(resolver, CACHE_METHODS, key, make_method);
        return &g_array_index(resolver->methods, Method, index);
    }
    if (key >= resolver->methods_by_key->len)
        g_array_set_size(resolver->methods_by_key, (guint)key + 1);
    return &g_array_index(resolver->methods_by_key, Method, key);
}

static uint32_t find_frame(Resolver *resolver, uint64_t key, uint64_t raw_type)
{
    FrameType type = raw_type < FRAME_TYPE_COUNT ? (FrameType)raw_type : FRAME_JIT;
    Method *method = find_method(resolver, key);
    if (!method->frames[type])
        method->frames[type] = make_frame(resolver, method, key, type) + 1;
    return method->frames[type] - 1;
}

static uint32_t resolve_frame(Resolver *resolver, RawFrame raw)
{
    uint32_t plain = find_frame(resolver, raw.method, raw.type);
    if (!resolver->collector->query->locations)
        return plain;
    Frame frame = *profile_frame(resolver->profile, plain);
    frame.line = (int32_t)raw.line;
    frame.bci = (int32_t)raw.bci;
    return profile_add_frame(resolver->profile, frame);
}

static RawFrame next_usual_frame(Cursor *cursor)
{
    RawFrame frame;
    frame.method = jfr_varint(cursor);
    frame.line = jfr_varint(cursor);
    frame.bci = jfr_varint(cursor);
    frame.type = jfr_small_varint(cursor);
    return frame;
}

/* Fills `frames` from its end, for as long as the frames are short, and returns how many are left.
 * It finds the ends of a frame's four varints at once, and does not decode line and index. */
static size_t resolve_short_frames(Resolver *resolver, Cursor *cursor, uint32_t *frames,
                                   size_t left)
{
    const uint8_t *at = cursor->at;
    for (; left && cursor->end - at >= 16; left--) {
        uint32_t ends = (uint32_t)jfr_varint_ends(jfr_continuations(at)) & 0xffff;
        uint32_t from_third = ends & (ends - 1);
        from_third &= from_third - 1;
        if (G_UNLIKELY(!(from_third & (from_third - 1))))
            break;
        const uint8_t *type = at + __builtin_ctz(from_third) + 1;
        if (G_UNLIKELY(*type >= FRAME_TYPE_COUNT))
            break;
        uint64_t key = jfr_varint_unchecked(&at);
        const GArray *known = resolver->methods_by_key;
        uint32_t frame = key < known->len ? g_array_index(known, Method, key).frames[*type] : 0;
        frames[left - 1] = G_LIKELY(frame) ? frame - 1 : find_frame(resolver, key, *type);
        at = type + 1;
    }
    cursor->at = at;
    return left;
}

static RawFrame next_frame_by_name(JfrMembers *frames)
{
    JfrValue frame = {0};
    jfr_members_next(frames, &frame);
    return (RawFrame){
        jfr_get(frame, "method").key, (uint64_t)jfr_integer(jfr_get(frame, "lineNumber")),
        (uint64_t)jfr_integer(jfr_get(frame, "bytecodeIndex")), jfr_get(frame, "type").key};
}

static uint64_t make_stack(Resolver *resolver, uint64_t key)
{
    resolver = owner_of(resolver, resolver->stack_type, key);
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
    if (resolver->usual_frames) {
        Cursor cursor = members.cursor;
        size_t left = resolver->collector->query->locations
                          ? depth
                          : resolve_short_frames(resolver, &cursor, frames, depth);
        for (size_t i = left; i--;)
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

static uint64_t make_thread(Resolver *resolver, uint64_t key)
{
    resolver = owner_of(resolver, resolver->thread_type, key);
    JfrValue entry = jfr_chunk_constant(resolver->chunk, resolver->thread_type, key);
    if (!jfr_text(jfr_get(entry, "javaName"), resolver->text) &&
        !jfr_text(jfr_get(entry, "osName"), resolver->text))
        g_string_printf(resolver->text, "[tid=%" PRIu64 "]", key);
    Thread thread = {(int64_t)key, jfr_integer(jfr_get(entry, "osThreadId")),
                     jfr_integer(jfr_get(entry, "javaThreadId")), text_as_name(resolver),
                     resolver->collector->input_index};
    return profile_add_thread(resolver->profile, thread);
}

void resolver_prefetch(const Resolver *resolver, uint64_t soon, uint64_t later)
{
    if (!resolver->stack_type)
        return;
    key_map_prefetch(&resolver->caches[CACHE_STACKS], later);
    key_map_prefetch(&g_array_index(resolver->chunk->pools, KeyMap, resolver->stack_type->index),
                     later);
    const uint8_t *stack = jfr_chunk_constant(resolver->chunk, resolver->stack_type, soon).at;
    for (size_t line = 0; stack && line < 4; line++)
        __builtin_prefetch(stack + 64 * line);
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

static uint64_t make_class(Resolver *resolver, uint64_t key)
{
    resolver = owner_of(resolver, resolver->class_type, key);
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

static uint64_t make_state(Resolver *resolver, uint64_t key)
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
    return resolver->too_deep || (resolver->earlier && resolver->earlier->too_deep);
}
