/* Rounding keys and values to a cache's type, and back. */
#ifndef TENON_CPU_KERNELS_GENERIC_ROUNDING_H
#define TENON_CPU_KERNELS_GENERIC_ROUNDING_H

#include <float.h>
#include <math.h>

#include "kernels/generic/vector_math.h"
#include "sdk/types/half.h"

static inline void narrow(uint16_t *halves, size_t stride, const float *x, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        uint16_t lanes[LANES];
        vec_store_f16(lanes, vec_clamp(load_at(x, i, count), -TENON_F16_MAX, TENON_F16_MAX));
        if (stride == 1 && i + LANES <= count) {
            memcpy(halves + i, lanes, sizeof lanes);
            continue;
        }
        for (size_t lane = 0; lane < LANES && i + lane < count; lane++)
            halves[(i + lane) * stride] = lanes[lane];
    }
}

static inline void widen(float *result, const uint16_t *halves, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        vec_store(result + i, vec_load_f16(halves + i));
}

/* The first number of the greatest magnitude; NaN if any is. */
static inline float extreme_of(const float *block)
{
    vec magnitudes = vec_splat(0);
    vec sums = vec_splat(0);
    for (size_t i = 0; i < SQUARE_SIDE; i += LANES) {
        const vec x = vec_load(block + i);
        magnitudes = vec_max(vec_max(x, -x), magnitudes);
        sums += x;
    }
    if (isnan(vec_sum(sums)))
        return NAN;

    const float greatest = vec_highest(magnitudes);
    size_t first = 0;
    while (fabsf(block[first]) < greatest)
        first++;
    return block[first];
}

static inline uint16_t round_block(int8_t *levels, size_t stride, const float *x, size_t count, enum level_bits bits)
{
    float block[SQUARE_SIDE] = {0};
    for (size_t i = 0; i < count; i += LANES)
        vec_store(block + i, vec_clamp(load_at(x, i, count), -TENON_F16_MAX, TENON_F16_MAX));
    const float extreme = extreme_of(block);
    const float step = bits == LEVELS_8 ? fabsf(extreme) / 127 : extreme / -8;

    int32_t whole[SQUARE_SIDE] = {0};
    if (fabsf(step) >= FLT_MIN) {
        const float inverse = 1 / step;
        const float almost_half = 0x1.FFFFFEp-2F; /* with it, halves round away from zero and nothing less does */
        for (size_t i = 0; i < SQUARE_SIDE; i++) {
            const float level = block[i] * inverse;
            const int32_t nibble = (int32_t)(level + 8.5F) - 8;
            whole[i] = bits == LEVELS_8 ? (int32_t)(level + copysignf(almost_half, level)) : (nibble < 7 ? nibble : 7);
        }
    }

    const size_t bytes = level_bytes(bits);
    for (size_t i = 0; i < bytes; i++)
        levels[i * stride] = (int8_t)(bits == LEVELS_8 ? whole[i] : whole[bytes + i] * 16 + (whole[i] & 15));
    return tenon_f16_from_float(step);
}

#endif
