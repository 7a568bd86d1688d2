/* Times and spans in the ISO 8601 forms that java.time prints. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A span, or a time since the epoch. `ns` is added to `seconds`, and lies from 0 to 999,999,999. */
typedef struct {
    int64_t seconds;
    int32_t ns;
} JavaTime;

/* `count` units of `unit_ns` each, which is a power of ten up to a second. */
JavaTime java_time_of(int64_t count, int64_t unit_ns);

/* PT1M3.25S */
void java_append_duration(GString *text, JavaTime span);

/* 2027-01-02T00:59:24.495+01:00 */
void java_append_date(GString *text, JavaTime time, int64_t zone_seconds);

/* A whole number, with zeros in front up to `width` digits. Much faster than printf. */
void java_append_digits(GString *text, uint64_t number, int width);
