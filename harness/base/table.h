/* Aligned columns for a terminal. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct Table Table;

/* The headings, ended by NULL. One that begins with '>' marks a right-aligned column. If all are
 * empty, no heading line is printed. */
Table *table_new(const char *const *headings);
#define TABLE_NEW(...) table_new((const char *const[]){__VA_ARGS__, NULL})

/* Adds the next cell; rows fill from left to right. The text is made printable. */
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

void table_print(const Table *table, const char *indent, FILE *out);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)
