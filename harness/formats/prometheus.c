#include "formats/prometheus.h"

#include <math.h>
#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:"

typedef struct {
    char *name;
    char *comparison;
    char *value;
    GRegex *pattern;
} Label;

/* A selector, or the part of a sample before its value: they are written alike. */
struct PrometheusSelector {
    char *name;
    GPtrArray *labels;
};

static void label_free(void *pointer)
{
    Label *label = pointer;
    g_free(label->name);
    g_free(label->comparison);
    g_free(label->value);
    if (label->pattern)
        g_regex_unref(label->pattern);
    g_free(label);
}

static char *take_run(const char **at, const char *characters)
{
    *at += strspn(*at, " \t");
    size_t length = strspn(*at, characters);
    *at += length;
    return g_strndup(*at - length, length);
}

static bool take_character(const char **at, char wanted)
{
    const char *next = *at + strspn(*at, " \t");
    if (*next == wanted)
        *at = next + 1;
    return *next == wanted;
}

static char *take_quoted(const char **at)
{
    if (!take_character(at, '"'))
        return NULL;
    g_autoptr(GString) value = g_string_new(NULL);
    for (const char *c = *at; *c; c++) {
        if (*c == '"') {
            *at = c + 1;
            return g_strdup(value->str);
        }
        bool is_escape = *c == '\\' && c[1] && strchr("\\\"n", c[1]);
        c += is_escape;
        g_string_append_c(value, is_escape && *c == 'n' ? '\n' : *c);
    }
    return NULL;
}

static PrometheusSelector *take_series(const char **at)
{
    g_autoptr(PrometheusSelector) series = g_new(PrometheusSelector, 1);
    series->name = take_run(at, NAME_CHARACTERS);
    series->labels = g_ptr_array_new_with_free_func(label_free);
    if (!*series->name)
        return NULL;
    if (!take_character(at, '{'))
        return g_steal_pointer(&series);
    for (bool more = true; !take_character(at, '}'); more = take_character(at, ',')) {
        Label *label = g_new0(Label, 1);
        g_ptr_array_add(series->labels, label);
        label->name = take_run(at, NAME_CHARACTERS);
        label->comparison = take_run(at, "=!~");
        label->value = take_quoted(at);
        if (!more || !*label->name || !label->value)
            return NULL;
    }
    return g_steal_pointer(&series);
}

PrometheusSelector *prometheus_selector_parse(const char *text, GError **error)
{
    static const char *const comparisons[] = {"=", "!=", "=~", "!~", NULL};
    const char *rest = text;
    g_autoptr(PrometheusSelector) selector = take_series(&rest);
    bool is_sound = selector && !rest[strspn(rest, " \t")];
    for (size_t i = 0; is_sound && i < selector->labels->len; i++) {
        Label *label = selector->labels->pdata[i];
        is_sound = g_strv_contains(comparisons, label->comparison);
        if (!is_sound || label->comparison[1] != '~')
            continue;
        g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", label->value);
        if (!(label->pattern = g_regex_new(whole, G_REGEX_RAW, 0, error)))
            return NULL;
    }
    if (!is_sound) {
        fail_input(error, "'%s' is not a selector such as name or name{label=\"value\"}", text);
        return NULL;
    }
    return g_steal_pointer(&selector);
}

void prometheus_selector_free(PrometheusSelector *selector)
{
    if (!selector)
        return;
    g_free(selector->name);
    g_ptr_array_unref(selector->labels);
    g_free(selector);
}

const char *prometheus_selector_name(const PrometheusSelector *selector)
{
    return selector->name;
}

static bool has_label(const PrometheusSelector *sample, const Label *wanted)
{
    /* To Prometheus an absent label is an empty one. */
    const char *value = "";
    for (size_t i = 0; i < sample->labels->len; i++) {
        const Label *label = sample->labels->pdata[i];
        if (strcmp(label->name, wanted->name) == 0)
            value = label->value;
    }
    bool matches = wanted->pattern ? g_regex_match(wanted->pattern, value, 0, NULL)
                                   : strcmp(value, wanted->value) == 0;
    return matches != (wanted->comparison[0] == '!');
}

bool prometheus_select(const PrometheusSelector *selector, const char *line, double *value)
{
    if (!g_str_has_prefix(line, selector->name))
        return false;
    g_autoptr(PrometheusSelector) sample = take_series(&line);
    if (!sample || strcmp(sample->name, selector->name) != 0)
        return false;
    for (size_t i = 0; i < selector->labels->len; i++)
        if (!has_label(sample, selector->labels->pdata[i]))
            return false;
    char *end = NULL;
    *value = g_ascii_strtod(line, &end);
    return end != line && isfinite(*value);
}
