/* A score and its id as one number, for choosing the best of many. */
#pragma once

#include "kernels/common.cuh"

using Key = unsigned long long;

/* Keys are distinct, and greater for a higher score or, on a tie, a lower id. None is 0. */
INLINE Key key_of(float score, uint32_t id)
{
    const uint32_t bits = __float_as_uint(score == 0 ? 0.0F : score);
    return Key(bits >> 31 ? ~bits : bits | 0x80000000) << 32 | ~id;
}

INLINE uint32_t id_of(Key key)
{
    return ~uint32_t(key);
}
