#include "formats/prometheus.h"
#include "fuzz.h"

/* The first line is a selector, and the others are a page. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(PrometheusSelector) selector =
        lines[0] ? prometheus_selector_parse(lines[0], NULL) : NULL;
    double value = 0;
    for (char **line = lines; selector && *line; line++)
        prometheus_select(selector, *line, &value);
    return 0;
}
