#include "formats/java_time.h"

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000,
    WIDEST_ZONE_SECONDS = 18 * 3600,
};

JavaTime java_time_of(int64_t count, int64_t unit_ns)
{
    int64_t per_second = NS_PER_SECOND / unit_ns;
    int64_t rest = count % per_second;
    return (JavaTime){count / per_second - (rest < 0),
                      (int32_t)((rest < 0 ? rest + per_second : rest) * unit_ns)};
}

void java_append_digits(GString *text, uint64_t number, int width)
{
    char digits[20];
    char *end = digits + sizeof digits;
    char *start = end;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number || end - start < width);
    g_string_append_len(text, start, end - start);
}

static void append_part(GString *text, char before, uint64_t number, int width)
{
    if (before)
        g_string_append_c(text, before);
    java_append_digits(text, number, width);
}

void java_append_duration(GString *text, JavaTime span)
{
    /* Each part of a negative span carries the sign. */
    char sign = span.seconds < 0 ? '-' : '\0';
    uint64_t seconds = sign ? -(uint64_t)span.seconds - (span.ns > 0) : (uint64_t)span.seconds;
    uint32_t fraction = sign && span.ns ? NS_PER_SECOND - span.ns : span.ns;
    g_string_append(text, "PT");
    if (seconds >= 3600) {
        append_part(text, sign, seconds / 3600, 1);
        g_string_append_c(text, 'H');
    }
    if (seconds / 60 % 60) {
        append_part(text, sign, seconds / 60 % 60, 1);
        g_string_append_c(text, 'M');
    }
    if (seconds >= 60 && seconds % 60 == 0 && !fraction)
        return;
    append_part(text, sign, seconds % 60, 1);
    int width = 9;
    for (; fraction && fraction % 10 == 0; width--)
        fraction /= 10;
    if (fraction)
        append_part(text, '.', fraction, width);
    g_string_append_c(text, 'S');
}

static void append_zone(GString *text, int64_t zone_seconds)
{
    if (zone_seconds == 0) {
        g_string_append_c(text, 'Z');
        return;
    }
    uint64_t seconds = (uint64_t)llabs(zone_seconds);
    append_part(text, zone_seconds < 0 ? '-' : '+', seconds / 3600, 2);
    append_part(text, ':', seconds / 60 % 60, 2);
    if (seconds % 60)
        append_part(text, ':', seconds % 60, 2);
}

void java_append_date(GString *text, JavaTime time, int64_t zone_seconds)
{
    if (zone_seconds < -WIDEST_ZONE_SECONDS || zone_seconds > WIDEST_ZONE_SECONDS)
        zone_seconds = 0;
    struct tm parts = {0};
    gmtime_r(&(time_t){CLAMP(time.seconds, INT64_MIN / 512, INT64_MAX / 512) + zone_seconds},
             &parts);
    int64_t year = parts.tm_year + INT64_C(1900);
    append_part(text, (char)(year < 0 ? '-' : year > 9999 ? '+' : '\0'), (uint64_t)llabs(year), 4);
    append_part(text, '-', parts.tm_mon + 1, 2);
    append_part(text, '-', parts.tm_mday, 2);
    append_part(text, 'T', parts.tm_hour, 2);
    append_part(text, ':', parts.tm_min, 2);
    if (parts.tm_sec || time.ns)
        append_part(text, ':', parts.tm_sec, 2);
    int width = 9;
    uint32_t fraction = time.ns;
    for (; fraction && fraction % 1000 == 0; width -= 3)
        fraction /= 1000;
    if (fraction)
        append_part(text, '.', fraction, width);
    append_zone(text, zone_seconds);
}
