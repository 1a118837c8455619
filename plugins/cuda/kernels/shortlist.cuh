/* One round of a shortlist. A block sorts a piece of a row, and keeps its best. */
#pragma once

#include "kernels/keys.cuh"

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
