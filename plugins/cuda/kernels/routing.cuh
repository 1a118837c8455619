/* Choosing experts, weighing them, and ordering slots by them. */
#pragma once

#include "kernels/keys.cuh"

INLINE void choose_experts(const gpu_route &a, const float *scores, uint32_t *ids)
{
    Key previous = 0;
    for (uint32_t rank = 0; rank < a.choices; rank++) {
        Key best = 0;
        for (uint32_t id = threadIdx.x % WARP; id < a.experts; id += WARP) {
            const Key key = key_of(scores[id], id);
            if (rank == 0 || key < previous)
                best = max(best, key);
        }
        previous = fold_lanes(best, Most());
        if (rank % WARP == threadIdx.x % WARP) /* the lane that will read it back */
            ids[rank] = id_of(previous);
    }
}

/* A warp takes a row. */
KERNEL(PLAIN_THREADS) route(ARGUMENTS(gpu_route) a)
{
    const uint64_t row = (blockIdx.x * PLAIN_THREADS + threadIdx.x) / WARP;
    const uint32_t lane = threadIdx.x % WARP;
    if (row >= begin(a.head))
        return;
    const float *scores = at<const float>(a.scores) + row * a.experts;
    uint32_t *ids = at<uint32_t>(a.ids) + row * a.choices;
    if (a.makes_ids)
        choose_experts(a, scores, ids);
    if (!a.weights)
        return;

    const auto chosen = [&](uint32_t rank) { return scores[checked_id(a.head, ids[rank], a.experts)]; };
    const auto rival = [&](uint32_t i) { return a.renormalizes ? chosen(i) : scores[i]; };
    const uint32_t rivals = a.renormalizes ? a.choices : a.experts;
    float highest = -INFINITY;
#pragma unroll 1
    for (uint32_t i = lane; i < rivals; i += WARP)
        highest = fmaxf(highest, rival(i));
    highest = fold_lanes(highest, Most());
    float total = 0;
#pragma unroll 1
    for (uint32_t i = lane; i < rivals; i += WARP)
        total += expf(rival(i) - highest);
    total = fold_lanes(total, Sum());
#pragma unroll 1
    for (uint32_t rank = lane; rank < a.choices; rank += WARP)
        at<float>(a.weights)[row * a.choices + rank] = expf(chosen(rank) - highest) / total;
}

/* A counting sort in one block. The order within an expert varies, and no result depends on it. */
KERNEL(SORT_THREADS) sort_slots(ARGUMENTS(gpu_sort) a)
{
    __shared__ uint32_t counts[GPU_MOST_EXPERTS];
    __shared__ uint32_t places[GPU_MOST_EXPERTS];
    const uint32_t slots = begin(a.head) * a.row_slots;
    const auto expert_of = [&](uint32_t slot) {
        return checked_id(a.head, at<const uint32_t>(a.ids)[slot], a.experts);
    };
    for (uint32_t expert = threadIdx.x; expert < a.experts; expert += SORT_THREADS)
        counts[expert] = 0;
    __syncthreads();
    for (uint32_t slot = threadIdx.x; slot < slots; slot += SORT_THREADS)
        atomicAdd(&counts[expert_of(slot)], 1);
    __syncthreads();

    for (uint32_t expert = threadIdx.x; expert < a.experts; expert += SORT_THREADS) {
        uint32_t place = 0;
        uint32_t tile = 0;
        for (uint32_t earlier = 0; earlier < expert; earlier++) {
            place += counts[earlier];
            tile += divide_up(counts[earlier], TILE_SLOTS);
        }
        places[expert] = place;
        for (uint32_t done = 0; done < counts[expert]; done += TILE_SLOTS)
            at<uint4>(a.tiles)[++tile] = make_uint4(expert, place + done, min(counts[expert] - done, TILE_SLOTS), 0);
        if (expert == a.experts - 1)
            *at<uint32_t>(a.tiles) = tile;
    }
    __syncthreads();
    for (uint32_t slot = threadIdx.x; slot < slots; slot += SORT_THREADS)
        at<uint32_t>(a.order)[atomicAdd(&places[expert_of(slot)], 1)] = slot;
}
