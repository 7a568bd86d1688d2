#include "formats/jfr_metadata.h"

#include "formats/jfr_codec.h"

enum {
    MAX_ELEMENT_DEPTH = 32
};

/* An element of the metadata's tree. They are listed depth first. */
typedef struct {
    const char *name;
    size_t first_attribute; /* keys and values alternate */
    size_t attribute_count;
    size_t end; /* the index after its last descendant */
} Element;

typedef struct {
    Cursor cursor;
    GPtrArray *strings;
    GPtrArray *attributes;
    GArray *elements;
    JfrMetadata *metadata;
} Parser;

static const Element *element_at(const Parser *parser, size_t index)
{
    return &g_array_index(parser->elements, Element, index);
}

static void read_strings(Parser *parser)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t left = jfr_count(&parser->cursor); left; left--) {
        jfr_read_string(&parser->cursor, g_string_truncate(text, 0));
        g_ptr_array_add(parser->strings,
                        g_string_chunk_insert(parser->metadata->strings, text->str));
    }
}

static const char *read_string_index(Parser *parser)
{
    uint64_t index = jfr_varint(&parser->cursor);
    if (index < parser->strings->len)
        return parser->strings->pdata[index];
    cursor_fail(&parser->cursor);
    return "";
}

static void read_element(Parser *parser, int depth)
{
    if (depth > MAX_ELEMENT_DEPTH)
        cursor_fail(&parser->cursor);
    Element element = {read_string_index(parser), parser->attributes->len};
    element.attribute_count = jfr_count(&parser->cursor);
    for (size_t i = 0; i < element.attribute_count * 2; i++)
        g_ptr_array_add(parser->attributes, (char *)read_string_index(parser));
    size_t index = parser->elements->len;
    g_array_append_val(parser->elements, element);
    for (size_t left = jfr_count(&parser->cursor); left && !parser->cursor.overrun; left--)
        read_element(parser, depth + 1);
    g_array_index(parser->elements, Element, index).end = parser->elements->len;
}

static const char *attribute(const Parser *parser, const Element *element, const char *key)
{
    for (size_t i = 0; i < element->attribute_count; i++) {
        gpointer *pair = &parser->attributes->pdata[element->first_attribute + 2 * i];
        if (*(const char *)pair[0] == *key && strcmp(pair[0], key) == 0)
            return pair[1];
    }
    return NULL;
}

static int64_t number_attribute(const Parser *parser, const Element *element, const char *key)
{
    const char *text = attribute(parser, element, key);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static bool attribute_is(const Parser *parser, const Element *element, const char *key,
                         const char *value)
{
    return g_strcmp0(attribute(parser, element, key), value) == 0;
}

static const JfrType *class_attribute(const Parser *parser, const Element *element)
{
    return jfr_metadata_type(parser->metadata,
                             (uint64_t)number_attribute(parser, element, "class"));
}

static const char *modern_name(JfrMetadata *metadata, const char *name)
{
    static const char *const renamings[][2] = {
        {"com.oracle.jfr.types.", "jdk.types."},
        {"com.oracle.jdk.", "jdk."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(renamings); i++) {
        if (g_str_has_prefix(name, renamings[i][0])) {
            g_autofree char *modern =
                g_strconcat(renamings[i][1], name + strlen(renamings[i][0]), NULL);
            return g_string_chunk_insert(metadata->strings, modern);
        }
    }
    return name;
}

static JfrKind kind_of(const char *name)
{
    static const char *const names[] = {
        [JFR_BOOLEAN] = "boolean", [JFR_BYTE] = "byte",     [JFR_CHAR] = "char",
        [JFR_SHORT] = "short",     [JFR_INT] = "int",       [JFR_LONG] = "long",
        [JFR_FLOAT] = "float",     [JFR_DOUBLE] = "double", [JFR_STRING] = "java.lang.String",
    };
    for (size_t kind = JFR_BOOLEAN; kind < G_N_ELEMENTS(names); kind++)
        if (strcmp(name, names[kind]) == 0)
            return (JfrKind)kind;
    return JFR_STRUCT;
}

static bool declare_type(Parser *parser, const Element *element)
{
    JfrMetadata *metadata = parser->metadata;
    const char *name = attribute(parser, element, "name");
    if (!name)
        return false;
    JfrType *type = &metadata->types[metadata->type_count];
    *type = (JfrType){
        .id = (uint64_t)number_attribute(parser, element, "id"),
        .index = metadata->type_count++,
        .name = modern_name(metadata, name),
        .declared_name = name,
        .kind = kind_of(name),
        .is_event = attribute_is(parser, element, "superType", "jdk.jfr.Event"),
        .is_simple = attribute_is(parser, element, "simpleType", "true"),
    };
    key_map_set(&metadata->index_by_id, type->id, type->index + 1);
    if (type->kind == JFR_STRING)
        metadata->string_type = type;
    metadata->from_async_profiler |=
        g_str_has_prefix(name, "profiler.types.") || strcmp(name, "profiler.Log") == 0;
    return true;
}

static int64_t nanoseconds_in(const char *unit, int64_t fallback)
{
    static const struct {
        const char *prefix;
        int64_t ns;
    } units[] = {{"TICKS", 0},
                 {"NANOSECONDS", 1},
                 {"MICROSECONDS", 1000},
                 {"MILLISECONDS", 1000000},
                 {"SECONDS", 1000000000}};
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (g_str_has_prefix(unit, units[i].prefix))
            return units[i].ns;
    return fallback;
}

static void annotate_field(JfrField *field, const char *annotation, const char *value)
{
    if (strcmp(annotation, "Label") == 0) {
        field->label = value;
    } else if (strcmp(annotation, "Unsigned") == 0) {
        field->is_unsigned = true;
    } else if (strcmp(annotation, "Frequency") == 0) {
        field->per_second = true;
    } else if (strcmp(annotation, "Timestamp") == 0) {
        field->unit = JFR_UNIT_TIMESTAMP;
        field->unit_ns = nanoseconds_in(value, 1000000);
    } else if (strcmp(annotation, "Timespan") == 0) {
        field->unit = JFR_UNIT_TIMESPAN;
        field->unit_ns = nanoseconds_in(value, 1);
    } else if (strcmp(annotation, "DataAmount") == 0) {
        field->unit = g_strcmp0(value, "BITS") == 0 ? JFR_UNIT_BITS : JFR_UNIT_BYTES;
    } else if (strcmp(annotation, "Percentage") == 0) {
        field->unit = JFR_UNIT_PERCENTAGE;
    } else if (strcmp(annotation, "MemoryAddress") == 0) {
        field->unit = JFR_UNIT_ADDRESS;
    }
}

/* "Label" for jdk.jfr.Label; "" for an element that is not one of the JDK's annotations. */
static const char *annotation_name(const Parser *parser, const Element *element)
{
    static const char package[] = "jdk.jfr.";
    const JfrType *type =
        strcmp(element->name, "annotation") == 0 ? class_attribute(parser, element) : NULL;
    return type && g_str_has_prefix(type->name, package) ? type->name + strlen(package) : "";
}

static bool define_field(const Parser *parser, size_t index, JfrField *field)
{
    const Element *element = element_at(parser, index);
    *field = (JfrField){
        .name = attribute(parser, element, "name"),
        .type = class_attribute(parser, element),
        .pooled = attribute_is(parser, element, "constantPool", "true"),
        .array = number_attribute(parser, element, "dimension") > 0,
    };
    for (size_t i = index + 1; i < element->end; i = element_at(parser, i)->end) {
        const Element *child = element_at(parser, i);
        annotate_field(field, annotation_name(parser, child), attribute(parser, child, "value"));
    }
    return field->name && field->type;
}

static bool define_type(const Parser *parser, size_t index, JfrType *type)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(JfrField));
    bool only_varints = true;
    for (size_t i = index + 1; i < element_at(parser, index)->end; i = element_at(parser, i)->end) {
        const Element *child = element_at(parser, i);
        const char *annotation = annotation_name(parser, child);
        if (strcmp(annotation, "Label") == 0) {
            type->label = attribute(parser, child, "value");
        } else if (strcmp(annotation, "Description") == 0) {
            type->description = attribute(parser, child, "value");
        } else if (strcmp(child->name, "field") == 0 && type->kind == JFR_STRUCT) {
            JfrField field;
            if (!define_field(parser, i, &field))
                return false;
            only_varints &= jfr_field_is_varint(&field);
            g_array_append_val(fields, field);
        }
    }
    type->fields = g_array_steal(fields, &type->field_count);
    type->is_simple &= type->field_count == 1;
    if (type->kind == JFR_STRUCT)
        type->varint_count = only_varints ? type->field_count : 0;
    else
        type->varint_count = jfr_field_is_varint(&(JfrField){.type = type});
    return true;
}

/* Types refer forward, so all are declared before any is defined. */
static bool build_types(Parser *parser)
{
    JfrMetadata *metadata = parser->metadata;
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < parser->elements->len;) {
        const Element *element = element_at(parser, i);
        bool is_class = strcmp(element->name, "class") == 0;
        if (is_class)
            g_array_append_val(classes, i);
        if (strcmp(element->name, "region") == 0) {
            metadata->gmt_offset_ms = number_attribute(parser, element, "gmtOffset");
            metadata->dst_ms = number_attribute(parser, element, "dst");
        }
        i = is_class ? element->end : i + 1;
    }
    metadata->types = g_new0(JfrType, classes->len);
    for (size_t i = 0; i < classes->len; i++)
        if (!declare_type(parser, element_at(parser, g_array_index(classes, size_t, i))))
            return false;
    for (size_t i = 0; i < classes->len; i++)
        if (!define_type(parser, g_array_index(classes, size_t, i), &metadata->types[i]))
            return false;
    return true;
}

JfrMetadata *jfr_metadata_parse(Cursor cursor)
{
    g_autoptr(JfrMetadata) metadata = g_new0(JfrMetadata, 1);
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    g_autoptr(GPtrArray) attributes = g_ptr_array_new();
    g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(Element));
    metadata->strings = g_string_chunk_new(16384);
    Parser parser = {cursor, strings, attributes, elements, metadata};
    read_strings(&parser);
    read_element(&parser, 0);
    return !parser.cursor.overrun && build_types(&parser) ? g_steal_pointer(&metadata) : NULL;
}

void jfr_metadata_free(JfrMetadata *metadata)
{
    if (!metadata)
        return;
    for (size_t i = 0; i < metadata->type_count; i++)
        g_free(metadata->types[i].fields);
    g_free(metadata->types);
    key_map_clear(&metadata->index_by_id);
    g_string_chunk_free(metadata->strings);
    g_free(metadata);
}

const JfrType *jfr_metadata_find(const JfrMetadata *metadata, const char *name)
{
    for (size_t i = 0; i < metadata->type_count; i++)
        if (strcmp(metadata->types[i].name, name) == 0)
            return &metadata->types[i];
    return NULL;
}

const JfrField *jfr_type_field(const JfrType *type, const char *name)
{
    for (size_t i = 0; type && i < type->field_count; i++)
        if (strcmp(type->fields[i].name, name) == 0)
            return &type->fields[i];
    return NULL;
}
