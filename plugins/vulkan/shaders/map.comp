#version 460
/* Element by element. A workgroup takes a piece of one row. */
#define ARGUMENTS gpu_map
#include "common.glsl"

#include "functions.glsl"

layout(constant_id = CONSTANT_FIRST) const uint KIND = GPU_COPY;

void main()
{
    if (!find_place() || down >= row_count() || across * THREADS + THREAD >= a.count)
        return;
    const uint i = across * THREADS + THREAD;
    const uint x = Words(a.x).at[(down * (a.count / a.width) + i / a.width) * a.x_width + a.x_start + i % a.width];
    const float y = present(a.y) ? Floats(a.y).at[down * a.y_stride + i / a.y_repeat % a.y_count] : 0.0;

    /* A copy may be of ids, which would be subnormal as floats. */
    Words(a.result).at[down * a.count + i] =
        KIND == GPU_COPY ? x : floatBitsToUint(apply(KIND, a.function, uintBitsToFloat(x), y));
}
