/* What the kernels for attention share: which tokens a row sees, and where its result goes. */
#pragma once

#include "kernels/cache.cuh"

/* Below every score but finite, so that a query that has seen nothing yet subtracts no infinity. */
constexpr float LOWEST_SCORE = -FLT_MAX;

struct Tokens {
    uint32_t first;
    uint32_t end;
};

INLINE Tokens seen_by(const gpu_attention &a, uint32_t sequence, uint32_t row)
{
    const uint32_t next = word_of(a.step, a.step.indices + row) + 1;
    const uint32_t first = a.window > 0 && next > a.window ? next - a.window : 0;
    if (a.causal == 1)
        return {first, next};
    return {first, word_of(a.step, a.causal == 0 ? a.step.lengths + sequence : a.step.ends + row)};
}

/* The share of this block's split, which may be empty. */
INLINE Tokens own_share(const gpu_attention &a, Tokens all)
{
    const uint32_t share = divide_up(divide_up(all.end - all.first, a.splits), WARP) * WARP;
    const uint32_t first = min(all.first + blockIdx.y * share, all.end);
    return {first, min(first + share, all.end)};
}

/* A softmax so far: the highest score, and the sum of e^(score - highest). */
struct Softmax {
    float highest;
    float total;
};

/* Element i of a query's result is `factor` times its weighted sum, and goes to `to[i]`. */
struct Destination {
    float *to;
    float factor;
};

/* Queries are numbered through all rows. */
INLINE Destination final_destination(const gpu_attention &a, uint64_t query, uint32_t head, Softmax softmax)
{
    const float sink = a.sinks ? expf(at<const float>(a.sinks)[head] - softmax.highest) : 0;
    return {at<float>(a.result) + query * a.cache.value_size, 1 / (softmax.total + sink)};
}

INLINE float *partial_of(const gpu_attention &a, uint64_t query, uint32_t split)
{
    return at<float>(a.partials) + (query * a.splits + split) * (2 + a.cache.value_size);
}

/* One of the threads that share a query `leads`. */
INLINE Destination deliver(const gpu_attention &a, uint32_t row, uint32_t head, Softmax softmax, bool leads)
{
    const uint64_t query = uint64_t(row) * a.heads + head;
    if (a.splits == 1)
        return final_destination(a, query, head, softmax);
    float *partial = partial_of(a, query, blockIdx.y);
    if (leads) {
        partial[0] = softmax.highest;
        partial[1] = softmax.total;
    }
    return {partial + 2, 1};
}

/* A block takes a query. There are no more splits than a warp has lanes. */
KERNEL(PLAIN_THREADS) merge_splits(ARGUMENTS(gpu_attention) a)
{
    const uint32_t query = blockIdx.x;
    if (query >= begin(a.head) * a.heads)
        return;
    const uint32_t lane = threadIdx.x % WARP;
    const float *partial = partial_of(a, query, min(lane, a.splits - 1));
    const float highest = fold_lanes(partial[0], Most());
    const float weight = lane < a.splits ? __expf(partial[0] - highest) : 0;
    const Destination destination =
        final_destination(a, query, query % a.heads, {highest, fold_lanes(weight * partial[1], Sum())});
    for (uint32_t first = 0; first < a.cache.value_size; first += PLAIN_THREADS) {
        const uint32_t i = min(first + threadIdx.x, a.cache.value_size - 1);
        float sum = 0;
#pragma unroll 4
        for (uint32_t split = 0; split < a.splits; split++)
            sum = fmaf(__shfl_sync(ALL_LANES, weight, split), partial_of(a, query, split)[2 + i], sum);
        if (i == first + threadIdx.x)
            destination.to[i] = sum * destination.factor;
    }
}
