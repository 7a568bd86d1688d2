#include "profile/jfr_scan.h"

#include "base/hash.h"
#include "base/saturate.h"
#include "formats/jfr_codec.h"
#include "profile/jfr_spans.h"

enum {
    DIRECT_TYPE_IDS = 512,
    FIRST_SLOT_COUNT = 1024,
    WANTED = 0x80, /* beside a Source, in a route */
    /* A short record, and the words that are loaded from near its end. */
    SHORT_RECORD_REACH = 128 + 32,
    PREFETCH_DISTANCE = 1024,
};

/* For the first N bytes of two words. */
#define BYTES(n) (UINT64_MAX >> (64 - 8 * (n)))
static const uint64_t byte_masks[][2] = {
    {0},
    {BYTES(1)},
    {BYTES(2)},
    {BYTES(3)},
    {BYTES(4)},
    {BYTES(5)},
    {BYTES(6)},
    {BYTES(7)},
    {BYTES(8)},
    {BYTES(8), BYTES(1)},
    {BYTES(8), BYTES(2)},
    {BYTES(8), BYTES(3)},
    {BYTES(8), BYTES(4)},
    {BYTES(8), BYTES(5)},
    {BYTES(8), BYTES(6)},
};

typedef struct {
    Scan *scan;
    JfrChunk *chunk;
    const ScanRules *rules;
    Plan plans[SOURCE_COUNT];
    uint8_t source_routes[SOURCE_COUNT];
    uint8_t routes[DIRECT_TYPE_IDS]; /* the same by type id */
    unsigned sources_seen;
    int64_t from_ticks;
    int64_t to_ticks;
    int64_t ready_ticks;
    bool has_bounds;
    bool time_shapes_groups; /* beyond keeping an event or not */
} Pass;

Scan *scan_new(void)
{
    Scan *scan = g_new0(Scan, 1);
    scan->batches = g_array_new(FALSE, FALSE, sizeof(HeldEvent));
    scan->addresses = g_array_new(FALSE, FALSE, sizeof(HeldEvent));
    scan->settings = g_array_new(FALSE, FALSE, sizeof(JfrValue));
    return scan;
}

void scan_free(Scan *scan)
{
    if (!scan)
        return;
    g_free(scan->groups);
    g_free(scan->slots);
    g_array_unref(scan->batches);
    g_array_unref(scan->addresses);
    g_array_unref(scan->settings);
    for (Source source = 0; source < SOURCE_COUNT; source++)
        key_map_clear(&scan->groups_by_bytes[source]);
    key_map_clear(&scan->address_indices);
    g_free(scan);
}

static inline uint32_t *slot_of(const Scan *scan, const Group *key)
{
    uint64_t rest =
        key->thread + (key->detail << 40) + ((uint64_t)key->source << 32) + (uint64_t)key->time_ns;
    size_t mask = scan->slot_count - 1;
    for (size_t at = hash_pair(key->stack, rest) & mask;; at = (at + 1) & mask) {
        if (!scan->slots[at])
            return &scan->slots[at];
        const Group *group = &scan->groups[scan->slots[at] - 1];
        if (group->stack == key->stack && group->thread == key->thread &&
            group->detail == key->detail && group->source == key->source &&
            group->phases == key->phases && group->time_ns == key->time_ns)
            return &scan->slots[at];
    }
}

static void resize_groups(Scan *scan, size_t slot_count)
{
    g_free(scan->slots);
    scan->slots = g_new0(uint32_t, slot_count);
    scan->slot_count = slot_count;
    scan->groups = g_renew(Group, scan->groups, slot_count / 2);
    for (size_t i = 0; i < scan->group_count; i++)
        *slot_of(scan, &scan->groups[i]) = (uint32_t)i + 1;
}

/* Returns the group's index + 1. */
static uint32_t add_to_group(Scan *scan, const Group *event)
{
    uint32_t *slot = slot_of(scan, event);
    if (*slot) {
        scan->groups[*slot - 1].samples += event->samples;
        scan->groups[*slot - 1].value += event->value;
        return *slot;
    }
    scan->groups[scan->group_count++] = *event;
    *slot = (uint32_t)scan->group_count;
    if (scan->group_count == scan->slot_count / 2)
        resize_groups(scan, scan->slot_count * 2);
    return (uint32_t)scan->group_count;
}

/* Bounds become ticks of this chunk's clock, rounded as jfrconv rounds them. */
static int64_t ticks_at(const JfrHeader *header, int64_t time_ns)
{
    if (time_ns == INT64_MIN || time_ns == INT64_MAX)
        return time_ns;
    double elapsed = (double)saturating_add(time_ns, -header->start_ns);
    return saturating_add(saturate_to_int64(elapsed * ((double)header->ticks_per_second / 1e9)),
                          header->start_ticks);
}

static bool is_wanted(const Query *query, Source source)
{
    const SourceInfo *info = &source_infos[source];
    bool by_state = query->states && info->view == VIEW_WALL;
    return query->views & (VIEW_BIT(info->view) | info->also | (by_state ? BY_STATE : 0));
}

static void prepare(Pass *pass)
{
    const ScanRules *rules = pass->rules;
    const Query *query = rules->query;
    const JfrHeader *header = pass->chunk->header;
    pass->from_ticks = ticks_at(header, rules->window.from_ns);
    pass->to_ticks = ticks_at(header, rules->window.to_ns);
    pass->ready_ticks = rules->ready_ns ? ticks_at(header, rules->ready_ns) : INT64_MIN;
    pass->has_bounds = pass->from_ticks != INT64_MIN || pass->to_ticks != INT64_MAX;
    pass->time_shapes_groups = rules->ready_ns || rules->split_batches || rules->spans ||
                               query->time_step_ns || query->views & VIEW_BIT(VIEW_LEAK);
    for (Source source = SOURCE_EXECUTION; source <= SOURCE_SETTING; source++) {
        const JfrType *type = jfr_metadata_find(pass->chunk->metadata, source_infos[source].event);
        if (!type)
            continue;
        Plan *plan = &pass->plans[source];
        *plan = plan_source(source, type, pass->has_bounds || pass->time_shapes_groups,
                            query->threads || rules->spans);
        if (pass->time_shapes_groups || source == SOURCE_SETTING)
            plan->key_count = 0;
        pass->source_routes[source] = source | (is_wanted(query, source) ? WANTED : 0);
        if (type->id < DIRECT_TYPE_IDS)
            pass->routes[type->id] = pass->source_routes[source];
    }
    pass->routes[JFR_METADATA_RECORD] = SOURCE_NONE;
    pass->routes[JFR_CHECKPOINT_RECORD] = SOURCE_CHECKPOINT | WANTED;
}

static uint8_t route_of(const Pass *pass, uint64_t id)
{
    if (id < DIRECT_TYPE_IDS)
        return pass->routes[id];
    for (Source source = SOURCE_EXECUTION; source <= SOURCE_SETTING; source++)
        if (pass->plans[source].type && pass->plans[source].type->id == id)
            return pass->source_routes[source];
    return SOURCE_NONE;
}

/* Replaying an address's events in order of time would leave only the last, so none is sorted. */
static void hold_if_latest(Scan *scan, const HeldEvent *event)
{
    scan->first_malloc_ticks = MIN(scan->first_malloc_ticks, event->ticks);
    scan->last_malloc_ticks = MAX(scan->last_malloc_ticks, event->ticks);
    uint64_t found = key_map_get(&scan->address_indices, event->extra);
    if (!found) {
        g_array_append_vals(scan->addresses, event, 1);
        key_map_set(&scan->address_indices, event->extra, scan->addresses->len);
    } else if (event->ticks >= g_array_index(scan->addresses, HeldEvent, found - 1).ticks) {
        g_array_index(scan->addresses, HeldEvent, found - 1) = *event;
    }
}

static void place_in_time(Pass *pass, HeldEvent event)
{
    const ScanRules *rules = pass->rules;
    const Query *query = rules->query;
    Group *group = &event.group;
    bool is_batch = rules->split_batches && group->samples > 1;
    bool inside = event.ticks >= pass->from_ticks && event.ticks <= pass->to_ticks;
    bool starting = event.ticks < pass->ready_ticks && source_infos[group->source].also & ANY_CPU;
    group->phases = (inside || is_batch ? PHASE_WINDOW : 0) | (starting ? PHASE_STARTUP : 0);
    if (!group->phases)
        return;
    if (rules->spans || query->time_step_ns) {
        int64_t time_ns = jfr_ticks_to_time(pass->chunk->header, event.ticks);
        if (rules->spans && !jfr_spans_contain(rules->spans, group->thread, time_ns))
            return;
        group->time_ns = query->time_step_ns ? time_ns - time_ns % query->time_step_ns : 0;
        group->thread = query->threads ? group->thread : 0;
    }
    if (query->views & VIEW_BIT(VIEW_LEAK) &&
        (group->source == SOURCE_MALLOC || group->source == SOURCE_FREE)) {
        hold_if_latest(pass->scan, &event);
        if (group->source == SOURCE_FREE || !(query->views & VIEW_BIT(VIEW_NATIVEMEM)))
            return;
    }
    if (is_batch)
        g_array_append_val(pass->scan->batches, event);
    else
        add_to_group(pass->scan, group);
}

/* Takes a wanted record the general way. Returns the index + 1 of the group that any event with the
 * same keys would join, or 0. */
static uint32_t take_record(Pass *pass, Source source, const uint8_t *at, const uint8_t *end)
{
    Cursor payload = {at, end};
    uint64_t values[SLOT_COUNT] = {0};
    if (source == SOURCE_CHECKPOINT) {
        g_array_append_val(pass->chunk->checkpoints, payload);
    } else if (source == SOURCE_SETTING) {
        JfrValue setting = {pass->chunk, pass->plans[source].type, NULL, at, end};
        g_array_append_val(pass->scan->settings, setting);
    } else if (plan_decode(&pass->plans[source], payload, pass->chunk->end, values)) {
        Group event = {values[SLOT_STACK], values[SLOT_THREAD], values[SLOT_DETAIL],        source,
                       PHASE_WINDOW,       .samples = 1,        .value = values[SLOT_VALUE]};
        int64_t ticks = (int64_t)values[SLOT_TICKS];
        if (source == SOURCE_WALL) {
            event.samples = (uint32_t)event.value;
        } else if (source == SOURCE_IN_TLAB && !event.value) {
            event.source = SOURCE_OUTSIDE_TLAB;
            event.value = values[SLOT_EXTRA];
        }
        if (pass->time_shapes_groups)
            place_in_time(pass, (HeldEvent){event, ticks, values[SLOT_EXTRA]});
        else if (ticks >= pass->from_ticks && ticks <= pass->to_ticks)
            return add_to_group(pass->scan, &event);
    }
    return 0;
}

static inline uint64_t without_lowest_bits(uint64_t bits, unsigned count)
{
    for (; count; count--)
        bits &= bits - 1;
    return bits;
}

/* The offset after `count` varints, at least one, given their last bytes as bits; over 32 if there
 * are not so many. */
static inline size_t offset_after(uint64_t ends, unsigned count)
{
    return (size_t)__builtin_ctzll(without_lowest_bits(ends, count - 1) | UINT64_C(1) << 32) + 1;
}

static inline void add_addition(Scan *scan, Addition addition)
{
    scan->groups[addition.group - 1].samples += addition.samples;
    scan->groups[addition.group - 1].value += addition.value;
}

/* Nearly every sample has keys that an earlier one had. Their bytes then lead to its group without
 * being decoded. Returns what was added in that case. */
static Addition take_by_keys(Pass *pass, Source source, const uint8_t *at, const uint8_t *end)
{
    const Plan *plan = &pass->plans[source];
    uint64_t ends = jfr_varint_ends(jfr_continuations(at) | jfr_continuations(at + 16) << 16);
    size_t key_start = offset_after(ends, plan->before_key);
    size_t key_end = offset_after(ends, plan->before_key + plan->key_count);
    const uint8_t *read_to = at + key_end;
    uint64_t value = 0;
    size_t value_start = plan->has_value ? offset_after(ends, plan->before_value) : 0;
    if (plan->has_value) {
        const uint8_t *next = at + value_start;
        value = jfr_varint_unchecked(&next);
        read_to = MAX(read_to, next);
    }
    if (G_UNLIKELY(key_end > 32 || value_start > 32 || key_end - key_start > 8 || read_to > end ||
                   (plan->has_value && !value))) {
        take_record(pass, source, at, end);
        return (Addition){0};
    }
    uint64_t bytes = load_little_endian(at + key_start) & byte_masks[key_end - key_start][0];
    KeyMap *known = &pass->scan->groups_by_bytes[source];
    Addition addition = {(uint32_t)key_map_get(known, bytes),
                         source == SOURCE_WALL ? (uint32_t)value : 1, value};
    if (G_LIKELY(addition.group))
        add_addition(pass->scan, addition);
    else if ((addition.group = take_record(pass, source, at, end)))
        key_map_set(known, bytes, addition.group);
    return addition;
}

/* Most samples even equal a recent one in everything after their time, and then add the same.
 * SHORT_RECORD_REACH bytes must be readable. */
__attribute__((always_inline)) static inline void take_sample(Pass *pass, Source source,
                                                              const uint8_t *at, const uint8_t *end)
{
    const uint8_t *rest = at;
    int64_t ticks = (int64_t)jfr_varint_unchecked(&rest);
    if (G_UNLIKELY(pass->has_bounds) && (ticks < pass->from_ticks || ticks > pass->to_ticks))
        return;
    size_t size = (size_t)(end - rest);
    if (size >= G_N_ELEMENTS(byte_masks)) {
        take_by_keys(pass, source, at, end);
        return;
    }
    /* The fourteen bytes leave room for their number and their source. */
    uint64_t low = load_little_endian(rest) & byte_masks[size][0];
    uint64_t high =
        (load_little_endian(rest + 8) & byte_masks[size][1]) | (uint64_t)(size << 8 | source) << 48;
    RecentSample *recent = &pass->scan->recent[hash_pair(low, high) % RECENT_SAMPLES];
    if (G_LIKELY(recent->low == low && recent->high == high)) {
        add_addition(pass->scan, recent->addition);
        return;
    }
    Addition addition = take_by_keys(pass, source, at, end);
    if (addition.group)
        *recent = (RecentSample){low, high, addition};
}

__attribute__((always_inline)) static inline void
route_record(Pass *pass, uint8_t route, const uint8_t *at, const uint8_t *end, bool has_slack)
{
    Source source = route & ~WANTED;
    if (has_slack && pass->plans[source].key_count)
        take_sample(pass, source, at, end);
    else
        take_record(pass, source, at, end);
}

/* Goes through records whose size and type are a byte each, as nearly all samples' are, with no
 * check against the chunk's end: they must begin before `limit`. */
static const uint8_t *walk_short_records(Pass *pass, const uint8_t *at, const uint8_t *limit)
{
    unsigned seen = 0;
    while (at < limit) {
        size_t size = at[0];
        size_t id = at[1];
        if (G_UNLIKELY(size - 2 >= 0x80 - 2 || id >= 0x80))
            break;
        __builtin_prefetch(at + PREFETCH_DISTANCE);
        uint8_t route = pass->routes[id];
        seen |= 1U << (route & ~WANTED);
        if (route & WANTED)
            route_record(pass, route, at + 2, at + size, true);
        at += size;
    }
    pass->sources_seen |= seen;
    return at;
}

/* Returns where it stopped, which is the chunk's end unless a record is damaged. */
static const uint8_t *walk(Pass *pass)
{
    const JfrChunk *chunk = pass->chunk;
    const uint8_t *released = chunk->data;
    Cursor records = {chunk->data + JFR_HEADER_SIZE, chunk->end};
    for (JfrRecord record; jfr_next_record(&records, &record);) {
        size_t left = cursor_left(&records);
        bool has_slack = left > SHORT_RECORD_REACH;
        uint8_t route = route_of(pass, record.type_id);
        pass->sources_seen |= 1U << (route & ~WANTED);
        if (route & WANTED)
            route_record(pass, route, record.payload.at, record.payload.end, has_slack);
        mapped_file_release_behind(chunk->contents, &released, record.payload.at);
        if (has_slack)
            records.at = walk_short_records(
                pass, records.at, records.at + MIN(left - SHORT_RECORD_REACH, MAPPED_FILE_STRIDE));
    }
    return records.at;
}

static void reset(Scan *scan)
{
    /* The next chunk is likely to need as many groups as the last. */
    size_t slot_count = FIRST_SLOT_COUNT;
    while (slot_count / 2 <= scan->group_count)
        slot_count *= 2;
    if (scan->group_count)
        memset(scan->recent, 0, sizeof scan->recent);
    scan->group_count = 0;
    resize_groups(scan, slot_count);
    g_array_set_size(scan->batches, 0);
    g_array_set_size(scan->addresses, 0);
    g_array_set_size(scan->settings, 0);
    for (Source source = 0; source < SOURCE_COUNT; source++)
        key_map_reset(&scan->groups_by_bytes[source]);
    key_map_reset(&scan->address_indices);
    scan->first_malloc_ticks = INT64_MAX;
    scan->last_malloc_ticks = INT64_MIN;
}

bool scan_chunk(Scan *scan, JfrChunk *chunk, const ScanRules *rules, GError **error)
{
    reset(scan);
    Pass pass = {scan, chunk, rules};
    prepare(&pass);
    const uint8_t *stop = walk(&pass);
    scan->sources_seen = pass.sources_seen;
    if (stop != chunk->end)
        return jfr_chunk_fail_record(chunk, stop, error);
    bool needs_pools = scan->group_count || scan->batches->len || scan->addresses->len;
    if (needs_pools)
        return jfr_chunk_read_pools(chunk, error);
    return !rules->query->observer || jfr_chunk_read_pools_except_code(chunk, error);
}
