/* The mixer behind the open-addressing tables. */
#pragma once

#include <stdint.h>

/* One wide multiplication, folded so that every bit of both words reaches the low bits. */
static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd1b54a32d192ed03U);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}
