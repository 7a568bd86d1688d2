/* The native allocations that have not been freed. */
#pragma once

#include "base/key_map.h"
#include "profile/collector.h"

/* All zeros to begin with. */
typedef struct {
    KeyMap by_address;
    int64_t first_ns;
    int64_t last_ns;
} Leaks;

/* Notes a time over which mallocs and frees were recorded. */
void leaks_cover(Leaks *leaks, int64_t first_ns, int64_t last_ns);

/* The address must not be held already. */
void leaks_hold(Leaks *leaks, uint64_t address, Row row, int64_t time_ns);
void leaks_release(Leaks *leaks, uint64_t address);

/* Adds those that are held to the leak view, but for the youngest, by the query's tail. */
void leaks_collect(const Leaks *leaks, Collector *collector);
void leaks_clear(Leaks *leaks);
