/* What every kernel for products shares: finding a block's rows, and finishing a sum. */
#pragma once

#include "kernels/functions.cuh"

INLINE bool is_gated(const gpu_product &p)
{
    return p.gating.kind != GPU_COPY;
}

/* The rows of one part that a block takes. */
struct Band {
    gpu_part part;
    uint32_t first_row;
};

/* Blocks take `span` rows each, part after part. Past the last part, the first row is beyond the height. */
INLINE Band find_band(const gpu_product &p, uint32_t span)
{
    Band band = {p.parts[0], block_across() * span};
#pragma unroll
    for (uint32_t i = 1; i < GPU_MOST_PARTS; i++) {
        if (i < p.part_count && !is_gated(p) && band.first_row >= band.part.height) {
            band.first_row -= divide_up(band.part.height, span) * span;
            band.part = p.parts[i];
        }
    }
    return band;
}

/* A row past the end is the last one again, so that loads need no guards. */
INLINE gpu_address weights_of(const gpu_part &part, uint32_t expert, uint32_t row)
{
    return item_of(part.rows, expert * part.height + min(row, part.height - 1));
}

INLINE float bias_of(const gpu_part &part, uint32_t expert, uint32_t row)
{
    return part.bias ? at<const float>(part.bias)[expert * part.height + row] : 0;
}

INLINE void finish(const gpu_product &p, const gpu_part &part, uint32_t expert, uint32_t slot, uint32_t row, float sum,
                   float partner_sum)
{
    if (row >= part.height)
        return;
    sum += bias_of(part, expert, row);
    if (is_gated(p))
        sum = apply_gating(p.gating, sum, partner_sum + bias_of(p.parts[1], expert, row));
    const uint64_t place = uint64_t(slot) * part.height + row;
    at<float>(part.result)[place] = part.residual ? sum + at<const float>(part.residual)[place] : sum;
}
