/* Fills a StoredRun from the two files, reading no more of them than it needs. */
#pragma once

#include "verdict/run_store.h"

/* One thread's buffers. */
typedef struct {
    GString *file;
    GString *text;
    /* Of the run last read: each metric's name and unit, ended by NULs; and its values. */
    GString *layout;
    GArray *values;
} RunSkim;

RunSkim run_skim_new(void);
void run_skim_clear(RunSkim *skim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunSkim, run_skim_clear)

/* Sets what the files say, but for the layout and the values. Strings are interned. */
void run_skim_read(RunSkim *skim, StoredRun *run);
