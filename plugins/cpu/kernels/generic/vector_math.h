/* What the generic loops build out of an instruction set's vectors. */
#ifndef TENON_CPU_KERNELS_GENERIC_VECTOR_MATH_H
#define TENON_CPU_KERNELS_GENERIC_VECTOR_MATH_H

#include "kernels/kernels.h"

/* For a function whose constant arguments decide which registers its loops use. Instrumented, the copies would
 * take long to compile. */
#ifdef __SANITIZE_ADDRESS__
#define SPECIALIZED static inline
#else
#define SPECIALIZED static inline __attribute__((always_inline))
#endif

#define UNROLLED _Pragma("GCC unroll 8")
#define ROLLED _Pragma("GCC unroll 1")

#define CACHE_LINE_BYTES 64u

/* The vector at element `at` of an array of `count`, which may end within it. */
SPECIALIZED vec load_at(const float *array, size_t at, size_t count)
{
    return __builtin_expect(at + LANES <= count, 1) ? vec_load(array + at) : vec_load_part(array + at, count - at);
}

SPECIALIZED void store_at(float *array, size_t at, size_t count, vec x)
{
    if (__builtin_expect(at + LANES <= count, 1))
        vec_store(array + at, x);
    else
        vec_store_part(array + at, x, count - at);
}

/* Into L2, for a loop that asks for one run of `bytes` after another. */
SPECIALIZED void prefetch_bytes(const char *from, size_t bytes)
{
    UNROLLED
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch(from + at, 0, 2);
}

/* NaN stays NaN. */
static inline vec vec_clamp(vec x, float lowest, float highest)
{
    return vec_min(vec_splat(highest), vec_max(vec_splat(lowest), x));
}

/* e^x is power * (1 + fraction), where the power is one of two. */
struct exponential {
    vec power;
    vec fraction;
};

/* For x from -88, where the power becomes zero, to 89, where it becomes infinite. */
SPECIALIZED struct exponential split_exponential(vec x)
{
    /* Floats near 1.5 * 2^23 are whole, so adding it rounds x / ln 2 into the low bits; 127 is the exponent's bias. */
    const vec shifter = vec_splat(0x1.8p23F + 127);
    const vec shifted = vec_multiply_add(x, vec_splat(1.44269504F), shifter);
    const vec whole = shifted - shifter;

    /* ln 2 in two parts, the first so short that its product is exact. */
    vec rest = vec_multiply_add(whole, vec_splat(-0x1.62Ep-1F), x);
    rest = vec_multiply_add(whole, vec_splat(-3.19461849e-5F), rest);

    /* With |rest| <= ln 2 / 2, the first term left out of Taylor's series is 1.2e-7 at most. */
    vec series = vec_multiply_add(rest, vec_splat(1.0F / 720), vec_splat(1.0F / 120));
    series = vec_multiply_add(rest, series, vec_splat(1.0F / 24));
    series = vec_multiply_add(rest, series, vec_splat(1.0F / 6));
    series = vec_multiply_add(rest, series, vec_splat(1.0F / 2));
    series = vec_multiply_add(rest, series, vec_splat(1));
    return (struct exponential){.power = (vec)((vec_bits)shifted << 23), .fraction = rest * series};
}

SPECIALIZED vec vec_exp(vec x)
{
    const struct exponential parts = split_exponential(vec_clamp(x, -88, 89));
    return parts.power * (parts.fraction + 1);
}

/* From e^2x - 1, found without subtracting 1 so that small results keep their digits. Beyond 10 it rounds to 1. */
SPECIALIZED vec vec_tanh(vec x)
{
    const struct exponential parts = split_exponential(vec_clamp(x, -10, 10) * 2);
    const vec less_one = vec_multiply_add(parts.power, parts.fraction, parts.power - 1);
    return less_one / (less_one + 2);
}

#endif
