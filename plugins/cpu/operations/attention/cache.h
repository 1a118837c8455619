/* The layout of an attention cache.
 *
 * A page holds one head after another, and a head holds tiles of TILE_TOKENS tokens. A tile has the values,
 * [token, value size], then the keys, transposed: [key size, token]. So both are multiplied without horizontal sums,
 * and a vector that runs past the end of a value stays within the tile. If the cache is quantised, the values and
 * the keys are each a run of squares, which kernels.h describes. */
#ifndef TENON_CPU_OPERATIONS_ATTENTION_CACHE_H
#define TENON_CPU_OPERATIONS_ATTENTION_CACHE_H

#include "operations/task.h"

#define TILE_TOKENS SQUARE_SIDE

struct cache {
    char *pages;
    const uint32_t *const *page_tables; /* by sequence */
    size_t page_bytes;
    size_t key_bytes; /* of one token and head */
    size_t value_bytes;
    uint32_t type; /* TENON_TYPE_* */
    uint32_t page_tokens;
    uint32_t heads;
    uint32_t key_size;
    uint32_t value_size;
};

static inline bool cache_is_quantised(const struct cache *cache)
{
    return cache->type == TENON_TYPE_Q8_0 || cache->type == TENON_TYPE_Q4_0;
}

/* Of a quantised cache. */
static inline enum level_bits cache_level_bits(const struct cache *cache)
{
    return cache->type == TENON_TYPE_Q8_0 ? LEVELS_8 : LEVELS_4;
}

/* Where a token's levels lie in a square. */
struct level_run {
    size_t offset;
    size_t stride;
};

static inline struct level_run key_levels(size_t slot)
{
    return (struct level_run){SQUARE_SCALE_BYTES + slot, SQUARE_SIDE};
}

static inline struct level_run value_levels(size_t slot, enum level_bits bits)
{
    return (struct level_run){SQUARE_SCALE_BYTES + slot * level_bytes(bits), 1};
}

/* The layout alone, without pages. */
struct cache cache_describe(const tenon_state *state);

struct cache cache_open(const struct place *place, const tenon_step *step);

/* How far into its page the tile that holds `token` starts. */
static inline size_t cache_tile_offset(const struct cache *cache, uint32_t head, uint32_t token)
{
    const size_t tile = ((size_t)head * cache->page_tokens + token % cache->page_tokens) / TILE_TOKENS;
    return tile * (cache->key_bytes + cache->value_bytes) * TILE_TOKENS;
}

/* The values of the tile that holds `token`. */
static inline char *cache_values(const struct cache *cache, uint32_t sequence, uint32_t head, uint32_t token)
{
    const size_t page = cache->page_tables[sequence][token / cache->page_tokens];
    return cache->pages + page * cache->page_bytes + cache_tile_offset(cache, head, token);
}

static inline char *cache_keys(const struct cache *cache, char *values)
{
    return values + cache->value_bytes * TILE_TOKENS;
}

#endif
