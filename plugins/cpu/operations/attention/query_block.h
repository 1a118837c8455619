/* Attention for a block of queries that read one head of one sequence's cache, with a running softmax. */
#ifndef TENON_CPU_OPERATIONS_ATTENTION_QUERY_BLOCK_H
#define TENON_CPU_OPERATIONS_ATTENTION_QUERY_BLOCK_H

#include "operations/attention/pieces.h"

/* Enough queries to share each tile of the cache, and few enough to stay in L1 beside it. */
#define BLOCK_QUERIES (8 * TILE_MOST_ROWS)

struct query_block {
    const struct kernels *kernels;
    const struct cache *cache;
    uint32_t sequence;
    uint32_t head;
    uint32_t count;
    struct tokens visible[BLOCK_QUERIES]; /* neither bound falls from one query to the next */
    struct partial piece[BLOCK_QUERIES];  /* over the latest piece; the sums lie `sum_stride` apart */
    struct partial whole[BLOCK_QUERIES];  /* for the caller to merge those into */

    float *queries; /* [count, query_stride]: scaled, and padded with zeros */
    float *scores;  /* [count, SPAN_TOKENS] */
    char *wide;     /* one tile's keys or values as floats, or as LEVELS_32 if the cache is quantised */
    size_t query_stride;
    size_t sum_stride;
};

/* The room for a block's arrays. Saturates. */
uint64_t query_block_bytes(uint64_t key_size, uint64_t value_size);

void query_block_init(struct query_block *block, const struct kernels *kernels, const struct cache *cache, void *room);

/* What any of the queries sees. */
static inline struct tokens query_block_visible(const struct query_block *block)
{
    return (struct tokens){block->visible[0].first, block->visible[block->count - 1].end};
}

/* Starts to fetch the keys around the first token to be attended. From there on, each tile fetches the next. */
void query_block_prefetch(const struct query_block *block, uint32_t token);

/* Sets `piece` to the results over these tokens. Touches no tile outside the queries' visible tokens. */
void query_block_attend(struct query_block *block, struct tokens piece);

#endif
