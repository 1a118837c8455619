/* Integers on aarch64. x86/integers_avx512.h explains the names. */
#ifndef TENON_CPU_MATMUL_ARM_INTEGERS_NEON_H
#define TENON_CPU_MATMUL_ARM_INTEGERS_NEON_H

#include "kernels/vector_neon.h"
#include "matmul/layout.h"

#define DOT_CENTRE 0U
#define DOT_TILE_VECTORS 4U

typedef int8x16_t vec_bytes;

SPECIALISED vec_bytes look_up(const int8_t table[16], vec_bytes indices)
{
    return vqtbl1q_s8(vld1q_s8(table), (uint8x16_t)indices);
}

#ifdef __ARM_FEATURE_DOTPROD

/* One load serves four steps. The instruction wants its lane as a literal. */
SPECIALISED vec_ints dot_bytes(vec_ints sums, vec_bytes codes, const int8_t *values, size_t step)
{
    const int8x16_t steps = vld1q_s8(values + step / 4 * sizeof steps);
    switch (step % 4) {
    case 0:
        return vdotq_laneq_s32(sums, codes, steps, 0);
    case 1:
        return vdotq_laneq_s32(sums, codes, steps, 1);
    case 2:
        return vdotq_laneq_s32(sums, codes, steps, 2);
    default:
        return vdotq_laneq_s32(sums, codes, steps, 3);
    }
}

#else

/* No value is -128, so two products fit in 16 bits. */
SPECIALISED vec_ints dot_bytes(vec_ints sums, vec_bytes codes, const int8_t *values, size_t step)
{
    int32_t four;
    memcpy(&four, values + step * STEP_COLUMNS, sizeof four);
    const int8x16_t x = (int8x16_t)vdupq_n_s32(four);
    const int16x8_t low = vmull_s8(vget_low_s8(codes), vget_low_s8(x));
    return vpadalq_s16(sums, vpaddq_s16(low, vmull_high_s8(codes, x)));
}

#endif

SPECIALISED vec_ints dot_pairs(vec_ints sums, vec_ints pairs, const int16_t values[2])
{
    return vmlal_n_s16(vmlal_n_s16(sums, vmovn_s32(pairs), values[0]), vshrn_n_s32(pairs, 16), values[1]);
}

SPECIALISED vec_ints round_to_ints(vec x)
{
    return vcvtnq_s32_f32(x);
}

SPECIALISED void store_as_bytes(int8_t *to, vec_ints numbers)
{
    const int16x4_t words = vmovn_s32(numbers);
    const int8x8_t bytes = vmovn_s16(vcombine_s16(words, words));
    memcpy(to, &bytes, LANES);
}

SPECIALISED vec_ints ints_max(vec_ints a, vec_ints b)
{
    return vmaxq_s32(a, b);
}

SPECIALISED int32_t ints_highest(vec_ints numbers)
{
    return vmaxvq_s32(numbers);
}

SPECIALISED int32_t ints_sum(vec_ints numbers)
{
    return vaddvq_s32(numbers);
}

#endif
