#include "base/text.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_WORD = 64
};

/* Edits that turn one word into the other, ignoring case; swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_WORD);
    size_t b_length = strnlen(b, LONGEST_WORD);
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            size_t best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

char *text_suggestion(const char *word, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t nearest_distance = strlen(word) / 3 + 2;
    for (; *candidates; candidates++) {
        size_t distance = edit_distance(word, *candidates);
        if (distance < nearest_distance) {
            nearest = *candidates;
            nearest_distance = distance;
        }
    }
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}

static char *escape_controls(const char *text, bool keep_layout)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_layout = character == '\n' || character == '\t';
        if (!g_unichar_iscntrl(character) || (is_layout && keep_layout))
            g_string_append_unichar(printable, character);
        else if (is_layout)
            g_string_append(printable, character == '\n' ? "\\n" : "\\t");
        else
            g_string_append_printf(printable, "\\x%02x", character);
    }
    return g_string_free(printable, FALSE);
}

char *text_printable(const char *text)
{
    return escape_controls(text, false);
}

char *text_printable_lines(const char *text)
{
    return escape_controls(text, true);
}

void text_print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable_lines(line);
    fprintf(out, "%s\n", printable);
}

int text_compare_items(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
