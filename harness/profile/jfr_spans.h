/* The stretches of time in which each thread of a recording was inside a wanted span. */
#pragma once

#include "formats/jfr_file.h"
#include "profile/read.h"

/* Takes a pass over the file. Fails if it has no spans or method traces at all. */
GArray *jfr_spans_read(JfrFile *file, const Query *query, GError **error);

bool jfr_spans_contain(const GArray *spans, uint64_t thread_key, int64_t time_ns);
