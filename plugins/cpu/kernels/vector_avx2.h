/* Vectors of eight floats. vector_portable.h explains the names. */
#ifndef TENON_CPU_KERNELS_VECTOR_AVX2_H
#define TENON_CPU_KERNELS_VECTOR_AVX2_H

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

#define LANES 8u
#define REGISTERS 16u
#define WIDENING_PAYS false /* 5% slower for a prompt, on Zen 4 */

typedef __m256 vec;
typedef uint32_t vec_bits __attribute__((vector_size(32)));
typedef int32_t vec_ints __attribute__((vector_size(32)));

static inline vec vec_splat(float number)
{
    return _mm256_set1_ps(number);
}

static inline vec vec_load(const float *from)
{
    return _mm256_loadu_ps(from);
}

static inline void vec_store(float *to, vec x)
{
    _mm256_storeu_ps(to, x);
}

static inline __m256i first_lanes(size_t count)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

static inline vec vec_load_part(const float *from, size_t count)
{
    return _mm256_maskload_ps(from, first_lanes(count));
}

static inline void vec_store_part(float *to, vec x, size_t count)
{
    _mm256_maskstore_ps(to, first_lanes(count), x);
}

static inline vec vec_load_f16(const uint16_t *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

static inline void vec_store_f16(uint16_t *to, vec x)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

static inline vec_ints vec_load_bytes(const int8_t *from)
{
    return (vec_ints)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from));
}

static inline vec vec_multiply_add(vec a, vec b, vec c)
{
    return _mm256_fmadd_ps(a, b, c);
}

static inline vec vec_max(vec a, vec b)
{
    return _mm256_max_ps(a, b);
}

static inline vec vec_min(vec a, vec b)
{
    return _mm256_min_ps(a, b);
}

static inline float vec_sum(vec x)
{
    const __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

static inline float vec_highest(vec x)
{
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return two[0] > two[1] ? two[0] : two[1];
}

#endif
