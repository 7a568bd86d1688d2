#include "report/figures.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

json_t *json_object_of(const JsonMember *members)
{
    json_t *object = json_object();
    for (; members->key; members++)
        json_object_set_new(object, members->key, members->value);
    return object;
}

json_t *json_whole(double value)
{
    return fabs(value) < 0x1p63 ? json_integer(llround(value)) : json_finite(value);
}

json_t *json_estimate(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_finite(g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.4g", value), NULL));
}

json_t *json_lines(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (size_t i = 0; i < lines->len; i++)
        json_array_append_new(array, json_text(lines->pdata[i]));
    return array;
}

UnitText figures_date(int64_t epoch_ms)
{
    UnitText result = {"n/a"};
    struct tm parts;
    if (epoch_ms >= 0 && gmtime_r(&(time_t){epoch_ms / 1000}, &parts)) {
        size_t length = strftime(result.text, sizeof result.text, "%F %T", &parts);
        g_snprintf(result.text + length, sizeof result.text - length, ".%03d UTC",
                   (int)(epoch_ms % 1000));
    }
    return result;
}

UnitText figures_percentile_name(double percentile)
{
    UnitText result;
    g_snprintf(result.text, sizeof result.text, "p%.12g", percentile);
    return result;
}

void figures_print_omitted(uint64_t count, size_t shown)
{
    if (count > shown)
        printf("... and %s more; --limit 0 shows all\n", units_count((double)(count - shown)).text);
}
