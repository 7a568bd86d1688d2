/* Tar archives for the engine. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *path; /* inside the archive, without a leading slash */
    unsigned mode;
    const char *source; /* a file on the host; NULL for a folder */
} TarEntry;

/* Everything belongs to root and has a time of 0, so the same files give the same archive. */
bool tar_write(const GArray *entries, int fd, GError **error);
