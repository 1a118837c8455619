/* Activation functions, plain and gated. */
#ifndef TENON_CPU_KERNELS_GENERIC_ACTIVATIONS_H
#define TENON_CPU_KERNELS_GENERIC_ACTIVATIONS_H

#include "kernels/generic/vector_math.h"

/* Each kind is built on one exponential. This is its argument. */
SPECIALISED vec exponent_of(struct activation activation, vec x)
{
    const float slope = 1.59576912F; /* 2 * sqrt(2 / pi) */
    switch (activation.kind) {
    case ACTIVATION_GELU:
    case ACTIVATION_GEGLU:
        /* (1 + tanh z) / 2 is the sigmoid of 2z. */
        return vec_clamp(x * vec_multiply_add(x * x, vec_splat(slope * -0.044715F), vec_splat(-slope)), -88, 89);
    case ACTIVATION_SOFTCAP:
        return vec_clamp(x / activation.limit, -10, 10) * 2; /* beyond 10, tanh rounds to 1 */
    case ACTIVATION_CLAMPED_SWIGLU:
        return vec_clamp(vec_min(vec_splat(activation.limit), x) * -activation.alpha, -88, 89);
    default:
        return vec_clamp(-x, -88, 89);
    }
}

SPECIALISED vec finish_activation(struct activation activation, vec x, vec up, vec power, vec fraction)
{
    const float limit = activation.limit;
    const vec plus_one = power * (fraction + 1) + 1;
    const vec less_one = vec_multiply_add(power, fraction, power - 1); /* so that small results keep their digits */
    switch (activation.kind) {
    case ACTIVATION_SIGMOID:
        return 1 / plus_one;
    case ACTIVATION_SOFTCAP:
        return less_one / (less_one + 2) * limit;
    case ACTIVATION_SWIGLU:
    case ACTIVATION_GEGLU:
        return x / plus_one * up;
    case ACTIVATION_CLAMPED_SWIGLU:
        return vec_min(vec_splat(limit), x) / plus_one * (vec_clamp(up, -limit, limit) + 1);
    default:
        return x / plus_one;
    }
}

/* The arrays have `count` floats, which end in the last of the vectors or after it. */
SPECIALISED void activate_vectors(struct activation activation, float *result, const float *x, const float *up,
                                  size_t count, size_t vectors)
{
    vec exponents[BUNCH];
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        exponents[v] = exponent_of(activation, load_at(x, v * LANES, count));
    const struct exponentials parts = split_exponentials(exponents, vectors);
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        const vec y = finish_activation(activation, load_at(x, v * LANES, count), load_at(up, v * LANES, count),
                                        parts.power[v], parts.fraction[v]);
        store_at(result, v * LANES, count, y);
    }
}

SPECIALISED void activate_as(enum activation_kind kind, const struct activation *settings, float *result,
                             const float *x, const float *up, size_t count)
{
    const struct activation activation = {kind, settings->limit, settings->alpha};
    size_t i = 0;
    for (; i + BUNCH * LANES <= count; i += BUNCH * LANES)
        activate_vectors(activation, result + i, x + i, up + i, BUNCH * LANES, BUNCH);
    for (; i < count; i += LANES)
        activate_vectors(activation, result + i, x + i, up + i, count - i, 1);
}

static inline void activate(const struct activation *activation, float *result, const float *x, const float *up,
                            size_t count)
{
    switch (activation->kind) {
    case ACTIVATION_SIGMOID:
        activate_as(ACTIVATION_SIGMOID, activation, result, x, x, count);
        break;
    case ACTIVATION_SILU:
        activate_as(ACTIVATION_SILU, activation, result, x, x, count);
        break;
    case ACTIVATION_GELU:
        activate_as(ACTIVATION_GELU, activation, result, x, x, count);
        break;
    case ACTIVATION_SOFTCAP:
        activate_as(ACTIVATION_SOFTCAP, activation, result, x, x, count);
        break;
    case ACTIVATION_SWIGLU:
        activate_as(ACTIVATION_SWIGLU, activation, result, x, up, count);
        break;
    case ACTIVATION_GEGLU:
        activate_as(ACTIVATION_GEGLU, activation, result, x, up, count);
        break;
    case ACTIVATION_CLAMPED_SWIGLU:
        activate_as(ACTIVATION_CLAMPED_SWIGLU, activation, result, x, up, count);
        break;
    }
}

#endif
