#include "spec/cases.h"

#include "spec/fields.h"

static bool evaluate(const YamlNode *condition, Scope *facts, bool *holds, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple(" *([<>=!]=|[<>]) *", condition->text, 0, 0);
    if (g_strv_length(words) != 3)
        return fail_at(error, condition,
                       "a condition is PATH, one of == != < <= > >=, and a value");
    const char *value = scope_look_up(facts, words[0], condition, error);
    if (!value)
        return false;
    g_autofree char *left = g_ascii_strdown(value, -1);
    g_autofree char *right = g_ascii_strdown(words[2], -1);
    /* This orders whole numbers and versions alike. */
    int order = strverscmp(left, right);
    const char *comparison = words[1];
    *holds = comparison[0] == '!' ? order != 0
                                  : strchr(comparison, order < 0   ? '<'
                                                       : order > 0 ? '>'
                                                                   : '=') != NULL;
    return true;
}

bool cases_choose(const YamlNode *cases, Scope *facts, GPtrArray *parts, GError **error)
{
    if (cases && cases->kind != YAML_LIST)
        return fail_at(error, cases, "'cases' takes a list");
    for (size_t i = 0; cases && i < cases->items->len; i++) {
        const YamlNode *item = cases->items->pdata[i];
        const YamlNode *condition = yaml_get(item, "when");
        if (!condition || condition->kind != YAML_SCALAR)
            return fail_at(error, item, "a case needs a condition, such as 'when: params.x == 1'");
        if (yaml_get(item, "extends") || yaml_get(item, "cases"))
            return fail_at(error, item, "a case cannot hold 'extends' or 'cases'");
        bool holds = false;
        if (!evaluate(condition, facts, &holds, error))
            return false;
        if (holds)
            g_ptr_array_add(parts, yaml_without(facts->pool, item, WORDS("when")));
    }
    return true;
}
