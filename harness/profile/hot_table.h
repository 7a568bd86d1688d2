/* Self and total weight by method, or by any other grouping. */
#pragma once

#include "profile/labels.h"
#include "profile/selection.h"

typedef struct {
    Grouping by;
    bool per_thread;    /* a row for each thread that a group occurs in */
    bool sort_by_total; /* rather than by self */
} HotOptions;

typedef struct {
    const char *name;
    const char *thread; /* NULL unless per_thread */
    Weight self;        /* the samples whose leaf is in the group */
    Weight total;       /* those with any frame in it, each counted once */
} HotRow;

typedef struct {
    HotRow *rows; /* the heaviest first; ties in order of name */
    size_t row_count;
    Labels *labels; /* owns the rows' strings */
} HotTable;

HotTable *hot_table_build(const Selection *selection, HotOptions options);
void hot_table_free(HotTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HotTable, hot_table_free)
