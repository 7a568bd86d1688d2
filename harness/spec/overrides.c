#include "spec/overrides.h"

static bool has_users_keys(const Field *field)
{
    return field && (field->kind == FIELD_TEXT_MAP || field->kind == FIELD_PATH_MAP ||
                     (field->kind == FIELD_TREE && !field->fields));
}

/* Splits at dots, except below a map of the user's own keys, where the rest is one key. */
static GPtrArray *split_path(Pool *pool, const char *path)
{
    GPtrArray *keys = pool_array(pool);
    const Field *fields = spec_fields;
    const Field *parent = NULL;
    for (;;) {
        size_t length = has_users_keys(parent) ? strlen(path) : strcspn(path, ".");
        const char *key = pool_text(pool, g_strndup(path, length));
        g_ptr_array_add(keys, (char *)key);
        if (!path[length])
            return keys;
        path += length + 1;
        if (parent && parent->kind == FIELD_NAMED_SECTIONS) {
            parent = NULL;
        } else {
            parent = fields_find(fields, key);
            fields = parent ? parent->fields : NULL;
        }
    }
}

YamlNode *override_to_layer(Pool *pool, const Override *override, GError **error)
{
    if (override->layer)
        return override->layer;
    const char *equals = strchr(override->assignment, '=');
    if (!equals || equals == override->assignment) {
        fail_input(error, "%s takes PATH=VALUE, such as params.rate=1000", override->origin);
        return NULL;
    }
    const char *path = pool_text(
        pool, g_strstrip(g_strndup(override->assignment, (size_t)(equals - override->assignment))));
    if (!g_utf8_validate(path, -1, NULL) || strlen(path) > 4096) {
        fail_input(error, "%s: the path is not UTF-8 text of at most 4096 bytes", override->origin);
        return NULL;
    }
    YamlSource *source = pool_alloc(pool, sizeof *source);
    /* The value stays out of messages: it may be a secret. */
    source->name = pool_printf(pool, "%s %s", override->origin, path);
    source->folder = pool_text(pool, g_get_current_dir());
    YamlNode *value = yaml_parse(pool, source, false, equals + 1, strlen(equals + 1), error);
    if (!value)
        return NULL;
    if (value->kind == YAML_BLANK)
        value = yaml_new_scalar(pool, equals + 1, value->place);

    const GPtrArray *keys = split_path(pool, path);
    if (keys->len > YAML_MAX_DEPTH) {
        fail_at(error, value, "nested past the limit of %d levels", YAML_MAX_DEPTH);
        return NULL;
    }
    if (strcmp(keys->pdata[0], "extends") == 0) {
        fail_at(error, value, "this can only be set in a file");
        return NULL;
    }
    for (size_t i = keys->len; i-- > 0;) {
        YamlNode *map = yaml_new(pool, YAML_MAP, value->place);
        yaml_put(map, yaml_new_scalar(pool, keys->pdata[i], value->place), value);
        value = map;
    }
    return value;
}
