/* Attention for a block of queries that read one head of one sequence's cache, with a running softmax. */
#ifndef TENON_CPU_OPERATIONS_QUERY_BLOCK_H
#define TENON_CPU_OPERATIONS_QUERY_BLOCK_H

#include "operations/cache.h"

/* Enough queries to share each tile of the cache, and few enough to stay in L1 beside it. */
#define BLOCK_QUERIES (8 * TILE_MOST_ROWS)

/* The softmax advances by spans of this many tokens, counted from the start of the sequence. */
#define SPAN_TOKENS (4 * TILE_TOKENS)

/* From `first` to `end`, exclusive. Empty unless first < end. */
struct tokens {
    uint32_t first;
    uint32_t end;
};

static inline struct tokens tokens_shared(struct tokens a, struct tokens b)
{
    return (struct tokens){a.first > b.first ? a.first : b.first, a.end < b.end ? a.end : b.end};
}

/* Each token's weight is e^(score - peak). */
struct softmax {
    float peak;
    float total;
};

struct query_block {
    const struct kernels *kernels;
    const struct cache *cache;
    uint32_t sequence;
    uint32_t head;
    uint32_t count;
    struct tokens visible[BLOCK_QUERIES]; /* neither bound falls from one query to the next */
    struct softmax softmax[BLOCK_QUERIES];

    float *queries; /* [count, key size], scaled */
    float *scores;  /* [count, SPAN_TOKENS] */
    float *sums;    /* [count, sum_stride]: the weighted values */
    size_t sum_stride;
};

/* The room for a block's arrays. Saturates. */
uint64_t query_block_bytes(uint64_t key_size, uint64_t value_size);

void query_block_init(struct query_block *block, const struct kernels *kernels, const struct cache *cache, void *room);

/* Sets `softmax` and `sums`. Touches no tile outside the queries' visible tokens. */
void query_block_attend(struct query_block *block);

#endif
