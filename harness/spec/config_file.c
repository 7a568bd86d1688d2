#include "spec/config_file.h"

bool config_file_is_yaml(const char *name)
{
    return name && (g_str_has_suffix(name, ".yml") || g_str_has_suffix(name, ".yaml"));
}

/* java.util.Properties reads Latin-1, so all else is written as \u escapes. */
static void append_escaped(GString *file, const char *text, bool is_key)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree gunichar2 *units = g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
    for (const gunichar2 *unit = units; *unit; unit++) {
        if (*unit < ' ' || *unit > '~') {
            g_string_append_printf(file, "\\u%04x", *unit);
            continue;
        }
        if (strchr(is_key ? "\\ =:#!" : unit == units ? "\\ " : "\\", *unit))
            g_string_append_c(file, '\\');
        g_string_append_c(file, (char)*unit);
    }
}

static bool continues_on_next_line(const char *line)
{
    size_t end = strcspn(line, "\r");
    size_t backslashes = 0;
    while (backslashes < end && line[end - backslashes - 1] == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

/* The base's line for a key has to go: some readers take a repeated key as a list. */
static void append_unchanged_lines(GString *file, const char *base, const YamlNode *config)
{
    g_auto(GStrv) lines =
        g_strsplit(base + (g_str_has_prefix(base, "\xef\xbb\xbf") ? 3 : 0), "\n", -1);
    bool is_continuation = false;
    bool is_changed = false;
    for (char **line = lines; *line; line++) {
        const char *start = *line + strspn(*line, " \t\f");
        bool is_comment = !is_continuation && (*start == '#' || *start == '!');
        g_autofree char *key = g_strndup(start, strcspn(start, "=: \t\f\r"));
        if (!is_continuation)
            is_changed = !is_comment && yaml_get(config, key);
        if (!is_changed)
            g_string_append_printf(file, "%s\n", *line);
        is_continuation = !is_comment && continues_on_next_line(*line);
    }
}

static bool render_properties(GString *file, const YamlNode *config, const char *base_path,
                              GError **error)
{
    g_autofree char *base = NULL;
    if (base_path && !g_file_get_contents(base_path, &base, NULL, error))
        return false;
    if (base)
        append_unchanged_lines(file, base, config);
    for (size_t i = 0; i < config->keys->len; i++) {
        const YamlNode *value = config->items->pdata[i];
        append_escaped(file, yaml_key_at(config, i), true);
        g_string_append_c(file, '=');
        append_escaped(file, value->text, false);
        g_string_append_c(file, '\n');
    }
    return true;
}

static bool render_yaml(GString *file, YamlNode *config, const char *base_path, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    YamlNode *base = base_path ? yaml_read_file(pool, base_path, error) : NULL;
    if (base_path && !base)
        return false;
    g_autofree char *text = yaml_to_text(yaml_merge(pool, base, config));
    g_string_append(file, text);
    return true;
}

char *config_file_render(const Role *role, const char *base_path, GError **error)
{
    g_autoptr(GString) file = g_string_new(NULL);
    bool rendered = config_file_is_yaml(role->config_file)
                        ? render_yaml(file, role->config, base_path, error)
                        : render_properties(file, role->config, base_path, error);
    if (!rendered)
        return NULL;
    if (role->config_append)
        g_string_append_printf(file, "%s\n", role->config_append);
    return g_strdup(file->str);
}
