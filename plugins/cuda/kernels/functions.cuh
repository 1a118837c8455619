/* The element-by-element functions of docs/ops.md. */
#pragma once

#include "kernels/common.cuh"

INLINE float sigmoid(float x)
{
    return __fdividef(1, 1 + expf(-x));
}

/* 1 + tanh(z) is 2 sigmoid(2z), which loses no digits for negative x. */
INLINE float gelu(float x)
{
    constexpr float TWICE_ROOT_OF_2_OVER_PI = 1.5957691216F;
    return x * sigmoid(TWICE_ROOT_OF_2_OVER_PI * (x + 0.044715F * x * x * x));
}

INLINE float apply_gating(const gpu_function &f, float gate, float up)
{
    if (f.kind == GPU_SWIGLU)
        return gate * sigmoid(gate) * up;
    if (f.kind == GPU_GEGLU)
        return gelu(gate) * up;
    const float limit = f.settings[0];
    const float alpha = f.settings[1];
    const float g = gate > limit ? limit : gate;
    return g * sigmoid(alpha * g) * (saturate(up, limit) + 1);
}

INLINE float apply(const gpu_function &f, float a, float b)
{
    constexpr float ROOT_OF_HALF = 0.7071067812F;
    switch (f.kind) {
    case GPU_COPY:
        return a;
    case GPU_ADD:
        return a + b;
    case GPU_MUL:
        return a * b;
    case GPU_SCALE:
        return a * f.settings[0];
    case GPU_SIGMOID:
        return sigmoid(a);
    case GPU_SILU:
        return a * sigmoid(a);
    case GPU_GELU:
        return gelu(a);
    case GPU_EXACT_GELU:
        return a / 2 * erfcf(-a * ROOT_OF_HALF);
    case GPU_SOFTPLUS:
        return fmaxf(a, 0) + log1pf(expf(-fabsf(a)));
    case GPU_SOFTCAP:
        return f.settings[0] * tanhf(a / f.settings[0]);
    case GPU_CLAMP:
        return a < f.settings[0] ? f.settings[0] : a > f.settings[1] ? f.settings[1] : a;
    default:
        return apply_gating(f, a, b);
    }
}
