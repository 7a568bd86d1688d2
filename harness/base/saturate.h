/* Arithmetic on numbers from files, which stops at the limits instead of overflowing. */
#pragma once

#include <stdint.h>

/* Truncates, as Java's cast does. */
static inline int64_t saturate_to_int64(double value)
{
    if (value > -0x1p63 && value < 0x1p63)
        return (int64_t)value;
    return value > 0 ? INT64_MAX : INT64_MIN;
}

static inline int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum = 0;
    if (__builtin_add_overflow(a, b, &sum))
        return a > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}
