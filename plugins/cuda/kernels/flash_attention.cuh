/* Attention for prompts, on tensor cores. A block takes a run of one sequence's queries that share a head of the cache,
 * sixteen to a warp: the heads of a row, and then those of the next. Scores never leave the registers. Values that are
 * wider than VALUES are shared among blocks. */
#pragma once

#include "kernels/attending.cuh"
#include "kernels/tensor_cores.cuh"

#if HAS_TENSOR_CORES

constexpr uint32_t SCORE_TILES = FLASH_TOKENS / 8;

struct QueryRun {
    uint32_t sequence;
    uint32_t cached_head;
    uint32_t group;     /* of heads that share it */
    uint32_t first_row; /* of the sequence */
    uint32_t first;     /* among the sequence's queries for this head */
    uint32_t count;     /* 0 if the step has nothing for this block */

    /* Past the count it is the last one again. */
    __device__ uint32_t row(uint32_t query) const
    {
        return first_row + (first + min(query, count - 1)) / group;
    }

    __device__ uint32_t head(uint32_t query) const
    {
        return cached_head * group + (first + min(query, count - 1)) % group;
    }
};

INLINE QueryRun find_run(const gpu_attention &a)
{
    const uint32_t block_queries = blockDim.x / WARP * FLASH_WARP_QUERIES;
    QueryRun run = {0, blockIdx.x % a.cache.heads, a.heads / a.cache.heads, 0,
                    blockIdx.x / a.cache.heads * block_queries};
#pragma unroll 1
    for (; run.sequence < word_of(a.step, a.step.sequence_count); run.sequence++) {
        run.first_row = word_of(a.step, a.step.starts + run.sequence);
        const uint32_t queries = (word_of(a.step, a.step.starts + run.sequence + 1) - run.first_row) * run.group;
        if (run.first < queries) {
            run.count = min(queries - run.first, block_queries);
            break;
        }
        run.first -= divide_up(queries, block_queries) * block_queries;
    }
    return run;
}

/* Rows of halves in shared memory. */
struct Lines {
    uint4 *octets;
    uint32_t width; /* in octets, without the padding */

    __device__ uint32_t stride() const
    {
        return (width + FLASH_PADDING / OCTET) * sizeof(uint4);
    }

    __device__ uint4 *line(uint32_t index) const
    {
        return octets + index * (width + FLASH_PADDING / OCTET);
    }
};

INLINE uint4 pack_saturated(Octet octet)
{
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++)
        octet.x[i] = saturate(octet.x[i], F16_MAX);
    return pack_halves(octet);
}

INLINE void bring_queries(const gpu_attention &a, const QueryRun &run, Lines queries)
{
    const uint32_t query = threadIdx.x / 2;
    const gpu_address from =
        vector_of(a.queries, uint64_t(run.row(query)) * a.heads + run.head(query), a.cache.key_size);
#pragma unroll 1
    for (uint32_t octet = threadIdx.x % 2; octet < queries.width; octet += 2)
        queries.line(query)[octet] = pack_saturated(load_octet(from, octet, a.cache.key_size));
}

/* As many threads as there are warps bring a token's row, from `first_octet` on. */
INLINE void bring_cached(uint32_t format, gpu_address row, uint32_t size, uint32_t first_octet, Lines lines)
{
    const uint32_t threads = blockDim.x / FLASH_TOKENS;
    uint4 *line = lines.line(threadIdx.x / threads);
#pragma unroll 1
    for (uint32_t i = threadIdx.x % threads; i < lines.width; i += threads) {
        const uint32_t octet = first_octet + i;
        if (octet * OCTET >= size)
            line[i] = uint4{};
        else if (format == GPU_F16)
            start_copy(&line[i], row + octet * sizeof(uint4));
        else if (format == GPU_Q8_0)
            line[i] = pack_saturated(read_cached<GPU_Q8_0>(row, octet, size));
        else
            line[i] = pack_saturated(read_cached<GPU_Q4_0>(row, octet, size));
    }
    end_group_of_copies();
}

using Scores = float[SCORE_TILES][4];

INLINE void multiply_keys(Lines queries, Lines keys, Scores &scores)
{
#pragma unroll 2
    for (uint32_t octet = 0; octet < keys.width; octet += 2) {
        const Fragment rows =
            load_rows(queries.line(threadIdx.x / WARP * FLASH_WARP_QUERIES) + octet, queries.stride());
#pragma unroll
        for (uint32_t tile = 0; tile < SCORE_TILES; tile += 2) {
            const Fragment columns = load_columns(keys.line(8 * tile) + octet, keys.stride());
            multiply_16_halves(scores[tile], rows, columns.r);
            multiply_16_halves(scores[tile + 1], rows, columns.r + 2);
        }
    }
}

/* Turns one of the thread's two queries' scores into weights, and returns what its earlier sums are now worth. The
 * softmax's total is the thread's own share. */
INLINE float weigh_scores(Scores &scores, uint32_t which, float scale, uint32_t first, Tokens seen, Softmax &softmax)
{
    float highest = softmax.highest;
#pragma unroll
    for (uint32_t i = 0; i < 2 * SCORE_TILES; i++) {
        const uint32_t token = first + i / 2 * 8 + threadIdx.x % 4 * 2 + i % 2;
        float &score = scores[i / 2][2 * which + i % 2];
        score = token >= seen.first && token < seen.end ? score * scale : -INFINITY;
        highest = fmaxf(highest, score);
    }
    highest = fold_lanes<4>(highest, Most());
    const float rescale = __expf(softmax.highest - highest);
    softmax = {highest, softmax.total * rescale};
#pragma unroll
    for (uint32_t i = 0; i < 2 * SCORE_TILES; i++) {
        float &score = scores[i / 2][2 * which + i % 2];
        score = __expf(score - highest);
        softmax.total += score;
    }
    return rescale;
}

/* Two tiles of results lie in the registers just as one left side does. */
template <uint32_t TILES> INLINE void multiply_values(const Scores &weights, Lines values, float (&sums)[TILES][4])
{
#pragma unroll
    for (uint32_t half = 0; half < SCORE_TILES; half += 2) {
        const float *low = weights[half];
        const float *high = weights[half + 1];
        const Fragment rows = {{pack_halves(low[0], low[1]), pack_halves(low[2], low[3]), pack_halves(high[0], high[1]),
                                pack_halves(high[2], high[3])}};
#pragma unroll
        for (uint32_t tile = 0; tile < TILES; tile += 2) {
            const Fragment columns = load_columns_across(values.line(8 * half) + tile, values.stride());
            multiply_16_halves(sums[tile], rows, columns.r);
            multiply_16_halves(sums[tile + 1], rows, columns.r + 2);
        }
    }
}

INLINE uint32_t own_query(uint32_t which)
{
    return threadIdx.x / WARP * FLASH_WARP_QUERIES + threadIdx.x % WARP / 4 + 8 * which;
}

template <uint32_t TILES>
INLINE void deliver_run(const gpu_attention &a, const QueryRun &run, Softmax *softmaxes, const float (&sums)[TILES][4])
{
#pragma unroll
    for (uint32_t which = 0; which < 2; which++) {
        const uint32_t query = own_query(which);
        softmaxes[which].total = fold_lanes<4>(softmaxes[which].total, Sum());
        const bool leads = query < run.count && threadIdx.x % 4 == 0 && blockIdx.z == 0;
        const Destination destination = deliver(a, run.row(query), run.head(query), softmaxes[which], leads);
#pragma unroll
        for (uint32_t i = 0; i < 2 * TILES; i++) {
            const uint32_t element = (blockIdx.z * TILES + i / 2) * 8 + threadIdx.x % 4 * 2 + i % 2;
            if (query < run.count && element < a.cache.value_size)
                destination.to[element] = sums[i / 2][2 * which + i % 2] * destination.factor;
        }
    }
}

template <uint32_t VALUES> INLINE void flash_attend(const gpu_attention &a)
{
    constexpr uint32_t TILES = VALUES / 8;
    extern __shared__ uint4 flash_memory[];
    begin(a.head);
    const QueryRun run = find_run(a);
    if (run.count == 0)
        return;
    const Lines values = {flash_memory, TILES};
    const Lines keys = {values.line(FLASH_TOKENS), divide_up(a.cache.key_size, 16) * 2};
    const Lines queries = {keys.line(FLASH_TOKENS), keys.width};
    bring_queries(a, run, queries);

    const Tokens all = {seen_by(a, run.sequence, run.row(0)).first, seen_by(a, run.sequence, run.row(run.count)).end};
    const Tokens tokens = own_share(a, all);
    const Tokens seen[2] = {seen_by(a, run.sequence, run.row(own_query(0))),
                            seen_by(a, run.sequence, run.row(own_query(1)))};
    Softmax softmaxes[2] = {{LOWEST_SCORE, 0}, {LOWEST_SCORE, 0}};
    float sums[TILES][4] = {};
#pragma unroll 1
    for (uint32_t first = tokens.first; first < tokens.end; first += FLASH_TOKENS) {
        /* Past the end lie stale bits, so the last token stands in there, unseen. */
        const uint32_t token = min(first + threadIdx.x / (blockDim.x / FLASH_TOKENS), tokens.end - 1);
        const CacheRows rows = find_token(a.step, a.cache, run.sequence, token, run.cached_head);
        bring_cached(a.cache.format, rows.key, a.cache.key_size, 0, keys);
        bring_cached(a.cache.format, rows.value, a.cache.value_size, blockIdx.z * TILES, values);
        wait_for_copies<1>();
        __syncthreads();

        Scores scores = {};
        multiply_keys(queries, keys, scores);
#pragma unroll
        for (uint32_t which = 0; which < 2; which++) {
            const float rescale = weigh_scores(scores, which, a.scale, first, seen[which], softmaxes[which]);
#pragma unroll
            for (uint32_t i = 0; i < 2 * TILES; i++)
                sums[i / 2][2 * which + i % 2] *= rescale;
        }
        wait_for_copies<0>();
        __syncthreads();
        multiply_values(scores, values, sums);
        __syncthreads();
    }
    deliver_run(a, run, softmaxes, sums);
}

#define FLASH_ATTEND(name, values)                                                                                     \
    KERNEL(FLASH_MOST_WARPS *WARP) name(ARGUMENTS(gpu_attention) a)                                                    \
    {                                                                                                                  \
        flash_attend<values>(a);                                                                                       \
    }

FLASH_ATTEND(flash_attend_64, 64)
FLASH_ATTEND(flash_attend_128, 128)
FLASH_ATTEND(flash_attend_256, 256)

#endif
