#include "operations/attention/query_block.h"

#include <math.h>

#include "sdk/checked.h"

#define SPAN_TILES (SPAN_TOKENS / TILE_TOKENS)

/* From this many queries on, widening a tile to floats once costs less than decoding it for each band. */
#define WIDENING_QUERIES (3 * TILE_MOST_ROWS)

/* The tiles of one span that some query sees. */
struct span {
    uint32_t first_token; /* of the first of them */
    uint32_t tile_count;
    char *tiles[SPAN_TILES];
    const char *next_keys; /* of the span after it */
};

/* The queries that go through the registers together. */
struct band {
    uint32_t first;
    uint32_t count;
    struct tokens visible; /* to any of them */
};

uint64_t query_block_bytes(uint64_t key_size, uint64_t value_size)
{
    const uint64_t sums = tenon_product(2, tenon_round_up(value_size, SQUARE_SIDE));
    const uint64_t floats = tenon_sum(tenon_round_up(key_size, SQUARE_SIDE), sums);
    const uint64_t squares = tenon_divide_up(tenon_max(key_size, value_size), SQUARE_SIDE);
    return tenon_sum(tenon_product(tenon_sum(floats, SPAN_TOKENS), BLOCK_QUERIES * sizeof(float)),
                     tenon_product(squares, square_bytes(LEVELS_32)));
}

void query_block_init(struct query_block *block, const struct kernels *kernels, const struct cache *cache, void *room)
{
    const bool quantised = cache_is_quantised(cache);
    block->kernels = kernels;
    block->cache = cache;
    block->query_stride = quantised ? tenon_round_up(cache->key_size, SQUARE_SIDE) : cache->key_size;
    block->sum_stride = tenon_round_up(cache->value_size, quantised ? SQUARE_SIDE : KERNEL_WIDTH);
    block->scores = room;

    float *sums = block->scores + BLOCK_QUERIES * SPAN_TOKENS;
    for (size_t query = 0; query < BLOCK_QUERIES; query++) {
        block->piece[query].sums = sums + query * block->sum_stride;
        block->whole[query].sums = sums + (BLOCK_QUERIES + query) * block->sum_stride;
    }
    block->queries = sums + 2 * BLOCK_QUERIES * block->sum_stride;
    block->wide = (char *)(block->queries + BLOCK_QUERIES * block->query_stride);
}

static struct band band_at(const struct query_block *block, uint32_t query)
{
    const uint32_t count = (uint32_t)tenon_min(block->count - query, TILE_MOST_ROWS);
    return (struct band){query, count, {block->visible[query].first, block->visible[query + count - 1].end}};
}

static struct tokens tile_tokens(const struct span *span, uint32_t first_tile, uint32_t count)
{
    const uint32_t first = span->first_token + first_tile * TILE_TOKENS;
    return (struct tokens){first, first + count * TILE_TOKENS};
}

/* What the products of one tile's keys, or of its values, have in common. */
struct tile_part {
    const char *data;
    const char *upcoming;
    uint32_t first_score; /* of the tile, in each query's row */
    bool is_f16;
    struct square_run squares; /* `data`, or a widened copy, if the cache is quantised */
};

static void find_squares(const struct query_block *block, struct tile_part *part, bool are_keys)
{
    const size_t size = are_keys ? block->query_stride : block->sum_stride;
    part->squares =
        (struct square_run){part->data, (uint32_t)(size / SQUARE_SIDE), cache_level_bits(block->cache), are_keys};
    if (block->count >= WIDENING_QUERIES) {
        block->kernels->widen_squares(block->wide, &part->squares, part->upcoming);
        part->squares.data = block->wide;
        part->squares.bits = LEVELS_32;
    }
}

static void prepare_part(const struct query_block *block, struct tile_part *part, bool are_keys)
{
    const struct cache *cache = block->cache;
    if (cache_is_quantised(cache)) {
        find_squares(block, part, are_keys);
    } else if (cache->type == TENON_TYPE_F16 && block->count >= WIDENING_QUERIES && block->kernels->widening_pays) {
        const size_t size = are_keys ? cache->key_size : cache->value_size;
        block->kernels->widen((void *)block->wide, (const void *)part->data, size * TILE_TOKENS);
        part->data = block->wide;
    } else {
        part->is_f16 = cache->type == TENON_TYPE_F16;
    }
}

static void score_band(const struct query_block *block, const struct band *band, const struct tile_part *keys)
{
    const struct cache *cache = block->cache;
    float *scores = block->scores + band->first * SPAN_TOKENS + keys->first_score;
    const float *queries = block->queries + band->first * block->query_stride;
    if (cache_is_quantised(cache)) {
        block->kernels->multiply_squares(&(struct square_product){
            .result = scores,
            .left = queries,
            .squares = keys->squares,
            .result_stride = SPAN_TOKENS,
            .left_stride = block->query_stride,
            .rows = band->count,
            .upcoming = keys->upcoming,
        });
        return;
    }
    block->kernels->multiply_tile(&(struct tile_product){
        .result = scores,
        .left = queries,
        .right = keys->data,
        .result_stride = SPAN_TOKENS,
        .left_stride = block->query_stride,
        .right_stride = TILE_TOKENS,
        .rows = band->count,
        .columns = TILE_TOKENS,
        .depth = cache->key_size,
        .right_is_f16 = keys->is_f16,
        .upcoming = keys->upcoming,
    });
}

static void score_tile(const struct query_block *block, const struct span *span, uint32_t tile)
{
    struct tile_part keys = {
        .data = cache_keys(block->cache, span->tiles[tile]),
        .upcoming = tile + 1 < span->tile_count ? cache_keys(block->cache, span->tiles[tile + 1]) : span->tiles[0],
        .first_score = tile * TILE_TOKENS,
    };
    prepare_part(block, &keys, true);
    for (uint32_t query = 0; query < block->count; query += TILE_MOST_ROWS) {
        const struct band band = band_at(block, query);
        const struct tokens seen = tokens_shared(band.visible, tile_tokens(span, tile, 1));
        if (seen.first < seen.end)
            score_band(block, &band, &keys);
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

    struct partial *partial = &block->piece[query];
    const float old_peak = partial->peak;
    const float added = block->kernels->exponentiate(scores, scored.end - scored.first, &partial->peak);
    partial_fade(block->kernels, partial, old_peak, block->sum_stride);
    partial->total += added;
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

/* Only the values at `slots` of the tile are read: a zero weight would not cancel a stale NaN. */
static void gather_band(const struct query_block *block, const struct band *band, const struct tile_part *values,
                        struct tokens slots)
{
    const struct cache *cache = block->cache;
    const float *weights = block->scores + band->first * SPAN_TOKENS + values->first_score;
    if (cache_is_quantised(cache)) {
        block->kernels->multiply_squares(&(struct square_product){
            .result = block->piece[band->first].sums,
            .left = weights,
            .squares = values->squares,
            .result_stride = block->sum_stride,
            .left_stride = SPAN_TOKENS,
            .rows = band->count,
            .first_token = slots.first,
            .end_token = slots.end,
            .upcoming = values->upcoming,
        });
        return;
    }
    block->kernels->multiply_tile(&(struct tile_product){
        .result = block->piece[band->first].sums,
        .left = weights + slots.first,
        .right = values->data + slots.first * cache->value_size * (values->is_f16 ? sizeof(uint16_t) : sizeof(float)),
        .result_stride = block->sum_stride,
        .left_stride = SPAN_TOKENS,
        .right_stride = cache->value_size,
        .rows = band->count,
        .columns = (uint32_t)block->sum_stride,
        .depth = slots.end - slots.first,
        .right_is_f16 = values->is_f16,
        .accumulates = true,
        .upcoming = values->upcoming,
    });
}

static void gather_tile(const struct query_block *block, const struct span *span, uint32_t tile)
{
    const struct tokens tokens = tile_tokens(span, tile, 1);
    struct tile_part values = {
        .data = span->tiles[tile],
        .upcoming = tile + 1 < span->tile_count ? span->tiles[tile + 1] : span->next_keys,
        .first_score = tile * TILE_TOKENS,
    };
    prepare_part(block, &values, false);
    for (uint32_t query = 0; query < block->count; query += TILE_MOST_ROWS) {
        const struct band band = band_at(block, query);
        const struct tokens seen = tokens_shared(band.visible, tokens);
        if (seen.first < seen.end)
            gather_band(block, &band, &values, (struct tokens){seen.first - tokens.first, seen.end - tokens.first});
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

void query_block_prefetch(const struct query_block *block, uint32_t token)
{
    const struct cache *cache = block->cache;
    prefetch_bytes(cache_keys(cache, cache_values(cache, block->sequence, block->head, token)),
                   cache->key_bytes * TILE_TOKENS);
}

void query_block_attend(struct query_block *block, struct tokens piece)
{
    for (uint32_t query = 0; query < block->count; query++)
        partial_clear(&block->piece[query], block->sum_stride);

    const struct tokens visible = query_block_visible(block);
    const struct tokens seen = tokens_shared(visible, piece);
    for (uint32_t token = seen.first - seen.first % TILE_TOKENS; token < seen.end;) {
        const struct span span = find_span(block, token, visible.end);
        for (uint32_t tile = 0; tile < span.tile_count; tile++)
            score_tile(block, &span, tile);
        weigh_span(block, &span);
        for (uint32_t tile = 0; tile < span.tile_count; tile++)
            gather_tile(block, &span, tile);
        token += span.tile_count * TILE_TOKENS;
    }
}
