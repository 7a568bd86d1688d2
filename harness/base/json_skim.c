#include "base/json_skim.h"

#include <math.h>
#include <stdint.h>

static const char *after_blanks(const char *at, const char *end)
{
    while (at < end && (uint8_t)*at <= ' ')
        at++;
    return at;
}

/* These give NULL if the text ends first. */
static const char *after_string(const char *at, const char *end)
{
    const char *start = at;
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *escapes = at;
        while (escapes - 1 > start && escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
    return NULL;
}

static const char *after_nested(const char *at, const char *end)
{
    static const bool matters[256] = {['"'] = 1, ['{'] = 1, ['}'] = 1, ['['] = 1, [']'] = 1};
    for (size_t depth = 0; at && at < end;) {
        if (!matters[(uint8_t)*at]) {
            at++;
        } else if (*at == '"') {
            at = after_string(at, end);
        } else {
            depth += *at == '{' || *at == '[' ? 1 : -1;
            at++;
            if (!depth)
                return at;
        }
    }
    return NULL;
}

static const char *after_value(const char *at, const char *end)
{
    if (at == end)
        return NULL;
    if (*at == '"')
        return after_string(at, end);
    if (*at == '{' || *at == '[')
        return after_nested(at, end);
    const char *start = at;
    while (at < end && (uint8_t)*at > ' ' && *at != ',' && *at != '}')
        at++;
    return at > start && at < end ? at : NULL;
}

JsonSkim json_skim_object(JsonSpan text)
{
    const char *at = after_blanks(text.start, text.end);
    bool opens = at < text.end && *at == '{';
    return (JsonSkim){.is_broken = !opens, .rest = {opens ? at + 1 : at, text.end}};
}

bool json_skim_next(JsonSkim *skim)
{
    const char *end = skim->rest.end;
    const char *at = after_blanks(skim->rest.start, end);
    if (skim->is_broken || (at < end && *at == '}'))
        return false;
    skim->is_broken = true;
    if (skim->key.start && (at == end || *at++ != ','))
        return false;
    at = after_blanks(at, end);
    skim->key = (JsonSpan){at, at < end && *at == '"' ? after_string(at, end) : NULL};
    at = skim->key.end ? after_blanks(skim->key.end, end) : end;
    if (at == end || *at != ':')
        return false;
    at = after_blanks(at + 1, end);
    skim->value = (JsonSpan){at, after_value(at, end)};
    if (!skim->value.end)
        return false;
    skim->rest.start = skim->value.end;
    skim->is_broken = false;
    return true;
}

double json_span_number(JsonSpan value)
{
    char text[64];
    size_t length = (size_t)(value.end - value.start);
    if (!length || length >= sizeof text || !(g_ascii_isdigit(*value.start) || *value.start == '-'))
        return NAN;
    memcpy(text, value.start, length);
    text[length] = '\0';
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return !*end && isfinite(number) ? number : NAN;
}

bool json_span_append_text(JsonSpan value, GString *out)
{
    size_t length = (size_t)(value.end - value.start);
    if (length < 2 || *value.start != '"')
        return false;
    const char *at = value.start;
    while (at < value.end && *at != '\\' && (uint8_t)*at >= ' ' && (uint8_t)*at < 0x80)
        at++;
    if (at == value.end) {
        g_string_append_len(out, value.start + 1, (gssize)length - 2);
        return true;
    }
    g_autoptr(json_t) string = json_loadb(value.start, length, JSON_DECODE_ANY, NULL);
    if (string)
        g_string_append(out, json_string_value(string));
    return string != NULL;
}
