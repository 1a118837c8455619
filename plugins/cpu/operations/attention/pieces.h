/* The order in which attention sums a context.
 *
 * A context is cut into pieces at places that depend on nothing but the window. A query's softmax starts afresh in each
 * piece, and the pieces are merged from first to last. So a result has the same bits whether one worker computes it
 * within a prompt, or several share the pieces of a single token. */
#ifndef TENON_CPU_OPERATIONS_ATTENTION_PIECES_H
#define TENON_CPU_OPERATIONS_ATTENTION_PIECES_H

#include "operations/attention/cache.h"

/* The least piece. Every piece is whole spans, by which the softmax advances. */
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

/* The piece that holds `token`. `reach` is the most tokens that one query sees, or UINT32_MAX. */
struct tokens piece_around(uint32_t token, uint32_t reach);

/* How many pieces the tokens touch. */
uint32_t pieces_touched(struct tokens tokens, uint32_t reach);

/* The most that one query touches, in a sequence of up to `length` tokens. */
uint32_t most_pieces(uint32_t length, uint32_t reach);

/* A query's result over some tokens, each weighted by e^(score - peak). */
struct partial {
    float peak;
    float total; /* of the weights */
    float *sums; /* of the weighted values */
};

/* Makes it the result over no tokens. */
void partial_clear(struct partial *partial, size_t value_size);

/* Follows a rise of the peak from `old_peak`. */
void partial_fade(const struct kernels *kernels, struct partial *partial, float old_peak, size_t value_size);

void partial_merge(const struct kernels *kernels, struct partial *whole, const struct partial *piece,
                   size_t value_size);

#endif
