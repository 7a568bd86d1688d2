/* Field tables: one description of a section of YAML yields its decoding, defaults, suggestions,
 * JSON Schema and reference page. */
#pragma once

#include <stddef.h>

#include "spec/references.h"

/* Beside each kind: its C type, and its value when the key is absent and has no fallback. */
typedef enum {
    FIELD_TEXT,     /* const char *, NULL */
    FIELD_PATH,     /* const char *, made absolute; NULL */
    FIELD_PATTERN,  /* GRegex *, NULL */
    FIELD_SWITCH,   /* bool, false */
    FIELD_CHOICE,   /* int or an enum: the index in `words`; 0 */
    FIELD_COUNT,    /* int, 0 */
    FIELD_NUMBER,   /* double, NAN */
    FIELD_DURATION, /* double in seconds, NAN */
    FIELD_SIZE,     /* uint64_t in bytes, 0 */
    FIELD_TEXTS,    /* const char *const *, ended by NULL; empty. One value is a list of one. */
    FIELD_PATHS,    /* the same, made absolute */
    FIELD_TEXT_MAP, /* const Pair *, ended by one without a key; empty */
    FIELD_PATH_MAP, /* the same, made absolute */
    FIELD_TREE,     /* YamlNode *: a map of anything, expanded; empty */
    FIELD_SECTION,  /* a struct that begins with a Section, in place */
    FIELD_SECTIONS, /* GPtrArray * of such structs, from a list; empty */
    FIELD_NAMED_SECTIONS, /* the same, from a map of their names */
    FIELD_LAYERING,       /* taken out before decoding, and only described here */
} FieldKind;

typedef struct Field {
    const char *key; /* NULL ends a table */
    FieldKind kind;
    size_t offset;
    const char *help;
    const char *fallback; /* decoded when the key is absent */
    bool required;
    /* A choice's values. A number or duration takes them as NAN, and a path as they are. */
    const char *const *words;
    double min, max; /* of a count, number, duration or size; no upper limit if max is 0 */
    const struct Field *fields; /* of a section; for a tree, those that are checked elsewhere */
    size_t size;                /* of a section's struct */
} Field;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A path that begins so names a file built into the program. */
#define SHIPPED_PREFIX "shipped:"

typedef struct {
    const char *name;     /* its key, in a map of named sections */
    const YamlNode *yaml; /* an empty map if the section is absent */
} Section;

typedef struct {
    const char *key;
    const char *value;
    const YamlNode *key_yaml;
} Pair;

/* Fills a struct that begins with a Section. Everything it points to belongs to the scope's pool.
 */
bool fields_decode(const Field *fields, const YamlNode *map, Scope *scope, void *out,
                   GError **error);

/* The same for one field, whose struct is `out`; `map` is the one that holds its key. */
bool field_decode(const Field *field, const YamlNode *map, Scope *scope, void *out, GError **error);

const Field *fields_find(const Field *fields, const char *key);

/* Where a key's value was written, or else the section: for errors found after decoding. */
const YamlNode *section_at(const Section *section, const char *key);

/* Draft-07 JSON Schema. No key is required, since any may come from an extended spec. */
json_t *fields_schema(const Field *fields);

/* Markdown: a table for each section. */
char *fields_reference(const Field *fields);
