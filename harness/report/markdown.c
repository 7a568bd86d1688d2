#include "report/markdown.h"

#include <stdbool.h>
#include <string.h>

#include "base/text.h"
#include "report/encoding.h"

#define FOLD_BEGIN "<details><summary>"
#define FOLD_END "</details>"
/* Blocks are indented, so that nothing in them can end them. */
#define BLOCK_INDENT "    "

enum {
    MOST_TEXT_CHARACTERS = 600,
    MOST_BLOCK_BYTES = 12000,
    CLOSING_BYTES = 300,
};

static char *shortened(const char *text)
{
    g_autofree char *printable = text_printable(text);
    if (g_utf8_strlen(printable, -1) <= MOST_TEXT_CHARACTERS)
        return g_steal_pointer(&printable);
    *g_utf8_offset_to_pointer(printable, MOST_TEXT_CHARACTERS) = '\0';
    return g_strconcat(printable, "...", NULL);
}

void markdown_text(GString *out, const char *text)
{
    g_autofree char *shown = shortened(text);
    for (const char *at = shown; *at; at++) {
        bool is_inside_word = at > shown && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (*at == '<' || *at == '>' || *at == '&') {
            g_string_append(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*[]|~$#!", *at) || (*at == '_' && !is_inside_word))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        /* No escape stops a mention, a reference to an issue or a bare link; a gap does. */
        if (*at == '@' || *at == '#' || g_str_has_prefix(at, "://"))
            g_string_append(out, "&#8203;");
    }
}

void markdown_code(GString *out, const char *text)
{
    g_autofree char *shown = shortened(text);
    g_autoptr(GString) code = g_string_new(shown);
    /* In a table a bar needs a backslash, even here, and one that is there already would undo it.
     */
    g_string_replace(code, "\\|", "\\ |", 0);
    g_string_replace(code, "|", "\\|", 0);
    g_autoptr(GString) ticks = g_string_new("`");
    while (strstr(code->str, ticks->str))
        g_string_append_c(ticks, '`');
    const char *gap = ticks->len > 1 || !code->len ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", ticks->str, gap, code->str, gap, ticks->str);
}

void markdown_block(GString *out, const char *lines)
{
    g_autofree char *printable = text_printable_lines(lines);
    g_auto(GStrv) each = g_strsplit(printable, "\n", -1);
    size_t start = out->len;
    for (char **line = each; *line; line++) {
        if (out->len - start + strlen(*line) > MOST_BLOCK_BYTES) {
            g_string_append(out, BLOCK_INDENT "...\n");
            break;
        }
        g_string_append_printf(out, BLOCK_INDENT "%s\n", *line);
    }
    g_string_append_c(out, '\n');
}

void markdown_fold_begin(GString *out, const char *title)
{
    g_autofree char *shown = shortened(title);
    g_string_append(out, FOLD_BEGIN "<code>");
    append_markup_text(out, shown);
    g_string_append(out, "</code></summary>\n\n");
}

void markdown_fold_end(GString *out)
{
    g_string_append(out, g_str_has_suffix(out->str, "\n\n") ? "" : "\n");
    g_string_append(out, FOLD_END "\n\n");
}

void markdown_fit(GString *out)
{
    if (out->len <= MARKDOWN_MAX_BYTES)
        return;
    const char *end = g_strrstr_len(out->str, MARKDOWN_MAX_BYTES - CLOSING_BYTES, "\n");
    g_string_truncate(out, end ? (size_t)(end + 1 - out->str) : 0);
    const char *opened = g_strrstr(out->str, "\n" FOLD_BEGIN);
    if (opened && !strstr(opened, "\n" FOLD_END))
        markdown_fold_end(out);
    g_string_append(out, "\nThe rest does not fit here; the job's log has it.\n");
}
