#include "spec/yaml_tree.h"

#include "base/text.h"

YamlNode *yaml_new(Pool *pool, YamlKind kind, YamlPlace place)
{
    YamlNode *node = pool_alloc(pool, sizeof *node);
    node->kind = kind;
    node->place = place;
    if (kind == YAML_LIST || kind == YAML_MAP)
        node->items = pool_array(pool);
    if (kind == YAML_MAP) {
        node->keys = pool_array(pool);
        node->positions = pool_keep(pool, g_hash_table_new(g_str_hash, g_str_equal),
                                    (GDestroyNotify)g_hash_table_unref);
    }
    return node;
}

YamlNode *yaml_new_scalar(Pool *pool, const char *text, YamlPlace place)
{
    YamlNode *node = yaml_new(pool, YAML_SCALAR, place);
    node->text = pool_text(pool, g_strdup(text));
    return node;
}

/* From 1; 0 if it is absent. */
static size_t position_of(const YamlNode *map, const char *key)
{
    if (!map || map->kind != YAML_MAP)
        return 0;
    return GPOINTER_TO_SIZE(g_hash_table_lookup(map->positions, key));
}

YamlNode *yaml_get(const YamlNode *map, const char *key)
{
    size_t position = position_of(map, key);
    YamlNode *value = position ? map->items->pdata[position - 1] : NULL;
    return yaml_has_value(value) ? value : NULL;
}

YamlNode *yaml_find_key(const YamlNode *map, const char *key)
{
    size_t position = position_of(map, key);
    return position ? map->keys->pdata[position - 1] : NULL;
}

void yaml_put(YamlNode *map, YamlNode *key, YamlNode *value)
{
    size_t position = position_of(map, key->text);
    if (position) {
        map->keys->pdata[position - 1] = key;
        map->items->pdata[position - 1] = value;
        return;
    }
    g_ptr_array_add(map->keys, key);
    g_ptr_array_add(map->items, value);
    g_hash_table_insert(map->positions, (char *)key->text, GSIZE_TO_POINTER(map->keys->len));
}

YamlNode *yaml_without(Pool *pool, const YamlNode *map, const char *const *keys)
{
    YamlNode *rest = yaml_new(pool, YAML_MAP, map->place);
    for (size_t i = 0; i < map->keys->len; i++)
        if (!g_strv_contains(keys, yaml_key_at(map, i)))
            yaml_put(rest, map->keys->pdata[i], map->items->pdata[i]);
    return rest;
}

YamlNode *yaml_merge(Pool *pool, YamlNode *base, YamlNode *overlay)
{
    if (!overlay || (base && overlay->kind == YAML_BLANK))
        return base;
    if (!base || base->kind != YAML_MAP || overlay->kind != YAML_MAP)
        return overlay;

    YamlNode *merged = yaml_without(pool, base, (const char *const[]){NULL});
    merged->place = overlay->place;
    for (size_t i = 0; i < overlay->keys->len; i++) {
        size_t position = position_of(base, yaml_key_at(overlay, i));
        YamlNode *under = position ? base->items->pdata[position - 1] : NULL;
        yaml_put(merged, overlay->keys->pdata[i],
                 yaml_merge(pool, under, overlay->items->pdata[i]));
    }
    return merged;
}

const char *yaml_suggest_key(Pool *pool, const YamlNode *map, const char *word)
{
    GPtrArray *keys = pool_array(pool);
    for (size_t i = 0; map && map->kind == YAML_MAP && i < map->keys->len; i++)
        if (yaml_has_value(map->items->pdata[i]) && strcmp(yaml_key_at(map, i), word) != 0)
            g_ptr_array_add(keys, (char *)yaml_key_at(map, i));
    g_ptr_array_add(keys, NULL);
    return pool_text(pool, text_suggestion(word, (const char *const *)keys->pdata));
}

void yaml_locate_error(GError **error, YamlPlace place)
{
    if (place.line)
        error_add_context(error, "%s:%u:%u", place.source->name, place.line, place.column);
    else
        error_add_context(error, "%s", place.source->name);
}
