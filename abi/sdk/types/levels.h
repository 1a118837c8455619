/* The unevenly spaced levels, for whoever decodes or encodes them. */
#ifndef TENON_SDK_TYPES_LEVELS_H
#define TENON_SDK_TYPES_LEVELS_H

#include "sdk/types/half.h"

static const float tenon_iq4_levels[16] = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};

/* 2^(exponent - 127), halved to suit levels that are doubled. The two smallest are subnormal. */
static inline float tenon_fp4_step(uint32_t exponent)
{
    return tenon_float_from_bits(exponent < 2 ? UINT32_C(1) << (21 + exponent) : (exponent - 1) << 23);
}

#endif
