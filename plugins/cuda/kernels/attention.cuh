/* Attention in F32, for a few rows or where there are no tensor cores. A block takes up to four heads of one row that
 * share their keys, and goes through its split a tile of tokens at a time. */
#pragma once

#include "kernels/attending.cuh"

constexpr uint32_t KEY_LANES = 8; /* read one key together */
constexpr uint32_t KEYS_EACH = 4; /* at once */
constexpr uint32_t TILE_TOKENS = ATTEND_THREADS / KEY_LANES * KEYS_EACH;

struct AttendShared {
    union {
        alignas(16) float queries[ATTEND_QUERIES][GPU_MOST_HEAD_SIZE];
        alignas(16) float sums[ATTEND_QUERIES][ATTEND_THREADS * OCTET]; /* each thread's, at the end */
    };
    CacheRows rows[TILE_TOKENS];
    float weights[ATTEND_QUERIES][TILE_TOKENS]; /* first the scores */
    float rescales[ATTEND_QUERIES];
};

template <uint32_t FORMAT> INLINE void score_tile(const gpu_cache &cache, AttendShared &s, uint32_t queries)
{
    const uint32_t first = threadIdx.x / KEY_LANES * KEYS_EACH;
    float scores[ATTEND_QUERIES][KEYS_EACH] = {};
#pragma unroll 1
    for (uint32_t octet = threadIdx.x % KEY_LANES; octet * OCTET < cache.key_size; octet += KEY_LANES) {
        Octet keys[KEYS_EACH];
#pragma unroll
        for (uint32_t k = 0; k < KEYS_EACH; k++)
            keys[k] = read_cached<FORMAT>(s.rows[first + k].key, octet, cache.key_size);
#pragma unroll
        for (uint32_t q = 0; q < ATTEND_QUERIES && q < queries; q++) {
            const float4 *query = reinterpret_cast<const float4 *>(s.queries[q]) + 2 * octet;
#pragma unroll
            for (uint32_t k = 0; k < KEYS_EACH; k++)
                scores[q][k] = dot(join(query[0], query[1]), keys[k], scores[q][k]);
        }
    }
#pragma unroll
    for (uint32_t q = 0; q < ATTEND_QUERIES && q < queries; q++) {
#pragma unroll
        for (uint32_t k = 0; k < KEYS_EACH; k++) {
            const float score = fold_lanes<KEY_LANES>(scores[q][k], Sum());
            if (threadIdx.x % KEY_LANES == k)
                s.weights[q][first + k] = score;
        }
    }
}

/* Warp q keeps the softmax of query q. */
INLINE void weigh_tile(AttendShared &s, uint32_t count, Softmax &softmax)
{
    const uint32_t q = threadIdx.x / WARP;
    const uint32_t lane = threadIdx.x % WARP;
    float *weights = s.weights[q];
    const float low = lane < count ? weights[lane] : -INFINITY;
    const float high = WARP + lane < count ? weights[WARP + lane] : -INFINITY;
    const float highest = fmaxf(softmax.highest, fold_lanes(fmaxf(low, high), Most()));
    const float rescale = __expf(softmax.highest - highest);
    weights[lane] = __expf(low - highest);
    weights[WARP + lane] = __expf(high - highest);
    softmax = {highest, softmax.total * rescale + fold_lanes(weights[lane] + weights[WARP + lane], Sum())};
    if (lane == 0)
        s.rescales[q] = rescale;
}

/* A team of `lanes` reads one value together, an octet each, and there are several teams. */
template <uint32_t FORMAT>
INLINE void add_values(const gpu_cache &cache, const AttendShared &s, uint32_t queries, uint32_t count, uint32_t lanes,
                       Octet *sums)
{
    const uint32_t octet = min(threadIdx.x % lanes, (cache.value_size - 1) / OCTET);
#pragma unroll
    for (uint32_t q = 0; q < ATTEND_QUERIES && q < queries; q++) {
#pragma unroll
        for (uint32_t i = 0; i < OCTET; i++)
            sums[q].x[i] *= s.rescales[q];
    }
#pragma unroll 1
    for (uint32_t first = threadIdx.x / lanes * KEYS_EACH; first < count; first += ATTEND_THREADS / lanes * KEYS_EACH) {
        Octet values[KEYS_EACH];
#pragma unroll
        for (uint32_t k = 0; k < KEYS_EACH; k++)
            values[k] = read_cached<FORMAT>(s.rows[first + k].value, octet, cache.value_size);
#pragma unroll
        for (uint32_t q = 0; q < ATTEND_QUERIES && q < queries; q++) {
#pragma unroll
            for (uint32_t i = 0; i < KEYS_EACH * OCTET; i++)
                sums[q].x[i % OCTET] += s.weights[q][first + i / OCTET] * values[i / OCTET].x[i % OCTET];
        }
    }
}

INLINE void bring_queries(const gpu_attention &a, AttendShared &s, uint64_t first_query, uint32_t queries)
{
    const uint32_t q = threadIdx.x / WARP;
    const uint32_t size = a.cache.key_size;
    for (uint32_t i = threadIdx.x % WARP; q < queries && i < divide_up(size, OCTET) * OCTET; i += WARP)
        s.queries[q][i] = i < size ? at<const float>(a.queries)[(first_query + q) * size + i] * a.scale : 0;
}

template <uint32_t FORMAT> INLINE void attend(const gpu_attention &a)
{
    __shared__ AttendShared s;
    const uint32_t group = a.heads / a.cache.heads;
    const uint32_t chunks = divide_up(group, ATTEND_QUERIES);
    const uint32_t row = blockIdx.x / chunks / a.cache.heads;
    if (row >= begin(a.head))
        return;
    const uint32_t cached_head = blockIdx.x / chunks % a.cache.heads;
    const uint32_t first_member = blockIdx.x % chunks * ATTEND_QUERIES;
    const uint32_t first_head = cached_head * group + first_member;
    const uint32_t queries = min(group - first_member, ATTEND_QUERIES);
    const uint32_t sequence = word_of(a.step, a.step.sequences + row);
    const Tokens tokens = own_share(a, seen_by(a, sequence, row));
    const uint32_t lanes = 1U << (32 - __clz(int((a.cache.value_size - 1) / OCTET)));
    const uint32_t own_query = threadIdx.x / WARP;
    bring_queries(a, s, uint64_t(row) * a.heads + first_head, queries);

    Softmax softmax = {LOWEST_SCORE, 0};
    Octet sums[ATTEND_QUERIES] = {};
    for (uint32_t first = tokens.first; first < tokens.end; first += TILE_TOKENS) {
        /* Past the end lie stale bits, so the last token stands in there, with a weight of 0. */
        const uint32_t count = min(tokens.end - first, TILE_TOKENS);
        if (threadIdx.x < TILE_TOKENS)
            s.rows[threadIdx.x] =
                find_token(a.step, a.cache, sequence, first + min(threadIdx.x, count - 1), cached_head);
        __syncthreads();
        if (threadIdx.x / WARP * (WARP / KEY_LANES * KEYS_EACH) < count)
            score_tile<FORMAT>(a.cache, s, queries);
        __syncthreads();
        if (own_query < queries)
            weigh_tile(s, count, softmax);
        __syncthreads();
        add_values<FORMAT>(a.cache, s, queries, count, lanes, sums);
        __syncthreads();
    }

    __syncthreads();
#pragma unroll
    for (uint32_t q = 0; q < ATTEND_QUERIES && q < queries; q++)
        store_octet(&s.sums[q][threadIdx.x * OCTET], sums[q]);
    __syncthreads();
    if (own_query >= queries)
        return;
    const Destination destination = deliver(a, row, first_head + own_query, softmax, threadIdx.x % WARP == 0);
    const uint32_t busy_teams = min(divide_up(tokens.end - tokens.first, KEYS_EACH), ATTEND_THREADS / lanes);
    for (uint32_t i = threadIdx.x % WARP; i < a.cache.value_size; i += WARP) {
        float sum = 0;
        for (uint32_t team = 0; team < busy_teams; team++)
            sum += s.sums[own_query][team * lanes * OCTET + i];
        destination.to[i] = sum * destination.factor;
    }
}

#define ATTEND(name, format)                                                                                           \
    KERNEL(ATTEND_THREADS) name(ARGUMENTS(gpu_attention) a)                                                            \
    {                                                                                                                  \
        attend<format>(a);                                                                                             \
    }

ATTEND(attend_f32, GPU_F32)
ATTEND(attend_f16, GPU_F16)
ATTEND(attend_q8_0, GPU_Q8_0)
ATTEND(attend_q4_0, GPU_Q4_0)
