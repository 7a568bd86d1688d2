#include "formats/jfr_codec.h"

enum {
    /* Real types nest three deep; one that contains itself would never end. */
    MAX_NESTING = 16,
    PREFETCH_DISTANCE = 1024,
};

JfrLastVarint jfr_last_varint(const uint8_t *at, size_t left)
{
    uint64_t value = 0;
    for (size_t i = 0; i < left && i < JFR_MAX_VARINT_SIZE - 1; i++) {
        value |= (uint64_t)(at[i] & 0x7f) << (7 * i);
        if (at[i] < 0x80)
            return (JfrLastVarint){value, i + 1};
    }
    return (JfrLastVarint){0};
}

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Each byte becomes the number of bits that are set in it and below it. The baseline x86-64 has no
 * instruction that counts bits, and the compiler's stand-in is a call. */
static inline uint64_t running_counts(uint64_t bits)
{
    bits -= (bits >> 1) & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * EACH_BYTE;
}

/* The place after the nth bit that is set, counting from 1. There must be so many. */
static inline size_t after_nth_bit(uint64_t bits, uint64_t counts, size_t n)
{
    uint64_t reached = ((counts | JFR_CONTINUATION_BITS) - n * EACH_BYTE) & JFR_CONTINUATION_BITS;
    unsigned byte_start = (unsigned)__builtin_ctzll(reached) - 7;
    bits >>= byte_start;
    for (n -= (uint8_t)(counts << 8 >> byte_start); --n;)
        bits &= bits - 1;
    return byte_start + (size_t)__builtin_ctzll(bits) + 1;
}

void jfr_skip_varints(Cursor *cursor, size_t count)
{
    const uint8_t *at = cursor->at;
    for (const uint8_t *block = at; count && cursor->end - block >= JFR_BLOCK_SIZE;) {
        __builtin_prefetch(block + PREFETCH_DISTANCE);
        uint64_t more = jfr_block_continuations(block);
        uint64_t pairs = more & more >> 1;
        /* Among varints of up to four bytes a block may begin anywhere, so that loading the next
         * need not wait for this one. Longer ones need a block that begins with a varint. */
        bool all_short = !(pairs & pairs >> 2);
        if (G_UNLIKELY(!all_short && block != at)) {
            block = at;
            continue;
        }
        uint64_t ends = G_LIKELY(all_short) ? ~more : jfr_varint_ends(more);
        uint64_t counts = running_counts(ends);
        size_t found = counts >> 56;
        if (found >= count) {
            cursor->at = block + after_nth_bit(ends, counts, count);
            return;
        }
        if (G_LIKELY(all_short)) {
            at = block + JFR_BLOCK_SIZE - __builtin_clzll(ends);
            block += JFR_BLOCK_SIZE;
            count -= found;
        } else {
            block = at += found ? JFR_BLOCK_SIZE - __builtin_clzll(ends) : JFR_MAX_VARINT_SIZE;
            count -= MAX(found, 1);
        }
    }
    cursor->at = at;
    for (; count && !cursor->overrun; count--)
        jfr_varint(cursor);
}

static void append_utf16(Cursor *cursor, GString *text)
{
    for (size_t left = jfr_count(cursor); left; left--) {
        gunichar unit = (uint16_t)jfr_small_varint(cursor);
        if (unit >= 0xd800 && unit < 0xdc00 && left > 1) {
            Cursor ahead = *cursor;
            gunichar low = (uint16_t)jfr_varint(&ahead);
            if (low >= 0xdc00 && low < 0xe000) {
                unit = 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
                *cursor = ahead;
                left--;
            }
        }
        if (unit < 0x80)
            g_string_append_c(text, (char)unit);
        else
            g_string_append_unichar(text, unit >= 0xd800 && unit < 0xe000 ? 0xfffd : unit);
    }
}

/* JVMs write a character above U+FFFF as two surrogates of three bytes. The JDK's reader makes one
 * replacement character of each, where GLib would make three. */
static void replace_surrogates(char *at, const char *end)
{
    for (; end - at >= 3 && (at = memchr(at, 0xed, (size_t)(end - at) - 2)); at++)
        if ((at[1] & 0xe0) == 0xa0 && (at[2] & 0xc0) == 0x80)
            memcpy(at, (const uint8_t[]){0xef, 0xbf, 0xbd}, 3);
}

bool jfr_read_string(Cursor *cursor, GString *text)
{
    uint8_t tag = cursor_u8(cursor);
    if (tag == JFR_STRING_UTF8) {
        size_t size = jfr_count(cursor);
        size_t start = text->len;
        g_string_append_len(text, (const char *)cursor_take(cursor, size), (gssize)size);
        replace_surrogates(text->str + start, text->str + text->len);
    } else if (tag == JFR_STRING_LATIN1) {
        for (size_t left = jfr_count(cursor); left; left--)
            g_string_append_unichar(text, cursor_u8(cursor));
    } else if (tag == JFR_STRING_UTF16) {
        append_utf16(cursor, text);
    } else if (tag == JFR_STRING_POOLED) {
        jfr_varint(cursor);
    } else if (tag > JFR_STRING_LATIN1) {
        cursor_fail(cursor);
    }
    return !cursor->overrun && tag != JFR_STRING_NULL && tag != JFR_STRING_POOLED;
}

static void skip_string(Cursor *cursor)
{
    uint8_t tag = cursor_u8(cursor);
    if (tag == JFR_STRING_UTF8 || tag == JFR_STRING_LATIN1)
        cursor_take(cursor, jfr_small_varint(cursor));
    else if (tag == JFR_STRING_UTF16)
        jfr_skip_varints(cursor, jfr_count(cursor));
    else if (tag == JFR_STRING_POOLED)
        jfr_varint(cursor);
    else if (tag > JFR_STRING_LATIN1)
        cursor_fail(cursor);
}

static void skip_field(Cursor *cursor, const JfrField *field, int depth);

static void skip_value(Cursor *cursor, const JfrType *type, int depth)
{
    switch (type->kind) {
    case JFR_BOOLEAN:
    case JFR_BYTE:
        cursor_take(cursor, 1);
        break;
    case JFR_FLOAT:
        cursor_take(cursor, 4);
        break;
    case JFR_DOUBLE:
        cursor_take(cursor, 8);
        break;
    case JFR_CHAR:
    case JFR_SHORT:
    case JFR_INT:
    case JFR_LONG:
        jfr_varint(cursor);
        break;
    case JFR_STRING:
        skip_string(cursor);
        break;
    case JFR_STRUCT:
        /* Refusing values of no size bounds all work by the number of bytes. */
        if (depth > MAX_NESTING || (depth && !type->field_count))
            cursor_fail(cursor);
        for (size_t i = 0; i < type->field_count && !cursor->overrun; i++)
            skip_field(cursor, &type->fields[i], depth + 1);
        break;
    }
}

static inline void skip_field(Cursor *cursor, const JfrField *field, int depth)
{
    size_t varints = field->pooled ? 1 : field->type->varint_count;
    if (!field->array && varints == 1) {
        jfr_varint(cursor);
        return;
    }
    size_t count = field->array ? jfr_count(cursor) : 1;
    if (varints)
        jfr_skip_varints(cursor, count * varints);
    else
        for (; count && !cursor->overrun; count--)
            skip_value(cursor, field->type, depth);
}

void jfr_skip_value(Cursor *cursor, const JfrType *type)
{
    skip_value(cursor, type, 0);
}

void jfr_skip_field(Cursor *cursor, const JfrField *field)
{
    skip_field(cursor, field, 1);
}

bool jfr_field_is_varint(const JfrField *field)
{
    JfrKind kind = field->type->kind;
    return !field->array && (field->pooled || (kind >= JFR_CHAR && kind <= JFR_LONG));
}
