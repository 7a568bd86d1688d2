/* The records of an honest-profiler log. */
#pragma once

#include "base/cursor.h"

typedef enum {
    HPL_TRACE, /* its frames follow, leaf first, with other records among them */
    HPL_FRAME,
    HPL_METHOD,
    HPL_THREAD,
} HplKind;

typedef struct {
    HplKind kind;
    int64_t id; /* of the thread or the method */
    /* A trace. A count of 0 or less is an error code of AsyncGetCallTrace. */
    int32_t frame_count;
    int64_t time_ns; /* 0 in old logs */
    /* A frame. */
    int32_t bci;
    int32_t line; /* 0 if unknown */
    /* A method or a thread. */
    Cursor class_descriptor;
    Cursor name;
} HplRecord;

/* False, with the cursor unmoved, at the end of what was written or at a damaged record. */
bool hpl_next_record(Cursor *log, HplRecord *record);

/* Whether the cursor is at the log's proper end. */
bool hpl_at_end(Cursor log);

/* honest-profiler's name for an error code, which it shows as a method of the class AGCT. */
const char *hpl_error_name(int32_t frame_count);
