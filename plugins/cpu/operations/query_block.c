#include "operations/query_block.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "sdk/checked.h"

#define SPAN_TILES (SPAN_TOKENS / TILE_TOKENS)

/* The tiles of one span that some query sees. */
struct span {
    uint32_t first_token; /* of the first of them */
    uint32_t tile_count;
    char *tiles[SPAN_TILES];
    const char *next_keys; /* of the span after it */
};

/* The queries that go through the registers together. */
struct band {
    uint32_t count;
    struct tokens visible; /* to any of them */
};

uint64_t query_block_bytes(uint64_t key_size, uint64_t value_size)
{
    const uint64_t floats = tenon_sum(tenon_round_up(key_size, KERNEL_WIDTH), tenon_round_up(value_size, KERNEL_WIDTH));
    return tenon_product(tenon_sum(floats, SPAN_TOKENS), BLOCK_QUERIES * sizeof(float));
}

void query_block_init(struct query_block *block, const struct kernels *kernels, const struct cache *cache, void *room)
{
    block->kernels = kernels;
    block->cache = cache;
    block->sum_stride = tenon_round_up(cache->value_size, KERNEL_WIDTH);
    block->scores = room;
    block->sums = block->scores + BLOCK_QUERIES * SPAN_TOKENS;
    block->queries = block->sums + BLOCK_QUERIES * block->sum_stride;
}

static struct band band_at(const struct query_block *block, uint32_t query)
{
    const uint32_t count = (uint32_t)tenon_min(block->count - query, TILE_MOST_ROWS);
    return (struct band){count, {block->visible[query].first, block->visible[query + count - 1].end}};
}

static struct tokens tile_tokens(const struct span *span, uint32_t first_tile, uint32_t count)
{
    const uint32_t first = span->first_token + first_tile * TILE_TOKENS;
    return (struct tokens){first, first + count * TILE_TOKENS};
}

static void score_tile(const struct query_block *block, const struct span *span, uint32_t tile)
{
    const struct cache *cache = block->cache;
    struct tile_product product = {
        .right = cache_keys(cache, span->tiles[tile]),
        .result_stride = SPAN_TOKENS,
        .left_stride = cache->key_size,
        .right_stride = TILE_TOKENS,
        .columns = TILE_TOKENS,
        .depth = cache->key_size,
        .right_is_f16 = cache->is_f16,
        .upcoming = tile + 1 < span->tile_count ? cache_keys(cache, span->tiles[tile + 1]) : span->tiles[0],
    };
    for (uint32_t query = 0; query < block->count; query += TILE_MOST_ROWS) {
        const struct band band = band_at(block, query);
        const struct tokens seen = tokens_shared(band.visible, tile_tokens(span, tile, 1));
        if (seen.first >= seen.end)
            continue;
        product.result = block->scores + query * SPAN_TOKENS + tile * TILE_TOKENS;
        product.left = block->queries + query * product.left_stride;
        product.rows = band.count;
        block->kernels->multiply_tile(&product);
    }
}

/* Turns a query's scores of `scored` into weights. Those that it must not see, stale bits among them, become zero. */
static void weigh_query(struct query_block *block, const struct span *span, uint32_t query, struct tokens scored)
{
    float *scores = block->scores + query * SPAN_TOKENS + (scored.first - span->first_token);
    const struct tokens seen = tokens_shared(block->visible[query], scored);
    for (uint32_t token = scored.first; token < seen.first && token < scored.end; token++)
        scores[token - scored.first] = -INFINITY;
    for (uint32_t token = seen.end > scored.first ? seen.end : scored.first; token < scored.end; token++)
        scores[token - scored.first] = -INFINITY;

    struct softmax *softmax = &block->softmax[query];
    const float old_peak = softmax->peak;
    const float added = block->kernels->exponentiate(scores, scored.end - scored.first, &softmax->peak);
    if (softmax->peak > old_peak && softmax->total > 0) {
        const float fading = expf(old_peak - softmax->peak);
        float *sums = block->sums + query * block->sum_stride;
        block->kernels->scale(sums, sums, fading, block->sum_stride);
        softmax->total *= fading;
    }
    softmax->total += added;
}

static void weigh_span(struct query_block *block, const struct span *span)
{
    for (uint32_t query = 0; query < block->count; query += TILE_MOST_ROWS) {
        const struct band band = band_at(block, query);
        const struct tokens seen = tokens_shared(band.visible, tile_tokens(span, 0, span->tile_count));
        if (seen.first >= seen.end)
            continue;
        const struct tokens scored = {seen.first - seen.first % KERNEL_WIDTH,
                                      (uint32_t)tenon_round_up(seen.end, KERNEL_WIDTH)};
        for (uint32_t i = 0; i < band.count; i++)
            weigh_query(block, span, query + i, scored);
    }
}

/* Only the values that the band sees are read: a zero weight would not cancel a stale NaN. */
static void gather_tile(const struct query_block *block, const struct span *span, uint32_t tile)
{
    const struct cache *cache = block->cache;
    struct tile_product product = {
        .result_stride = block->sum_stride,
        .left_stride = SPAN_TOKENS,
        .right_stride = cache->value_size,
        .columns = (uint32_t)block->sum_stride,
        .right_is_f16 = cache->is_f16,
        .accumulates = true,
        .upcoming = tile + 1 < span->tile_count ? span->tiles[tile + 1] : span->next_keys,
    };
    for (uint32_t query = 0; query < block->count; query += TILE_MOST_ROWS) {
        const struct band band = band_at(block, query);
        const struct tokens seen = tokens_shared(band.visible, tile_tokens(span, tile, 1));
        if (seen.first >= seen.end)
            continue;
        product.result = block->sums + query * block->sum_stride;
        product.left = block->scores + query * SPAN_TOKENS + (seen.first - span->first_token);
        product.right = span->tiles[tile] + seen.first % TILE_TOKENS * cache->element_bytes * cache->value_size;
        product.rows = band.count;
        product.depth = seen.end - seen.first;
        block->kernels->multiply_tile(&product);
    }
}

/* From the tile at `token` to the end of its span, or to `end`. */
static struct span find_span(const struct query_block *block, uint32_t token, uint32_t end)
{
    struct span span = {.first_token = token};
    do {
        span.tiles[span.tile_count++] = cache_values(block->cache, block->sequence, block->head, token);
        token += TILE_TOKENS;
    } while (token < end && token % SPAN_TOKENS != 0);

    char *next = token < end ? cache_values(block->cache, block->sequence, block->head, token) : span.tiles[0];
    span.next_keys = cache_keys(block->cache, next);
    return span;
}

void query_block_attend(struct query_block *block)
{
    /* A finite peak, so that a span which a query cannot see subtracts no infinity from another. */
    for (uint32_t query = 0; query < block->count; query++)
        block->softmax[query] = (struct softmax){.peak = -FLT_MAX};
    memset(block->sums, 0, block->count * block->sum_stride * sizeof(float));

    const uint32_t first = block->visible[0].first;
    const uint32_t end = block->visible[block->count - 1].end;
    for (uint32_t token = first - first % TILE_TOKENS; token < end;) {
        const struct span span = find_span(block, token, end);
        for (uint32_t tile = 0; tile < span.tile_count; tile++)
            score_tile(block, &span, tile);
        weigh_span(block, &span);
        for (uint32_t tile = 0; tile < span.tile_count; tile++)
            gather_tile(block, &span, tile);
        token += span.tile_count * TILE_TOKENS;
    }
}
