/* A field table as JSON Schema and as a reference page. */
#include "spec/fields.h"

static json_t *scalar_schema(void)
{
    return json_pack("{s:[ssss]}", "type", "string", "number", "boolean", "null");
}

static json_t *map_schema(json_t *values)
{
    return json_pack("{s:[ss], s:o}", "type", "object", "null", "additionalProperties", values);
}

/* Any value may be a ${...} reference, which is a string, or ~, which is null. */
static json_t *or_reference(json_t *schema)
{
    return json_pack("{s:[o, {s:[ss], s:s}]}", "anyOf", schema, "type", "string", "null", "pattern",
                     "\\$\\{");
}

static json_t *section_schema(const Field *fields);

static json_t *value_schema(const Field *field)
{
    switch (field->kind) {
    case FIELD_SWITCH:
        return or_reference(json_pack("{s:s}", "type", "boolean"));
    case FIELD_CHOICE:
        return or_reference(json_pack("{s:o}", "enum", json_texts(field->words)));
    case FIELD_COUNT:
        return or_reference(json_pack("{s:s, s:i}", "type", "integer", "minimum", (int)field->min));
    case FIELD_TEXT:
    case FIELD_PATH:
    case FIELD_PATTERN:
    case FIELD_NUMBER:
    case FIELD_DURATION:
    case FIELD_SIZE:
        return scalar_schema();
    case FIELD_TEXTS:
    case FIELD_PATHS:
        return json_pack("{s:[o, {s:s, s:o}]}", "anyOf", scalar_schema(), "type", "array", "items",
                         scalar_schema());
    case FIELD_TEXT_MAP:
    case FIELD_PATH_MAP:
        return map_schema(scalar_schema());
    case FIELD_TREE:
    case FIELD_SECTION:
        return field->fields ? section_schema(field->fields) : map_schema(json_true());
    case FIELD_SECTIONS:
        return json_pack("{s:[ss], s:o}", "type", "array", "null", "items",
                         section_schema(field->fields));
    case FIELD_NAMED_SECTIONS:
        return map_schema(section_schema(field->fields));
    case FIELD_LAYERING:
        break;
    }
    return field->fields ? section_schema(field->fields) : json_object();
}

static json_t *section_schema(const Field *fields)
{
    json_t *properties = json_object();
    for (const Field *field = fields; field->key; field++) {
        json_t *schema = value_schema(field);
        json_object_set_new(schema, "description", json_text(field->help));
        json_object_set_new(properties, field->key, schema);
    }
    json_t *schema = map_schema(json_false());
    json_object_set_new(schema, "properties", properties);
    return schema;
}

json_t *fields_schema(const Field *fields)
{
    json_t *schema = json_pack("{s:s}", "$schema", "http://json-schema.org/draft-07/schema#");
    json_object_update_new(schema, section_schema(fields));
    return schema;
}

static void append_row(GString *page, const Field *field)
{
    static const char *const kind_names[] = {
        [FIELD_TEXT] = "text",
        [FIELD_PATH] = "path",
        [FIELD_PATTERN] = "regular expression",
        [FIELD_SWITCH] = "`true`, `false`",
        [FIELD_CHOICE] = "",
        [FIELD_COUNT] = "whole number",
        [FIELD_NUMBER] = "number",
        [FIELD_DURATION] = "duration",
        [FIELD_SIZE] = "size",
        [FIELD_TEXTS] = "list",
        [FIELD_PATHS] = "list of paths",
        [FIELD_TEXT_MAP] = "map",
        [FIELD_PATH_MAP] = "map to paths",
        [FIELD_TREE] = "map",
        [FIELD_SECTION] = "section",
        [FIELD_SECTIONS] = "list of sections",
        [FIELD_NAMED_SECTIONS] = "sections by name",
        [FIELD_LAYERING] = "see [Specs](specs.md)",
    };
    g_string_append_printf(page, "| `%s` | %s", field->key, kind_names[field->kind]);
    for (const char *const *word = field->words; word && *word; word++)
        g_string_append_printf(
            page, "%s`%s`", field->kind == FIELD_CHOICE && word == field->words ? "" : ", ", *word);
    if (field->fallback)
        g_string_append_printf(page, " | `%s`", field->fallback);
    else
        g_string_append(page, field->required ? " | required" : " |");
    g_string_append_printf(page, " | %s |\n", field->help);
}

static void append_section(GString *page, const char *path, const Field *fields)
{
    g_string_append_printf(page, *path ? "\n## `%s`\n" : "\n## Top level%s\n", path);
    g_string_append(page, "\n| key | value | default | meaning |\n|---|---|---|---|\n");
    for (const Field *field = fields; field->key; field++)
        append_row(page, field);
    for (const Field *field = fields; field->key; field++) {
        /* The other kinds with fields repeat a section that has a table of its own. */
        if (field->kind < FIELD_SECTION || field->kind == FIELD_LAYERING)
            continue;
        g_autofree char *below = g_strconcat(path, *path ? "." : "", field->key,
                                             field->kind == FIELD_SECTIONS         ? "[]"
                                             : field->kind == FIELD_NAMED_SECTIONS ? ".NAME"
                                                                                   : "",
                                             NULL);
        append_section(page, below, field->fields);
    }
}

char *fields_reference(const Field *fields)
{
    GString *page = g_string_new(NULL);
    append_section(page, "", fields);
    return g_string_free(page, FALSE);
}
