/* Which commit a checkout is at. */
#pragma once

#include "base/error.h"

typedef enum {
    DIRTY_UNKNOWN,
    DIRTY_NO,
    DIRTY_YES
} Dirty;

typedef struct {
    char *commit; /* the full id; NULL if there is none */
    Dirty dirty;  /* whether `git status` lists anything, untracked files included */
    char *reason; /* why one of the two is missing */
    bool in_checkout;
} Stamp;

/* Of the checkout that holds the folder. */
Stamp *stamp_read(const char *folder);
void stamp_free(Stamp *stamp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stamp, stamp_free)
