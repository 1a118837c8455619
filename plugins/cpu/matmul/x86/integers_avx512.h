/* Integers on 512 bits. Every integers_*.h adds these names to those of a kernels/vector_*.h. */
#ifndef TENON_CPU_MATMUL_X86_INTEGERS_AVX512_H
#define TENON_CPU_MATMUL_X86_INTEGERS_AVX512_H

#include "kernels/vector_avx512.h"
#include "matmul/layout.h"
#include "sdk/types/blocks.h"

/* What to add to a signed byte to make a code for dot_bytes(), which here takes them as unsigned. */
#define DOT_CENTRE 128U

/* Each vector keeps a register of integers and one of floats. */
#define DOT_TILE_VECTORS 8U

typedef __m512i vec_bytes;

/* The indices are below 16. */
SPECIALISED vec_bytes look_up(const int8_t table[16], vec_bytes indices)
{
    return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table)), indices);
}

/* Adds to each lane its four codes times the four values of a step. GCC's intrinsic copies the sums each time, and
 * does not fold the broadcast. */
SPECIALISED vec_ints dot_bytes(vec_ints sums, vec_bytes codes, const int8_t *values, size_t step)
{
    const int8_t(*four)[STEP_COLUMNS] = (const void *)(values + step * STEP_COLUMNS);
    __asm__("vpdpbusd %2%{1to16%}, %1, %0" : "+v"(sums) : "v"(codes), "m"(*four));
    return sums;
}

/* Adds to each lane its two signed halves times the two values. */
SPECIALISED vec_ints dot_pairs(vec_ints sums, vec_ints pairs, const int16_t values[2])
{
    const __m512i both = _mm512_set1_epi32((int32_t)tenon_u32_at((const void *)values));
    return (vec_ints)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)pairs, both);
}

/* To the nearest, and halves to even. */
SPECIALISED vec_ints round_to_ints(vec x)
{
    return (vec_ints)_mm512_cvtps_epi32(x);
}

SPECIALISED void store_as_bytes(int8_t *to, vec_ints numbers)
{
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)numbers));
}

SPECIALISED vec_ints ints_max(vec_ints a, vec_ints b)
{
    return (vec_ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

SPECIALISED int32_t ints_highest(vec_ints numbers)
{
    return _mm512_reduce_max_epi32((__m512i)numbers);
}

/* The sum must fit. */
SPECIALISED int32_t ints_sum(vec_ints numbers)
{
    return _mm512_reduce_add_epi32((__m512i)numbers);
}

#endif
