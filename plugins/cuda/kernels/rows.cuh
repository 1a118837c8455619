/* Work on rows that needs no cooperation between threads. A block takes a piece of one row. */
#pragma once

#include "kernels/formats.cuh"
#include "kernels/functions.cuh"

INLINE uint32_t thread_across()
{
    return block_across() * PLAIN_THREADS + threadIdx.x;
}

KERNEL(PLAIN_THREADS) map(ARGUMENTS(gpu_map) a)
{
    const uint64_t row = blockIdx.x;
    const uint32_t i = thread_across();
    if (row >= begin(a.head) || i >= a.count)
        return;
    uint64_t from = row * a.count + i;
    if (a.x_width != a.width)
        from = (row * (a.count / a.width) + i / a.width) * a.x_width + a.x_start + i % a.width;
    const uint32_t partner = a.y_count == a.count || !a.y ? i : i / a.y_repeat % a.y_count;
    const float b = a.y ? at<const float>(a.y)[row * a.y_stride + partner] : 0;
    at<float>(a.result)[row * a.count + i] = apply(a.function, at<const float>(a.x)[from], b);
}

KERNEL(PLAIN_THREADS) mix(ARGUMENTS(gpu_mix) a)
{
    const uint64_t row = blockIdx.x;
    const uint32_t i = thread_across();
    if (row >= begin(a.head) || i >= a.width)
        return;
    float sum = 0;
    for (uint64_t slot = row * a.choices; slot < (row + 1) * a.choices; slot++)
        sum = fmaf(at<const float>(a.weights)[slot], at<const float>(a.x)[slot * a.width + i], sum);
    at<float>(a.result)[row * a.width + i] = a.residual ? sum + at<const float>(a.residual)[row * a.width + i] : sum;
}

/* Here a block's row is one id's, and a thread takes a group, or an octet of floats. */
KERNEL(PLAIN_THREADS) gather(ARGUMENTS(gpu_gather) a)
{
    if (blockIdx.x >= begin(a.head) * a.row_ids)
        return;
    const uint32_t bound = a.live_bound ? *at<const uint32_t>(a.live_bound) : a.bound;
    const gpu_address from = item_of(a.rows, checked_id(a.head, at<const uint32_t>(a.ids)[blockIdx.x], bound));
    const gpu_address to = vector_of(a.result, blockIdx.x, a.width);
    const uint32_t index = thread_across();
    if (!GPU_IS_QUANTISED(a.format)) {
        store_octet(to, index, a.width, load_octet(a.format, from, index, a.width));
        return;
    }
    if (index >= a.width / GPU_GROUP)
        return;
    const Packed packed = fetch(a.format, from, index, a.width / GPU_GROUP);
    Group g = {};
    with_format(a.format, [&](auto format) { g = centred(unpack<format.value>(packed, a.codebook)); });
#pragma unroll
    for (uint32_t i = 0; i < GPU_GROUP; i++)
        at<float>(to)[index * GPU_GROUP + i] =
            g.steps[i / 16] * signed_byte(g.levels[i / 4], i % 4) + g.offsets[i / 16];
}
