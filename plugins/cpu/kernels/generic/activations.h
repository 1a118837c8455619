/* Activation functions, plain and gated. */
#ifndef TENON_CPU_KERNELS_GENERIC_ACTIVATIONS_H
#define TENON_CPU_KERNELS_GENERIC_ACTIVATIONS_H

#include "kernels/generic/vector_math.h"

SPECIALIZED vec times_sigmoid(vec factor, vec x)
{
    return factor / (vec_exp(-x) + 1);
}

/* (1 + tanh z) / 2 is the sigmoid of 2z. */
SPECIALIZED vec gelu(vec x)
{
    const float slope = 1.59576912F; /* 2 * sqrt(2 / pi) */
    return times_sigmoid(x, x * vec_multiply_add(x * x, vec_splat(slope * 0.044715F), vec_splat(slope)));
}

SPECIALIZED vec clamped_swiglu(vec gate, vec up, float alpha, float limit)
{
    const vec clamped = vec_min(vec_splat(limit), gate);
    return times_sigmoid(clamped, clamped * alpha) * (vec_clamp(up, -limit, limit) + 1);
}

static inline void activate(const struct activation *activation, float *result, const float *x, const float *up,
                            size_t count)
{
    const enum activation_kind kind = activation->kind;
    const float limit = activation->limit;
    const float alpha = activation->alpha;

    for (size_t i = 0; i < count; i += LANES) {
        vec y = load_at(x, i, count);
        switch (kind) {
        case ACTIVATION_SIGMOID:
            y = times_sigmoid(vec_splat(1), y);
            break;
        case ACTIVATION_SILU:
            y = times_sigmoid(y, y);
            break;
        case ACTIVATION_GELU:
            y = gelu(y);
            break;
        case ACTIVATION_SOFTCAP:
            y = vec_tanh(y / limit) * limit;
            break;
        case ACTIVATION_SWIGLU:
            y = times_sigmoid(y, y) * load_at(up, i, count);
            break;
        case ACTIVATION_GEGLU:
            y = gelu(y) * load_at(up, i, count);
            break;
        case ACTIVATION_CLAMPED_SWIGLU:
            y = clamped_swiglu(y, load_at(up, i, count), alpha, limit);
            break;
        }
        store_at(result, i, count, y);
    }
}

#endif
