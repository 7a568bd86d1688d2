/* YAML as a tree whose nodes remember where they were written. Nodes belong to a Pool, and trees
 * share them. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/pool.h"

enum {
    YAML_MAX_BYTES = 1 << 20,
    YAML_MAX_DEPTH = 64,
    YAML_MAX_NODES = 100000
};

typedef enum {
    YAML_BLANK,  /* a key with nothing after it, which changes nothing */
    YAML_DELETE, /* ~ or null */
    YAML_SCALAR,
    YAML_LIST,
    YAML_MAP,
} YamlKind;

typedef struct {
    const char *name;   /* as shown in messages */
    const char *folder; /* what its relative paths start from; absolute */
} YamlSource;

typedef struct {
    const YamlSource *source;
    unsigned line; /* from 1; 0 for text that is not a file */
    unsigned column;
} YamlPlace;

typedef struct YamlNode {
    YamlKind kind;
    YamlPlace place;
    const char *text;       /* of a scalar, untyped: the field table types it */
    const char *saved_text; /* if set, what is written out in place of the text */
    bool quoted;
    bool keeps_deletions;  /* of a map that is laid over another only after it is read back */
    GPtrArray *items;      /* of a list, or a map's values */
    GPtrArray *keys;       /* of a map, as scalars */
    GHashTable *positions; /* of a map: key -> index + 1 */
} YamlNode;

/* One document; an empty one is YAML_BLANK. Messages give lines and columns if `is_file`. */
YamlNode *yaml_parse(Pool *pool, const YamlSource *source, bool is_file, const char *text,
                     size_t size, GError **error);
YamlNode *yaml_read_file(Pool *pool, const char *path, GError **error);

/* Blank and deleted keys are left out. In JSON, unquoted numbers and booleans keep their types. */
char *yaml_to_text(const YamlNode *node);
json_t *yaml_to_json(const YamlNode *node);

YamlNode *yaml_new(Pool *pool, YamlKind kind, YamlPlace place);
YamlNode *yaml_new_scalar(Pool *pool, const char *text, YamlPlace place);

static inline bool yaml_has_value(const YamlNode *node)
{
    return node && node->kind != YAML_BLANK && node->kind != YAML_DELETE;
}

static inline const char *yaml_key_at(const YamlNode *map, size_t index)
{
    return ((const YamlNode *)map->keys->pdata[index])->text;
}

/* NULL if `map` is NULL or not a map, or the key is absent, blank or deleted. */
YamlNode *yaml_get(const YamlNode *map, const char *key);

/* The key's own node, whatever its value; NULL if it is absent. */
YamlNode *yaml_find_key(const YamlNode *map, const char *key);

/* Adds or replaces. Only for a map that no other tree holds yet. */
void yaml_put(YamlNode *map, YamlNode *key, YamlNode *value);

/* A new map without the keys of a NULL-terminated list. */
YamlNode *yaml_without(Pool *pool, const YamlNode *map, const char *const *keys);

/* Maps merge and anything else replaces. Deletions stay in the result, so that they also apply to
 * what is laid under it later. Either tree may be NULL; neither is changed. */
YamlNode *yaml_merge(Pool *pool, YamlNode *base, YamlNode *overlay);

/* "; did you mean 'X'?" or "", from a map's keys. */
const char *yaml_suggest_key(Pool *pool, const YamlNode *map, const char *word);

/* Puts "file:line:column: " before an error's message. */
void yaml_locate_error(GError **error, YamlPlace place);
#define fail_there(error, node) (yaml_locate_error(error, (node)->place), error_failure())
#define fail_at(error, node, ...) \
    (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), fail_there(error, node))
