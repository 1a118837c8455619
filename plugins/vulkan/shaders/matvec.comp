#version 460
/* Products with a few vectors. A subgroup reads two rows side by side, one from each half of the workgroup's span. */
#include "products.glsl"

layout(constant_id = CONSTANT_SECOND) const uint VECTORS = 1u;

vec2 sums[VECTORS];
uint vectors[VECTORS];

void sum_quantised(gpu_address first, gpu_address second)
{
    const uint groups = a.columns / GPU_GROUP;
    for (uint group = LANE; group < groups; group += gl_SubgroupSize) {
        const Group upper = read_group(first, group, groups, a.codebook);
        const Group lower = read_group(second, group, groups, a.codebook);
        [[unroll]] for (uint v = 0u; v < VECTORS; v++) {
            const Rounded x = read_rounded(vectors[v], group);
            sums[v] += vec2(dot_group(upper, x), dot_group(lower, x));
        }
    }
}

void sum_floats(gpu_address first, gpu_address second)
{
    for (uint octet = LANE; octet * OCTET < a.columns; octet += gl_SubgroupSize) {
        const Octet upper = load_octet(FORMAT, IS_WHOLE, first, octet, a.columns);
        const Octet lower = load_octet(FORMAT, IS_WHOLE, second, octet, a.columns);
        [[unroll]] for (uint v = 0u; v < VECTORS; v++) {
            const Octet x = load_octet(GPU_F32, IS_WHOLE, vector_of(a.x, vectors[v], a.columns), octet, a.columns);
            sums[v] += vec2(dot_octets(upper, x), dot_octets(lower, x));
        }
    }
}

void main()
{
    const uint slots = row_count() * a.row_slots;
    if (!find_place() || down * VECTORS >= slots)
        return;
    const uint first_slot = down * VECTORS;
    const uint expert = checked_id(word_or(a.ids, first_slot, 0u), max(a.experts, 1u));
    [[unroll]] for (uint v = 0u; v < VECTORS; v++)
        vectors[v] = min(first_slot + v, slots - 1u) / a.vector_slots;
    find_band(MATVEC_ROWS);

    for (uint row = gl_SubgroupID; row < MATVEC_ROWS / 2u && first_row + row < part.height; row += gl_NumSubgroups) {
        [[unroll]] for (uint v = 0u; v < VECTORS; v++)
            sums[v] = vec2(0);
        if (GPU_IS_QUANTISED(FORMAT))
            sum_quantised(weights_of(expert, row), weights_of(expert, row + MATVEC_ROWS / 2u));
        else
            sum_floats(weights_of(expert, row), weights_of(expert, row + MATVEC_ROWS / 2u));
        [[unroll]] for (uint v = 0u; v < VECTORS; v++)
            sums[v] = subgroupAdd(sums[v]);

        /* Lanes 2v and 2v + 1 finish vector v. */
        for (uint i = LANE; i < 2u * min(VECTORS, slots - first_slot); i += gl_SubgroupSize) {
            vec2 own = sums[0];
            [[unroll]] for (uint v = 1u; v < VECTORS; v++)
                own = i / 2u == v ? sums[v] : own;
            finish(expert, first_slot + i / 2u, row + i % 2u * (MATVEC_ROWS / 2u), i % 2u == 0u ? own.x : own.y, own.y);
        }
    }
}
