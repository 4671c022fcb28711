/* A small seeded generator (SplitMix64), for workloads and tests that must be repeatable.
 * Any number is a good seed. It is not for ids or secrets. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

static inline uint64_t random_next(uint64_t *seed)
{
    uint64_t value = *seed += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* From 0 to bound - 1. */
static inline uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    return (uint32_t)((random_next(seed) >> 32) * bound >> 32);
}

/* Not negative and of at most `bits` bits (1 to 63), with each length as likely as any other. */
static inline int64_t random_magnitude(uint64_t *seed, uint32_t bits)
{
    uint32_t shift = 63 - random_below(seed, bits);
    return (int64_t)(random_next(seed) >> shift);
}

#endif
