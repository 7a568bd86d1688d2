#include "base/table.h"

#include <stdbool.h>

#include "base/text.h"

typedef struct {
    int width;
    bool right_aligned;
} Column;

struct Table {
    Column *columns;
    size_t column_count;
    bool has_headings;
    GPtrArray *cells; /* the headings, then the rows */
};

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

Table *table_new(const char *const *headings)
{
    Table *table = g_new0(Table, 1);
    table->column_count = g_strv_length((char **)headings);
    table->columns = g_new0(Column, table->column_count);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].right_aligned = headings[i][0] == '>';
        const char *heading = headings[i] + table->columns[i].right_aligned;
        table->has_headings |= *heading != '\0';
        table_add(table, "%s", heading);
    }
    return table;
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *cell = text_printable(text);
    Column *column = &table->columns[table->cells->len % table->column_count];
    column->width = MAX(column->width, display_width(cell));
    g_ptr_array_add(table->cells, cell);
}

void table_print(const Table *table, const char *indent, FILE *out)
{
    for (size_t i = table->has_headings ? 0 : table->column_count; i < table->cells->len; i++) {
        size_t position = i % table->column_count;
        const Column *column = &table->columns[position];
        const char *cell = table->cells->pdata[i];
        bool is_last = position + 1 == table->column_count;
        int padding = column->width - display_width(cell);
        fputs(position == 0 ? indent : "  ", out);
        if (column->right_aligned)
            fprintf(out, "%*s%s", padding, "", cell);
        else
            fprintf(out, "%s%*s", cell, is_last ? 0 : padding, "");
        if (is_last)
            fputc('\n', out);
    }
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_ptr_array_unref(table->cells);
    g_free(table->columns);
    g_free(table);
}
