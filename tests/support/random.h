/* Seeded random numbers (SplitMix64), so that every run of a property test is the same. */
#ifndef TENON_TESTS_SUPPORT_RANDOM_H
#define TENON_TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

static inline uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    return (uint32_t)(random_bits(seed) % bound);
}

/* From -1 to 1. */
static inline float random_signed(uint64_t *seed)
{
    return (float)(random_bits(seed) >> 40) * 0x1p-23F - 1;
}

#endif
