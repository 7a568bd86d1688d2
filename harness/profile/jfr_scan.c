#include "profile/jfr_scan.h"

#include "base/saturate.h"
#include "formats/jfr_codec.h"
#include "profile/jfr_spans.h"

#define ANY_CPU (VIEW_BIT(VIEW_CPU) | VIEW_BIT(VIEW_STARTUP))
#define BY_STATE (ANY_CPU | VIEW_BIT(VIEW_WALL))

const SourceInfo source_infos[SOURCE_COUNT] = {
    [SOURCE_EXECUTION] = {"jdk.ExecutionSample", VIEW_CPU, BY_STATE, "state"},
    [SOURCE_NATIVE_METHOD] = {"jdk.NativeMethodSample", VIEW_WALL, 0, "state"},
    [SOURCE_WALL] = {"profiler.WallClockSample", VIEW_WALL, 0, "state", "samples", "timeSpan"},
    [SOURCE_CPU_TIME] = {"jdk.CPUTimeSample", VIEW_CPU_TIME, ANY_CPU, NULL, "samplingPeriod"},
    [SOURCE_DATADOG_CPU] = {"datadog.ExecutionSample", VIEW_CPU, ANY_CPU},
    [SOURCE_IN_TLAB] = {"jdk.ObjectAllocationInNewTLAB", VIEW_ALLOC, 0, "objectClass", "tlabSize",
                        "allocationSize"},
    [SOURCE_OUTSIDE_TLAB] = {"jdk.ObjectAllocationOutsideTLAB", VIEW_ALLOC, 0, "objectClass",
                             "allocationSize"},
    [SOURCE_ALLOCATION_SAMPLE] = {"jdk.ObjectAllocationSample", VIEW_ALLOC, 0, "objectClass",
                                  "weight"},
    [SOURCE_LIVE_OBJECT] = {"profiler.LiveObject", VIEW_LIVE, 0, "objectClass", "allocationSize"},
    [SOURCE_MONITOR] = {"jdk.JavaMonitorEnter", VIEW_LOCK, 0, "monitorClass", "duration"},
    [SOURCE_PARK] = {"jdk.ThreadPark", VIEW_LOCK, 0, "parkedClass", "duration"},
    [SOURCE_NATIVE_LOCK] = {"profiler.NativeLock", VIEW_NATIVELOCK, 0, NULL, "duration"},
    [SOURCE_MALLOC] = {"profiler.Malloc", VIEW_NATIVEMEM, VIEW_BIT(VIEW_LEAK), NULL, "size",
                       "address"},
    [SOURCE_FREE] = {"profiler.Free", VIEW_LEAK, 0, NULL, NULL, "address"},
    [SOURCE_METHOD_TRACE] = {"jdk.MethodTrace", VIEW_TRACE, 0, NULL, "duration"},
    [SOURCE_SETTING] = {"jdk.ActiveSetting", VIEW_CPU, BY_STATE},
};

typedef enum {
    SLOT_TICKS,
    SLOT_THREAD,
    SLOT_STACK,
    SLOT_DETAIL,
    SLOT_VALUE,
    SLOT_EXTRA,
    SLOT_UNUSED,
    SLOT_COUNT,
} Slot;

enum {
    MAX_PLANNED_FIELDS = 32,
    DIRECT_TYPE_IDS = 512,
    FIRST_SLOT_COUNT = 1024,
};

/* How to read one event type of this chunk. */
typedef struct {
    const JfrType *type;
    bool wanted;
    bool only_varints;   /* among the fields that are read */
    uint8_t field_count; /* up to the last one that is needed */
    uint8_t slots[MAX_PLANNED_FIELDS];
} Plan;

typedef struct {
    Scan *scan;
    JfrChunk *chunk;
    const ScanRules *rules;
    Plan plans[SOURCE_COUNT];
    uint8_t source_by_id[DIRECT_TYPE_IDS];
    int64_t from_ticks;
    int64_t to_ticks;
    int64_t ready_ticks;
    bool needs_time;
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
    scan->groups = g_renew(Group, scan->groups, slot_count / 4);
    for (size_t i = 0; i < scan->group_count; i++)
        *slot_of(scan, &scan->groups[i]) = (uint32_t)i + 1;
}

static inline void add_to_group(Scan *scan, Group event)
{
    uint32_t *slot = slot_of(scan, &event);
    if (G_LIKELY(*slot)) {
        scan->groups[*slot - 1].samples += event.samples;
        scan->groups[*slot - 1].value += event.value;
        return;
    }
    scan->groups[scan->group_count++] = event;
    *slot = (uint32_t)scan->group_count;
    if (scan->group_count == scan->slot_count / 4)
        resize_groups(scan, scan->slot_count * 2);
}

static Slot slot_of_field(const Pass *pass, const SourceInfo *info, const char *name)
{
    if (strcmp(name, "startTime") == 0)
        return pass->needs_time ? SLOT_TICKS : SLOT_UNUSED;
    if (strcmp(name, "eventThread") == 0 || strcmp(name, "sampledThread") == 0)
        return pass->rules->query->threads || pass->rules->spans ? SLOT_THREAD : SLOT_UNUSED;
    if (strcmp(name, "stackTrace") == 0)
        return SLOT_STACK;
    if (g_strcmp0(name, info->detail) == 0)
        return SLOT_DETAIL;
    if (g_strcmp0(name, info->value) == 0)
        return SLOT_VALUE;
    return g_strcmp0(name, info->extra) == 0 ? SLOT_EXTRA : SLOT_UNUSED;
}

static Plan make_plan(const Pass *pass, const SourceInfo *info, const JfrType *type)
{
    const Query *query = pass->rules->query;
    unsigned views = VIEW_BIT(info->view) | info->also;
    if (query->states && info->view == VIEW_WALL)
        views |= BY_STATE;
    Plan plan = {type, .wanted = views & query->views};
    bool only_varints = true;
    for (size_t i = 0; i < MIN(type->field_count, MAX_PLANNED_FIELDS); i++) {
        bool is_varint = jfr_field_is_varint(&type->fields[i]);
        only_varints &= is_varint;
        plan.slots[i] = is_varint ? slot_of_field(pass, info, type->fields[i].name) : SLOT_UNUSED;
        if (plan.slots[i] != SLOT_UNUSED) {
            plan.field_count = (uint8_t)(i + 1);
            plan.only_varints = only_varints;
        }
    }
    return plan;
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

static void prepare(Pass *pass)
{
    const ScanRules *rules = pass->rules;
    const JfrHeader *header = pass->chunk->header;
    pass->from_ticks = ticks_at(header, rules->window.from_ns);
    pass->to_ticks = ticks_at(header, rules->window.to_ns);
    pass->ready_ticks = rules->ready_ns ? ticks_at(header, rules->ready_ns) : INT64_MIN;
    pass->needs_time = pass->from_ticks != INT64_MIN || pass->to_ticks != INT64_MAX ||
                       rules->ready_ns || rules->split_batches || rules->spans ||
                       rules->query->time_step_ns || rules->query->views & VIEW_BIT(VIEW_LEAK);
    for (Source source = SOURCE_EXECUTION; source <= SOURCE_SETTING; source++) {
        const JfrType *type = jfr_metadata_find(pass->chunk->metadata, source_infos[source].event);
        if (!type)
            continue;
        pass->plans[source] = make_plan(pass, &source_infos[source], type);
        if (type->id < DIRECT_TYPE_IDS)
            pass->source_by_id[type->id] = source;
    }
    pass->source_by_id[JFR_METADATA_RECORD] = SOURCE_NONE;
    pass->source_by_id[JFR_CHECKPOINT_RECORD] = SOURCE_CHECKPOINT;
    pass->plans[SOURCE_CHECKPOINT].wanted = true;
}

static Source source_of_large_id(const Pass *pass, uint64_t id)
{
    for (Source source = SOURCE_EXECUTION; source <= SOURCE_SETTING; source++)
        if (pass->plans[source].type && pass->plans[source].type->id == id)
            return source;
    return SOURCE_NONE;
}

static bool decode_any_layout(const Plan *plan, Cursor payload, uint64_t *values)
{
    for (size_t i = 0; i < plan->field_count; i++) {
        if (plan->slots[i] == SLOT_UNUSED)
            jfr_skip_field(&payload, &plan->type->fields[i]);
        else
            values[plan->slots[i]] = jfr_varint(&payload);
    }
    return !payload.overrun;
}

static inline bool decode(const Plan *plan, Cursor payload, const uint8_t *limit, uint64_t *values)
{
    const uint8_t *at = payload.at;
    if (G_UNLIKELY(!plan->only_varints || limit - at < MAX_PLANNED_FIELDS * JFR_MAX_VARINT_SIZE))
        return decode_any_layout(plan, payload, values);
    for (size_t i = 0; i < plan->field_count; i++)
        values[plan->slots[i]] = jfr_varint_unchecked(&at);
    return at <= payload.end;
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
        add_to_group(pass->scan, *group);
}

static inline void take_sample(Pass *pass, Source source, Cursor payload)
{
    uint64_t values[SLOT_COUNT] = {0};
    if (G_UNLIKELY(!decode(&pass->plans[source], payload, pass->chunk->end, values)))
        return;
    Group event = {values[SLOT_STACK], values[SLOT_THREAD], values[SLOT_DETAIL],        source,
                   PHASE_WINDOW,       .samples = 1,        .value = values[SLOT_VALUE]};
    if (source == SOURCE_WALL) {
        event.samples = (uint32_t)event.value;
    } else if (source == SOURCE_IN_TLAB && !event.value) {
        event.source = SOURCE_OUTSIDE_TLAB;
        event.value = values[SLOT_EXTRA];
    }
    if (pass->needs_time)
        place_in_time(pass, (HeldEvent){event, (int64_t)values[SLOT_TICKS], values[SLOT_EXTRA]});
    else
        add_to_group(pass->scan, event);
}

static void keep_record(Pass *pass, Source source, Cursor payload)
{
    JfrValue setting = {pass->chunk, pass->plans[source].type, NULL, payload.at, payload.end};
    if (source == SOURCE_SETTING)
        g_array_append_val(pass->scan->settings, setting);
    else
        g_array_append_val(pass->chunk->checkpoints, payload);
}

/* Returns where it stopped, which is the chunk's end unless a record is damaged. */
static const uint8_t *walk(Pass *pass)
{
    const JfrChunk *chunk = pass->chunk;
    const uint8_t *released = chunk->data;
    unsigned seen = 0;
    Cursor records = {chunk->data + JFR_HEADER_SIZE, chunk->end};
    for (JfrRecord record; jfr_next_record(&records, &record);) {
        Source source = G_LIKELY(record.type_id < DIRECT_TYPE_IDS)
                            ? pass->source_by_id[record.type_id]
                            : source_of_large_id(pass, record.type_id);
        seen |= 1U << source;
        mapped_file_release_behind(chunk->contents, &released, record.payload.at);
        if (!pass->plans[source].wanted)
            continue;
        if (G_LIKELY(source < SOURCE_SETTING))
            take_sample(pass, source, record.payload);
        else
            keep_record(pass, source, record.payload);
    }
    pass->scan->sources_seen = seen;
    return records.at;
}

static void reset(Scan *scan)
{
    /* The next chunk is likely to need as many groups as the last. */
    size_t slot_count = FIRST_SLOT_COUNT;
    while (slot_count / 4 <= scan->group_count)
        slot_count *= 2;
    scan->group_count = 0;
    resize_groups(scan, slot_count);
    g_array_set_size(scan->batches, 0);
    g_array_set_size(scan->addresses, 0);
    g_array_set_size(scan->settings, 0);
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
    if (stop != chunk->end)
        return jfr_chunk_fail_record(chunk, stop, error);
    bool needs_pools = scan->group_count || scan->batches->len || scan->addresses->len;
    return (!needs_pools && !rules->query->observer) || jfr_chunk_read_pools(chunk, error);
}
