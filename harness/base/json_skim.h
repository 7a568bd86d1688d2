/* Picks members out of JSON text without building a tree, some thirty times as fast as jansson
 * parses it. What it steps over is not checked. */
#pragma once

#include "base/json.h"

typedef struct {
    const char *start;
    const char *end;
} JsonSpan;

typedef struct {
    JsonSpan key; /* with its quotes */
    JsonSpan value;
    bool is_broken; /* the text is not an object, or ends too soon */
    JsonSpan rest;
} JsonSkim;

JsonSkim json_skim_object(JsonSpan text);

/* Moves to the next member. False at the object's end, or if it is broken. */
bool json_skim_next(JsonSkim *skim);

/* Whether the member's key is written just so. */
static inline bool json_skim_is_at(const JsonSkim *skim, const char *key)
{
    size_t length = strlen(key);
    return (size_t)(skim->key.end - skim->key.start) == length + 2 &&
           memcmp(skim->key.start + 1, key, length) == 0;
}

/* NAN if the value is not a number. */
double json_span_number(JsonSpan value);

/* False, with nothing appended, if the value is not a string. */
bool json_span_append_text(JsonSpan value, GString *out);
