#include "formats/hpl.h"

enum {
    TAG_UNWRITTEN = 0,
    TAG_OLD_TRACE = 1,
    TAG_OLD_FRAME = 2,
    TAG_OLD_METHOD = 3,
    TAG_THREAD = 4,
    TAG_TRACE = 11,
    TAG_FRAME = 21,
    TAG_METHOD = 31,
};

static int32_t read_int(Cursor *cursor)
{
    return (int32_t)cursor_big_endian(cursor, 4);
}

static int64_t read_long(Cursor *cursor)
{
    return (int64_t)cursor_big_endian(cursor, 8);
}

static Cursor read_string(Cursor *cursor)
{
    const uint8_t *start = cursor_take(cursor, cursor_big_endian(cursor, 4));
    return (Cursor){start ? start : cursor->at, cursor->at};
}

static void read_trace(Cursor *cursor, bool has_time, HplRecord *record)
{
    record->kind = HPL_TRACE;
    record->frame_count = read_int(cursor);
    record->id = read_long(cursor);
    if (!has_time)
        return;
    int64_t seconds = read_long(cursor);
    int64_t ns = read_long(cursor);
    if (seconds < 0 || seconds > UINT32_MAX || ns < 0 || ns > UINT32_MAX)
        cursor_fail(cursor);
    else
        record->time_ns = seconds * 1000000000 + ns;
}

static void read_frame(Cursor *cursor, bool has_line, HplRecord *record)
{
    record->kind = HPL_FRAME;
    record->bci = read_int(cursor);
    int32_t line = has_line ? read_int(cursor) : 0;
    record->line = MAX(line, 0);
    record->id = read_long(cursor);
}

static void read_method(Cursor *cursor, bool has_signatures, HplRecord *record)
{
    record->kind = HPL_METHOD;
    record->id = read_long(cursor);
    read_string(cursor); /* the source file */
    record->class_descriptor = read_string(cursor);
    if (has_signatures)
        read_string(cursor);
    record->name = read_string(cursor);
    if (has_signatures) {
        read_string(cursor);
        read_string(cursor);
    }
}

bool hpl_next_record(Cursor *log, HplRecord *record)
{
    Cursor cursor = *log;
    *record = (HplRecord){0};
    uint8_t tag = cursor_u8(&cursor);
    if (tag == TAG_FRAME || tag == TAG_OLD_FRAME) {
        read_frame(&cursor, tag == TAG_FRAME, record);
    } else if (tag == TAG_TRACE || tag == TAG_OLD_TRACE) {
        read_trace(&cursor, tag == TAG_TRACE, record);
    } else if (tag == TAG_METHOD || tag == TAG_OLD_METHOD) {
        read_method(&cursor, tag == TAG_METHOD, record);
    } else if (tag == TAG_THREAD) {
        record->kind = HPL_THREAD;
        record->id = read_long(&cursor);
        record->name = read_string(&cursor);
    } else {
        return false;
    }
    if (!cursor.overrun)
        *log = cursor;
    return !cursor.overrun;
}

bool hpl_at_end(Cursor log)
{
    return cursor_u8(&log) == TAG_UNWRITTEN;
}

const char *hpl_error_name(int32_t frame_count)
{
    static const char *const names[] = {
        "NoJavaFramesErr0",       "NoClassLoadErr1", "GcActiveErr2",        "UnknownNotJava3",
        "NotWalkableNotJavaErr4", "UnknownJavaErr5", "NotWalkableJavaErr6", "UnknownStateErr7",
        "ThreadExitErr8",         "DeoptErr9",       "SafepointErr10",
    };
    return frame_count > -(int32_t)G_N_ELEMENTS(names) ? names[-frame_count] : "UnknownErr";
}
