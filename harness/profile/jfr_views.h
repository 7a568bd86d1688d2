/* Decides which views a recording's scanned events belong to, and what they weigh. */
#pragma once

#include "profile/collector.h"
#include "profile/jfr_scan.h"

typedef struct JfrViews JfrViews;

JfrViews *jfr_views_new(Collector *collector, const JfrFile *file, Window window);
void jfr_views_free(JfrViews *views);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JfrViews, jfr_views_free)

/* Chunks must come in the order of the file. */
void jfr_views_add_chunk(JfrViews *views, const JfrChunk *chunk, const Scan *scan);

/* Adds what only the end of the file decides. */
bool jfr_views_finish(JfrViews *views, GError **error);
