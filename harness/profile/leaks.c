#include "profile/leaks.h"

typedef struct {
    Row row;
    int64_t time_ns;
} Allocation;

static Allocation *allocation_of(uint64_t value)
{
    return (Allocation *)(uintptr_t)value;
}

void leaks_cover(Leaks *leaks, int64_t first_ns, int64_t last_ns)
{
    leaks->first_ns = leaks->first_ns ? MIN(leaks->first_ns, first_ns) : first_ns;
    leaks->last_ns = MAX(leaks->last_ns, last_ns);
}

void leaks_hold(Leaks *leaks, uint64_t address, Row row, int64_t time_ns)
{
    Allocation *allocation = g_new(Allocation, 1);
    *allocation = (Allocation){row, time_ns};
    key_map_set(&leaks->by_address, address, (uintptr_t)allocation);
}

void leaks_release(Leaks *leaks, uint64_t address)
{
    g_free(allocation_of(key_map_get(&leaks->by_address, address)));
    key_map_remove(&leaks->by_address, address);
}

void leaks_collect(const Leaks *leaks, Collector *collector)
{
    /* Ages, since a double cannot hold a time since the epoch to the nanosecond. */
    uint64_t last_ns = (uint64_t)leaks->last_ns;
    double min_age = (double)(last_ns - (uint64_t)leaks->first_ns) * collector->query->leak_tail;
    for (size_t i = 0; i < leaks->by_address.slot_count; i++) {
        const Allocation *held = allocation_of(leaks->by_address.slots[i].value);
        if (held && (double)(last_ns - (uint64_t)held->time_ns) >= min_age)
            collector_add(collector, VIEW_LEAK, held->row, held->time_ns);
    }
}

void leaks_clear(Leaks *leaks)
{
    for (size_t i = 0; i < leaks->by_address.slot_count; i++)
        g_free(allocation_of(leaks->by_address.slots[i].value));
    key_map_clear(&leaks->by_address);
}
