/* Writes a tree as YAML or JSON. */
#include <yaml.h>

#include "spec/yaml_tree.h"

static const char *written_text(const YamlNode *scalar)
{
    return scalar->saved_text ? scalar->saved_text : scalar->text;
}

static int add_scalar(yaml_document_t *document, const YamlNode *node)
{
    const char *text = node->kind == YAML_SCALAR ? written_text(node) : "~";
    yaml_scalar_style_t style = strchr(text, '\n')       ? YAML_LITERAL_SCALAR_STYLE
                                : node->quoted || !*text ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                                         : YAML_ANY_SCALAR_STYLE;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)valid, -1, style);
}

static int add_node(yaml_document_t *document, const YamlNode *node)
{
    if (node->kind == YAML_LIST) {
        int list = yaml_document_add_sequence(document, NULL, YAML_ANY_SEQUENCE_STYLE);
        for (size_t i = 0; i < node->items->len; i++)
            yaml_document_append_sequence_item(document, list,
                                               add_node(document, node->items->pdata[i]));
        return list;
    }
    if (node->kind != YAML_MAP)
        return add_scalar(document, node);
    int map = yaml_document_add_mapping(document, NULL, YAML_ANY_MAPPING_STYLE);
    for (size_t i = 0; i < node->items->len; i++) {
        const YamlNode *value = node->items->pdata[i];
        if (value->kind == YAML_BLANK || (value->kind == YAML_DELETE && !node->keeps_deletions))
            continue;
        int key = add_scalar(document, node->keys->pdata[i]);
        yaml_document_append_mapping_pair(document, map, key, add_node(document, value));
    }
    return map;
}

static int append_to_string(void *string, unsigned char *bytes, size_t size)
{
    g_string_append_len(string, (const char *)bytes, (gssize)size);
    return 1;
}

char *yaml_to_text(const YamlNode *node)
{
    GString *text = g_string_new(NULL);
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, node);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_to_string, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}

static json_t *scalar_to_json(const YamlNode *node)
{
    const char *text = written_text(node);
    g_autoptr(json_t) typed = node->quoted ? NULL : json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_is_number(typed) && !json_is_boolean(typed))
        return json_text(text);
    /* A version such as 1.10 is not the number 1.1. */
    g_autofree char *again = g_strchomp(json_to_text(typed, false));
    return strcmp(again, text) == 0 ? g_steal_pointer(&typed) : json_text(text);
}

json_t *yaml_to_json(const YamlNode *node)
{
    if (!yaml_has_value(node))
        return json_null();
    if (node->kind == YAML_SCALAR)
        return scalar_to_json(node);
    json_t *json = node->kind == YAML_LIST ? json_array() : json_object();
    for (size_t i = 0; i < node->items->len; i++) {
        const YamlNode *item = node->items->pdata[i];
        if (node->kind == YAML_LIST)
            json_array_append_new(json, yaml_to_json(item));
        else if (yaml_has_value(item))
            json_object_set_new(json, yaml_key_at(node, i), yaml_to_json(item));
    }
    return json;
}
