#version 460
/* The weighted sum of the experts' results. */
#define ARGUMENTS gpu_mix
#include "common.glsl"

void main()
{
    if (!find_place() || down >= row_count() || across * THREADS + THREAD >= a.width)
        return;
    const uint i = across * THREADS + THREAD;
    float sum = 0.0;
    for (uint slot = down * a.choices; slot < (down + 1u) * a.choices; slot++)
        sum += Floats(a.weights).at[slot] * Floats(a.x).at[slot * a.width + i];
    if (present(a.residual))
        sum += Floats(a.residual).at[down * a.width + i];
    Floats(a.result).at[down * a.width + i] = sum;
}
