#include "base/json_skim.h"
#include "fuzz.h"

static void walk(JsonSpan text, int depth)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    for (JsonSkim skim = json_skim_object(text); depth < 8 && json_skim_next(&skim);) {
        if (skim.value.start >= skim.value.end || skim.value.end > text.end)
            abort();
        json_span_append_text(skim.key, texts);
        json_span_append_text(skim.value, texts);
        json_span_number(skim.value);
        walk(skim.value, depth + 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    walk((JsonSpan){(const char *)data, (const char *)data + size}, 0);
    return 0;
}
