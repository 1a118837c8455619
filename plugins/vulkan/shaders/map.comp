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
    const uint x = Words(a.a).at[(down * (a.count / a.width) + i / a.width) * a.a_width + a.a_start + i % a.width];
    const float y = present(a.b) ? Floats(a.b).at[down * a.b_stride + i / a.b_repeat % a.b_count] : 0.0;

    /* A copy may be of ids, which would be subnormal as floats. */
    Words(a.result).at[down * a.count + i] =
        KIND == GPU_COPY ? x : floatBitsToUint(apply(KIND, a.function, uintBitsToFloat(x), y));
}
