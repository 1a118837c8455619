/* Integers on 256 bits. integers_avx512.h explains the names. Without AVX-VNNI there are no dot products. */
#ifndef TENON_CPU_MATMUL_X86_INTEGERS_AVX2_H
#define TENON_CPU_MATMUL_X86_INTEGERS_AVX2_H

#include "kernels/vector_avx2.h"
#include "matmul/layout.h"
#include "sdk/types/blocks.h"

#define DOT_CENTRE 128U
#define DOT_TILE_VECTORS 4U

typedef __m256i vec_bytes;

SPECIALISED vec_bytes look_up(const int8_t table[16], vec_bytes indices)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)), indices);
}

SPECIALISED __m256i broadcast_word(const void *bytes)
{
    return _mm256_set1_epi32((int32_t)tenon_u32_at(bytes));
}

#ifdef __AVXVNNI__

SPECIALISED vec_ints dot_bytes(vec_ints sums, vec_bytes codes, const int8_t *values, size_t step)
{
    return (vec_ints)_mm256_dpbusd_avx_epi32((__m256i)sums, codes, broadcast_word(values + step * STEP_COLUMNS));
}

SPECIALISED vec_ints dot_pairs(vec_ints sums, vec_ints pairs, const int16_t values[2])
{
    return (vec_ints)_mm256_dpwssd_avx_epi32((__m256i)sums, (__m256i)pairs, broadcast_word(values));
}

#endif

SPECIALISED vec_ints round_to_ints(vec x)
{
    return (vec_ints)_mm256_cvtps_epi32(x);
}

SPECIALISED void store_as_bytes(int8_t *to, vec_ints numbers)
{
    const __m256i both = (__m256i)numbers;
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
    _mm_storeu_si64(to, _mm_packs_epi16(words, words));
}

SPECIALISED vec_ints ints_max(vec_ints a, vec_ints b)
{
    return (vec_ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

SPECIALISED int32_t ints_highest(vec_ints numbers)
{
    const __m256i eight = (__m256i)numbers;
    const __m128i four = _mm_max_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    const __m128i two = _mm_max_epi32(four, _mm_unpackhi_epi64(four, four));
    return _mm_cvtsi128_si32(_mm_max_epi32(two, _mm_srli_epi64(two, 32)));
}

SPECIALISED int32_t ints_sum(vec_ints numbers)
{
    const __m256i eight = (__m256i)numbers;
    const __m128i four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    const __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    return _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_srli_epi64(two, 32)));
}

#endif
