/* What every shader for products shares: finding a workgroup's rows, multiplying groups, and finishing a sum. */
#extension GL_EXT_spirv_intrinsics : require

#define ARGUMENTS gpu_product
#include "common.glsl"

#include "formats.glsl"
#include "functions.glsl"

layout(constant_id = CONSTANT_FIRST) const bool IS_WHOLE = true; /* rows of floats are whole octets */

/* OpSDot on packed bytes, which older compilers have no name for. */
spirv_instruction(capabilities = [6018, 6019], id = 4450) int dot_packed(uint x, uint y, spirv_literal int format);

int dot_bytes(uvec4 x, uvec4 y)
{
    return dot_packed(x.x, y.x, 0) + dot_packed(x.y, y.y, 0) + dot_packed(x.z, y.z, 0) + dot_packed(x.w, y.w, 0);
}

/* A group of activations, as the norm shader leaves it. */
struct Rounded {
    uvec4 levels[2];
    uvec2 scale;
};

Rounded read_rounded(uint vector, uint group)
{
    const uint place = vector * (a.columns / GPU_GROUP) + group;
    return Rounded(uvec4[](Quads(a.x).at[2u * place], Quads(a.x).at[2u * place + 1u]), Pairs(a.scales).at[place]);
}

float dot_group(Group g, Rounded x)
{
    const ivec2 products = ivec2(dot_bytes(g.levels[0], x.levels[0]), dot_bytes(g.levels[1], x.levels[1]));
    float sum = GPU_HAS(FORMAT, GPU_HALVES) ? dot(g.steps, vec2(products)) : g.steps.x * float(products.x + products.y);
    if (GPU_HAS(FORMAT, GPU_OFFSETS))
        sum += dot(g.offsets, vec2(ivec2(x.scale.y << 16, x.scale.y) >> 16));
    return sum * uintBitsToFloat(x.scale.x);
}

bool is_gated()
{
    return a.gating.kind != GPU_COPY;
}

/* The rows of one part that this workgroup takes. */
gpu_part part;
uint first_row;
uint band_rows;

/* Member by member, since older compilers cannot copy a struct within a struct out of a uniform block. */
void choose_part(uint i)
{
    part = gpu_part(gpu_array(a.parts[i].rows.base, a.parts[i].rows.stride, a.parts[i].rows.slab_items), a.parts[i].bias,
                    a.parts[i].residual, a.parts[i].result, a.parts[i].height, 0u);
}

/* Workgroups take `span` rows each, part after part. With a gating, the second half of a span is the partner's. */
void find_band(uint span)
{
    band_rows = is_gated() ? span / 2u : span;
    choose_part(0u);
    first_row = across * band_rows;
    [[unroll]] for (uint i = 1u; i < GPU_MOST_PARTS; i++) {
        if (i < a.part_count && !is_gated() && first_row >= part.height) {
            first_row -= divide_up(part.height, span) * span;
            choose_part(i);
        }
    }
}

/* A row past the end is the last one again, so that loads need no guards. */
gpu_address weights_of(uint expert, uint row_of_span)
{
    const uint row = expert * part.height + min(first_row + row_of_span % band_rows, part.height - 1u);
    gpu_array rows = part.rows;
    if (row_of_span >= band_rows)
        rows = gpu_array(a.parts[1].rows.base, a.parts[1].rows.stride, a.parts[1].rows.slab_items);
    return item_of(rows, row);
}

void finish(uint expert, uint slot, uint row_of_span, float sum, float partner_sum)
{
    const uint row = first_row + row_of_span;
    if (row_of_span >= band_rows || row >= part.height)
        return;
    sum += float_or(part.bias, expert * part.height + row, 0.0);
    if (is_gated()) {
        partner_sum += float_or(a.parts[1].bias, expert * part.height + row, 0.0);
        sum = apply_gating(a.gating, sum, partner_sum);
    }
    const uint place = slot * part.height + row;
    Floats(part.result).at[place] = sum + float_or(part.residual, place, 0.0);
}
