/* Which two symbols join into which token, and how soon. All three algorithms come down to this table.
 *
 * A symbol is a token's id, or the vocabulary's size plus the number of a character that has no token. */
#ifndef TENON_CORE_TEXT_TOKENIZER_PAIRS_H
#define TENON_CORE_TEXT_TOKENIZER_PAIRS_H

#include "sdk/os/entropy.h"
#include "text/tokenizer/vocabulary.h"

#define NO_RANK INT32_MAX

struct pair {
    int32_t left, right;
    int32_t joined;
    int32_t rank; /* the lowest joins first; NO_RANK in an empty slot */
};

struct token_edges {
    unsigned char first, last;
};

struct pairs {
    struct pair *slots;
    uint64_t slot_count;
    uint64_t hash_key;

    uint32_t token_count;
    struct token_edges *edges;      /* by id: the first and the last byte of its spelling */
    uint64_t seams[256 * 256 / 64]; /* a bit for each two bytes that meet where some pair joins */
};

/* Each fills in a zeroed table, which needs pairs_free() either way. */
tenon_status pairs_read_merges(struct pairs *pairs, const struct vocabulary *vocabulary, struct key_reader *keys);
tenon_status pairs_read_scores(struct pairs *pairs, const struct vocabulary *vocabulary, struct key_reader *keys);

void pairs_free(struct pairs *pairs);

/* Where the search for a pair begins. */
static inline uint64_t pairs_place(const struct pairs *pairs, int32_t left, int32_t right)
{
    const uint64_t hash = tenon_scramble(((uint64_t)left << 32 | (uint64_t)right) ^ pairs->hash_key);
    return (uint64_t)((unsigned __int128)hash * pairs->slot_count >> 64);
}

/* The pair's slot, or an empty one. */
static inline struct pair *pairs_find(const struct pairs *pairs, int32_t left, int32_t right)
{
    uint64_t place = pairs_place(pairs, left, right);
    for (;;) {
        struct pair *slot = &pairs->slots[place];
        if (slot->rank == NO_RANK || (slot->left == left && slot->right == right))
            return slot;
        place = place + 1 == pairs->slot_count ? 0 : place + 1;
    }
}

/* False if no token can span these neighbours, whatever they first join on their other sides. */
static inline bool pairs_may_span(const struct pairs *pairs, int32_t left, int32_t right)
{
    if ((uint32_t)left >= pairs->token_count || (uint32_t)right >= pairs->token_count)
        return true;
    const unsigned seam = pairs->edges[left].last * 256U + pairs->edges[right].first;
    return pairs->seams[seam / 64] >> (seam % 64) & 1;
}

#endif
