/* Vectors of sixteen floats. vector_portable.h explains the names. */
#ifndef TENON_CPU_KERNELS_VECTOR_AVX512_H
#define TENON_CPU_KERNELS_VECTOR_AVX512_H

#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

#define LANES 16u
#define REGISTERS 32u
#define WIDENING_PAYS true /* 3% faster for a prompt, on Zen 4 */

typedef __m512 vec;
typedef uint32_t vec_bits __attribute__((vector_size(64)));
typedef int32_t vec_ints __attribute__((vector_size(64)));

static inline vec vec_splat(float number)
{
    return _mm512_set1_ps(number);
}

static inline vec vec_load(const float *from)
{
    return _mm512_loadu_ps(from);
}

static inline void vec_store(float *to, vec x)
{
    _mm512_storeu_ps(to, x);
}

static inline __mmask16 first_lanes(size_t count)
{
    return (__mmask16)((1U << count) - 1);
}

static inline vec vec_load_part(const float *from, size_t count)
{
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}

static inline void vec_store_part(float *to, vec x, size_t count)
{
    _mm512_mask_storeu_ps(to, first_lanes(count), x);
}

static inline vec vec_load_f16(const uint16_t *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

static inline void vec_store_f16(uint16_t *to, vec x)
{
    _mm256_storeu_si256((void *)to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

static inline vec_ints vec_load_bytes(const int8_t *from)
{
    return (vec_ints)_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from));
}

static inline vec vec_multiply_add(vec a, vec b, vec c)
{
    return _mm512_fmadd_ps(a, b, c);
}

static inline vec vec_max(vec a, vec b)
{
    return _mm512_max_ps(a, b);
}

static inline vec vec_min(vec a, vec b)
{
    return _mm512_min_ps(a, b);
}

static inline float vec_sum(vec x)
{
    return _mm512_reduce_add_ps(x);
}

static inline float vec_highest(vec x)
{
    return _mm512_reduce_max_ps(x);
}

#endif
