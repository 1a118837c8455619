/* What the generic loops build out of an instruction set's vectors. */
#ifndef TENON_CPU_KERNELS_GENERIC_VECTOR_MATH_H
#define TENON_CPU_KERNELS_GENERIC_VECTOR_MATH_H

#include "kernels/kernels.h"
#include "specialise.h"

/* The vector at element `at` of an array of `count`, which may end within it. */
SPECIALISED vec load_at(const float *array, size_t at, size_t count)
{
    return __builtin_expect(at + LANES <= count, 1) ? vec_load(array + at) : vec_load_part(array + at, count - at);
}

SPECIALISED void store_at(float *array, size_t at, size_t count, vec x)
{
    if (__builtin_expect(at + LANES <= count, 1))
        vec_store(array + at, x);
    else
        vec_store_part(array + at, x, count - at);
}

/* NaN stays NaN. */
static inline vec vec_clamp(vec x, float lowest, float highest)
{
    return vec_min(vec_splat(highest), vec_max(vec_splat(lowest), x));
}

/* An exponential is one long chain of steps, of which a processor overlaps too few by itself. So up to this many
 * vectors take each step together. A vector's result doesn't depend on the others. */
#define BUNCH 4u

/* e^x is power * (1 + fraction), where the power is one of two. */
struct exponentials {
    vec power[BUNCH];
    vec fraction[BUNCH];
};

/* For x from -88, where the power becomes zero, to 89, where it becomes infinite. */
SPECIALISED struct exponentials split_exponentials(const vec *x, size_t vectors)
{
    struct exponentials parts;
    vec rest[BUNCH];
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        /* Floats near 1.5 * 2^23 are whole, so adding it rounds x / ln 2 into the low bits. 127 biases an exponent. */
        const vec shifter = vec_splat(0x1.8p23F + 127);
        const vec shifted = vec_multiply_add(x[v], vec_splat(1.44269504F), shifter);
        const vec whole = shifted - shifter;
        parts.power[v] = (vec)((vec_bits)shifted << 23);

        /* ln 2 in two parts, the first so short that its product is exact. */
        rest[v] = vec_multiply_add(whole, vec_splat(-0x1.62Ep-1F), x[v]);
        rest[v] = vec_multiply_add(whole, vec_splat(-3.19461849e-5F), rest[v]);
        parts.fraction[v] = vec_splat(1.0F / 720);
    }

    /* With |rest| <= ln 2 / 2, the first term left out of Taylor's series is 1.2e-7 at most. */
    const float terms[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1};
    UNROLLED
    for (size_t term = 0; term < sizeof terms / sizeof *terms; term++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            parts.fraction[v] = vec_multiply_add(rest[v], parts.fraction[v], vec_splat(terms[term]));
    }
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        parts.fraction[v] *= rest[v];
    return parts;
}

#endif
