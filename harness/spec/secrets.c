#include "spec/secrets.h"

#define SECRET_WORDS "(?:password|passwd|secret|token|credential)"

struct Secrets {
    Pool *pool;
    GHashTable *names; /* value -> the name that refers to it */
    GHashTable *used_names;
    GRegex *secret_key;
    GRegex *secret_assignment;
};

Secrets *secrets_new(Pool *pool)
{
    GDestroyNotify free_table = (GDestroyNotify)g_hash_table_unref;
    GDestroyNotify free_regex = (GDestroyNotify)g_regex_unref;
    Secrets *secrets = pool_alloc(pool, sizeof *secrets);
    secrets->pool = pool;
    secrets->names = pool_keep(pool, g_hash_table_new(g_str_hash, g_str_equal), free_table);
    secrets->used_names = pool_keep(pool, g_hash_table_new(g_str_hash, g_str_equal), free_table);
    GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;
    secrets->secret_key = pool_keep(pool, g_regex_new(SECRET_WORDS, flags, 0, NULL), free_regex);
    secrets->secret_assignment = pool_keep(
        pool,
        g_regex_new("(" SECRET_WORDS "[\\w.-]{0,64})[\"']? *[=:] *(?|\"([^\"\\n]+)\"|'([^'\\n]+)'"
                    "|([^\\s\"',;&]+))",
                    flags, 0, NULL),
        free_regex);
    return secrets;
}

void secrets_add(Secrets *secrets, const char *name, const char *value)
{
    if (!*value || g_hash_table_contains(secrets->names, value))
        return;
    const char *unique = pool_text(secrets->pool, g_strdup(name));
    if (g_hash_table_contains(secrets->used_names, unique))
        unique = pool_printf(secrets->pool, "%s_%u", name, g_hash_table_size(secrets->names) + 1);
    g_hash_table_add(secrets->used_names, (char *)unique);
    g_hash_table_insert(secrets->names, (char *)pool_text(secrets->pool, g_strdup(value)),
                        (char *)unique);
}

static bool is_word_at(const char *text, size_t size, const char *at, size_t length)
{
    return (at == text || !g_ascii_isalnum(at[-1])) &&
           (at + length == text + size || !g_ascii_isalnum(at[length]));
}

/* The next place from `from` where the text shows the secret. */
static char *find_secret(const char *text, size_t size, const char *from, const char *secret)
{
    size_t length = strlen(secret);
    char *at = NULL;
    while ((at = memmem(from, size - (size_t)(from - text), secret, length)) &&
           length < SECRET_DISTINCTIVE_LENGTH && !is_word_at(text, size, at, length))
        from = at + 1;
    return at;
}

static char *replace_secret(const char *text, const char *secret, const char *replacement)
{
    GString *replaced = g_string_new(NULL);
    const char *rest = text;
    size_t size = strlen(text);
    for (const char *at; (at = find_secret(text, size, rest, secret)); rest = at + strlen(secret)) {
        g_string_append_len(replaced, rest, at - rest);
        g_string_append(replaced, replacement);
    }
    g_string_append(replaced, rest);
    return g_string_free(replaced, FALSE);
}

static void save_as_reference(const Secrets *secrets, YamlNode *scalar, const char *value)
{
    const char *reference = pool_printf(secrets->pool, "${secret:%s}",
                                        (char *)g_hash_table_lookup(secrets->names, value));
    const char *text = scalar->saved_text ? scalar->saved_text : scalar->text;
    if (!strstr(text, reference))
        scalar->saved_text = pool_text(secrets->pool, replace_secret(text, value, reference));
}

static void take_secret(Secrets *secrets, const char *key, YamlNode *scalar, const char *value)
{
    /* A switch such as tokenAuthEnabled hides nothing. */
    if (!*value || !g_ascii_strcasecmp(value, "true") || !g_ascii_strcasecmp(value, "false"))
        return;
    g_autofree char *name = g_ascii_strup(key + strspn(key, "-"), -1);
    secrets_add(secrets, g_strcanon(name, G_CSET_A_2_Z G_CSET_DIGITS, '_'), value);
    save_as_reference(secrets, scalar, value);
}

void secrets_inspect(Secrets *secrets, const char *key, YamlNode *scalar, const char *value)
{
    if (key && g_regex_match(secrets->secret_key, key, 0, NULL)) {
        take_secret(secrets, key, scalar, value);
        /* Part of it is spelt out and part is a reference: the whole has to go. */
        const char *name = g_hash_table_lookup(secrets->names, value);
        const char *end = strchr(scalar->text, '}');
        if (name && !(g_str_has_prefix(scalar->text, "${") && end && !end[1]))
            scalar->saved_text = pool_printf(secrets->pool, "${secret:%s}", name);
        return;
    }
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(secrets->secret_assignment, value, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *secret = g_match_info_fetch(match, 2);
        take_secret(secrets, name, scalar, secret);
    }
}

bool secrets_are_empty(const Secrets *secrets)
{
    return g_hash_table_size(secrets->names) == 0;
}

static int longer_first(const void *a, const void *b)
{
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    return a_length == b_length ? strcmp(a, b) : a_length > b_length ? -1 : 1;
}

/* Longest first, since one secret may contain another. */
static GList *values_of(const Secrets *secrets)
{
    return g_list_sort(g_hash_table_get_keys(secrets->names), longer_first);
}

static void hide_copies(const Secrets *secrets, const GList *values, YamlNode *node, bool is_param)
{
    for (size_t i = 0; node->items && i < node->items->len; i++)
        hide_copies(secrets, values, node->items->pdata[i], is_param);
    /* Inside a reference, a secret that is also a role's name has to stay. */
    if (node->kind != YAML_SCALAR || strstr(node->text, "${"))
        return;
    for (const GList *value = values; value; value = value->next)
        if (strlen(value->data) >= SECRET_DISTINCTIVE_LENGTH ||
            (is_param && strcmp(node->text, value->data) == 0))
            save_as_reference(secrets, node, value->data);
}

void secrets_hide_copies(const Secrets *secrets, YamlNode *spec)
{
    g_autoptr(GList) values = values_of(secrets);
    for (size_t i = 0; values && i < spec->keys->len; i++)
        hide_copies(secrets, values, spec->items->pdata[i],
                    strcmp(yaml_key_at(spec, i), "params") == 0);
}

static void blank(const Secrets *secrets, char *text, size_t size, size_t shortest)
{
    g_autoptr(GList) values = values_of(secrets);
    for (const GList *value = values; value; value = value->next) {
        size_t length = strlen(value->data);
        for (char *at = text; length >= shortest && (at = find_secret(text, size, at, value->data));
             at += length)
            memset(at, '*', length);
    }
}

void secrets_blank_text(const Secrets *secrets, char *text, size_t size)
{
    blank(secrets, text, size, 1);
}

void secrets_blank_binary(const Secrets *secrets, char *data, size_t size)
{
    blank(secrets, data, size, SECRET_DISTINCTIVE_LENGTH);
}

char *secrets_mask(const Secrets *secrets, const char *text)
{
    char *masked = g_strdup(text);
    g_autoptr(GList) values = values_of(secrets);
    for (const GList *value = values; value; value = value->next) {
        g_autofree char *before = masked;
        masked = replace_secret(before, value->data, "***");
    }
    return masked;
}
