/* Choosing the best of many scores, and ordering slots by their experts. */
#pragma once

#include "kernels/common.cuh"

using Key = unsigned long long;

/* Keys are distinct, and greater for a higher score or, on a tie, a lower id. None is 0. */
INLINE Key key_of(float score, uint32_t id)
{
    const uint32_t bits = __float_as_uint(score == 0 ? 0.0F : score);
    return Key(bits >> 31 ? ~bits : bits | 0x80000000) << 32 | ~id;
}

INLINE uint32_t id_of(Key key)
{
    return ~uint32_t(key);
}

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

/* A bitonic sort of `count` keys, a power of two, the greatest first. */
INLINE void sort_keys(Key *keys, uint32_t count)
{
    for (uint32_t run = 2; run <= count; run *= 2) {
        for (uint32_t distance = run / 2; distance > 0; distance /= 2) {
            __syncthreads();
            for (uint32_t pair = threadIdx.x; pair < count / 2; pair += SHORTLIST_THREADS) {
                const uint32_t left = 2 * pair - (pair & (distance - 1));
                const Key first = keys[left];
                const Key second = keys[left + distance];
                if ((first < second) == ((left & run) == 0)) {
                    keys[left] = second;
                    keys[left + distance] = first;
                }
            }
        }
    }
    __syncthreads();
}

/* A score that is not finite wins every round, which is how the last one learns of it. */
KERNEL(SHORTLIST_THREADS) shortlist(ARGUMENTS(gpu_shortlist) a)
{
    constexpr Key NOT_FINITE = ~Key(0);
    __shared__ Key keys[GPU_SHORTLIST_PIECE];
    const uint64_t row = blockIdx.x;
    const uint32_t piece = block_across();
    if (row >= begin(a.head) || piece >= a.piece_count)
        return;
    const float *scores = at<const float>(a.scores) + row * a.score_count;
    const uint32_t first = piece * GPU_SHORTLIST_PIECE;
    const uint32_t count = min(a.entrant_count - first, GPU_SHORTLIST_PIECE);
    const uint32_t padded = 1U << (32 - __clz(int(max(count, a.k) - 1)));
    for (uint32_t i = threadIdx.x; i < padded; i += SHORTLIST_THREADS) {
        if (i >= count)
            keys[i] = 0;
        else if (a.entrants)
            keys[i] = at<const Key>(a.entrants)[row * a.entrant_count + first + i];
        else
            keys[i] = isfinite(scores[first + i]) ? key_of(scores[first + i], first + i) : NOT_FINITE;
    }
    sort_keys(keys, padded);

    const uint32_t rank = threadIdx.x;
    if (rank >= a.k)
        return;
    if (a.winners) {
        at<Key>(a.winners)[(row * a.piece_count + piece) * a.k + rank] = keys[rank];
        return;
    }
    float *result = at<float>(a.result) + row * 2 * a.k;
    result[rank] = keys[0] == NOT_FINITE ? NAN : scores[id_of(keys[rank])];
    result[a.k + rank] = keys[0] == NOT_FINITE ? NAN : float(id_of(keys[rank]));
}
