#include "report/page.h"

#include <string.h>

#include "base/assets.h"
#include "report/encoding.h"

const char *page_asset(const char *name)
{
    g_autofree char *path = g_strconcat("harness/report/web/", name, NULL);
    const Asset *asset = asset_find(path);
    g_assert(asset);
    return asset->data;
}

/* The template between two of its marks; NULL stands for either end. */
static void append_template(GString *page, const char *after, const char *before)
{
    const char *start = page_asset("page.html");
    if (after)
        start = strstr(start, after) + strlen(after);
    g_string_append_len(page, start, before ? strstr(start, before) - start : -1);
}

void page_begin(GString *page, const char *title)
{
    append_template(page, NULL, "{{title}}");
    append_markup_text(page, title);
    append_template(page, "{{title}}", "{{content}}");
    page_add_style(page, "page.css");
}

void page_add_style(GString *page, const char *asset)
{
    g_string_append(page, "<style>\n");
    g_string_append(page, page_asset(asset));
    g_string_append(page, "</style>\n");
}

/* Without a '<' nothing can end the element or open a comment. In JSON it occurs only in strings,
 * where the escape means the same. */
static void append_without_tags(GString *page, const char *json)
{
    for (const char *tag; (tag = strchr(json, '<')); json = tag + 1) {
        g_string_append_len(page, json, tag - json);
        g_string_append(page, "\\u003c");
    }
    g_string_append(page, json);
}

static void append_gzipped(GString *page, const char *json)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    append_gzip(packed, json, strlen(json), 6);
    g_autofree char *base64 = base64_of(packed);
    g_string_append(page, base64);
}

void page_add_json_text(GString *page, const char *name, const char *json, DataPacking packing)
{
    const char *type = packing == DATA_PLAIN ? "application/json" : "application/gzip";
    g_string_append_printf(page, "<script type=\"%s\" id=\"data-%s\">", type, name);
    if (packing == DATA_PLAIN)
        append_without_tags(page, json);
    else
        append_gzipped(page, json);
    g_string_append(page, "</script>\n");
}

void page_add_json(GString *page, const char *name, const json_t *value, DataPacking packing)
{
    g_autofree char *json = json_to_text(value, false);
    page_add_json_text(page, name, json, packing);
}

/* `seen` holds the sources that are already in the page. */
static void append_module(GString *page, const char *name, GPtrArray *seen)
{
    const char *source = page_asset(name);
    if (g_ptr_array_find(seen, source, NULL))
        return;
    g_ptr_array_add(seen, (char *)source);
    for (const char *import; (import = strstr(source, "\nimport {"));) {
        const char *file = strstr(import, "\"./") + strlen("\"./");
        g_autofree char *imported = g_strndup(file, strcspn(file, "\""));
        append_module(page, imported, seen);
        source = strchr(file, '\n');
    }
    g_string_append(page, source);
}

void page_end(GString *page, const char *script)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    g_string_append(page, "<script type=\"module\">\n");
    append_module(page, script, seen);
    g_string_append(page, "</script>\n");
    append_template(page, "{{content}}", NULL);
}
