/* The layout of an attention cache.
 *
 * A page holds one head after another, and a head holds tiles of TILE_TOKENS tokens. A tile has the values,
 * [token, value size], then the keys, transposed: [key size, token]. So both are multiplied without horizontal sums,
 * and a vector that runs past the end of a value stays within the tile. */
#ifndef TENON_CPU_OPERATIONS_CACHE_H
#define TENON_CPU_OPERATIONS_CACHE_H

#include "operations/task.h"

#define TILE_TOKENS 32u

struct cache {
    char *pages;
    const uint32_t *const *page_tables; /* by sequence */
    size_t page_bytes;
    size_t tile_bytes;
    size_t element_bytes;
    uint32_t page_tokens;
    uint32_t heads;
    uint32_t key_size;
    uint32_t value_size;
    bool is_f16;
};

struct cache cache_open(const struct place *place, const tenon_step *step);

/* The values of the tile that holds `token`. */
static inline char *cache_values(const struct cache *cache, uint32_t sequence, uint32_t head, uint32_t token)
{
    const size_t page = cache->page_tables[sequence][token / cache->page_tokens];
    const size_t tile = ((size_t)head * cache->page_tokens + token % cache->page_tokens) / TILE_TOKENS;
    return cache->pages + page * cache->page_bytes + tile * cache->tile_bytes;
}

static inline char *cache_keys(const struct cache *cache, char *values)
{
    return values + cache->element_bytes * cache->value_size * TILE_TOKENS;
}

#endif
