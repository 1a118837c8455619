/* Sums, products, norms and rotations of arrays. */
#ifndef TENON_CPU_KERNELS_GENERIC_ARITHMETIC_H
#define TENON_CPU_KERNELS_GENERIC_ARITHMETIC_H

#include <math.h>

#include "kernels/generic/vector_math.h"

static inline void add(float *result, const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_at(result, i, count, load_at(a, i, count) + load_at(b, i, count));
}

static inline void multiply(float *result, const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_at(result, i, count, load_at(a, i, count) * load_at(b, i, count));
}

static inline void offset(float *result, const float *x, float term, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_at(result, i, count, load_at(x, i, count) + term);
}

static inline void scale(float *result, const float *x, float factor, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_at(result, i, count, load_at(x, i, count) * factor);
}

static inline void add_scaled(float *sums, const float *x, float factor, size_t count)
{
    const vec factors = vec_splat(factor);
    for (size_t i = 0; i < count; i += LANES)
        store_at(sums, i, count, vec_multiply_add(load_at(x, i, count), factors, load_at(sums, i, count)));
}

static inline void clamp(float *result, const float *x, float low, float high, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store_at(result, i, count, vec_clamp(load_at(x, i, count), low, high));
}

static inline float sum_all(const float *x, size_t count)
{
    vec sums = {0};
    for (size_t i = 0; i < count; i += LANES)
        sums += load_at(x, i, count);
    return vec_sum(sums);
}

static inline float sum_squares(const float *x, size_t count)
{
    enum { CHAINS = 4 }; /* enough to hide the latency of a multiply-add */
    vec sums[CHAINS] = {{0}};
    size_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        UNROLLED
        for (size_t chain = 0; chain < CHAINS; chain++) {
            const vec part = vec_load(x + i + chain * LANES);
            sums[chain] = vec_multiply_add(part, part, sums[chain]);
        }
    }
    for (; i < count; i += LANES) {
        const vec part = load_at(x, i, count);
        sums[0] = vec_multiply_add(part, part, sums[0]);
    }
    return vec_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static inline void rms_norm(float *result, const float *x, const float *weight, float epsilon, size_t count)
{
    const float factor = 1 / sqrtf(sum_squares(x, count) / (float)count + epsilon);
    if (!weight) {
        scale(result, x, factor, count);
        return;
    }
    for (size_t i = 0; i < count; i += LANES)
        store_at(result, i, count, load_at(x, i, count) * factor * load_at(weight, i, count));
}

static inline void rotate_halves(float *result, const float *x, const float *turns, size_t pairs)
{
    for (size_t i = 0; i < pairs; i += LANES) {
        const vec a = load_at(x, i, pairs);
        const vec b = load_at(x + pairs, i, pairs);
        const vec cosine = load_at(turns, i, pairs);
        const vec sine = load_at(turns + pairs, i, pairs);
        store_at(result, i, pairs, a * cosine - b * sine);
        store_at(result + pairs, i, pairs, a * sine + b * cosine);
    }
}

/* Left to the compiler, which knows each instruction set's shuffles. */
static inline void rotate_adjacent(float *result, const float *x, const float *turns, size_t pairs)
{
    for (size_t i = 0; i < pairs; i++) {
        const float a = x[2 * i];
        const float b = x[2 * i + 1];
        const float cosine = turns[i];
        const float sine = turns[pairs + i];
        result[2 * i] = a * cosine - b * sine;
        result[2 * i + 1] = a * sine + b * cosine;
    }
}

#endif
