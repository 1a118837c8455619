#version 460
/* Rows of a table by their ids. A thread takes a group, or one float. */
#define ARGUMENTS gpu_gather
#include "common.glsl"

#include "formats.glsl"

void main()
{
    if (!find_place() || down >= row_count() * a.row_ids)
        return;
    const uint bound = word_or(a.live_bound, 0u, a.bound);
    const gpu_address from = item_of(a.rows, checked_id(Words(a.ids).at[down], bound));
    const gpu_address to = vector_of(a.result, down, a.width);
    const uint index = across * THREADS + THREAD;
    if (!GPU_IS_QUANTISED(FORMAT)) {
        if (index < a.width)
            Words(to).at[index] = FORMAT == GPU_F32 ? Words(from).at[index] : floatBitsToUint(load_element(FORMAT, from, index));
    } else if (index < a.width / GPU_GROUP) {
        const Group g = read_group(from, index, a.width / GPU_GROUP, a.codebook);
        [[unroll]] for (uint i = 0u; i < 8u; i++)
            Quads(to).at[8u * index + i] = floatBitsToUint(widen_quartet(g, i));
    }
}
