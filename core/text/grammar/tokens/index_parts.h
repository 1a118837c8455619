/* What a token index is made of, for the files of the grammar.
 *
 * Tokens are sorted into slices by the characters that they use. Where a grammar takes any text of a slice's
 * characters, as in a string, the slice is allowed at once and by length. Only the other slices' tries are walked. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TOKENS_INDEX_PARTS_H
#define TENON_CORE_TEXT_GRAMMAR_TOKENS_INDEX_PARTS_H

#include "text/grammar/terms/terms.h"
#include "text/grammar/tokens/token_index.h"
#include "text/tokenizer/specials.h"

#define SLICE_COUNT 7
#define WIDEST_SLICE (SLICE_COUNT - 1) /* has the characters of all the others */
#define MOST_SLICE_RANGES 12
#define MOST_SLICE_CHARACTERS 32 /* in one token */
#define MOST_TRIE_DEPTH 511

/* Each list ends with a zeroed range. */
extern const struct range slice_characters[SLICE_COUNT][MOST_SLICE_RANGES];

enum token_flag {
    IS_TEXT = 1 << 0,
    IS_SPECIAL = 1 << 1, /* if a grammar names it, it is not text there */
    IS_STOP = 1 << 2
};

/* Nodes lie in the order of a walk. Tokens with the same text end in siblings. */
struct trie_node {
    uint32_t code : 21;
    uint32_t missing : 2; /* as in struct character */
    uint32_t depth : 9;   /* from 0 */
    uint32_t end;         /* of its descendants */
    int32_t token;        /* that ends here, or NO_TOKEN */
};

struct token_index {
    uint32_t size;  /* of the vocabulary, or the logits if they are fewer */
    uint32_t words; /* in a set of tokens */
    uint8_t *flags;
    tenon_bytes texts;
    uint32_t *offsets; /* size + 1 of them */
    struct specials specials;

    tenon_bytes tries[SLICE_COUNT + 1]; /* of struct trie_node; the last holds the tokens of no slice */

    /* Lists of int32_t. */
    tenon_bytes stops;
    tenon_bytes continuations; /* those that start inside a character */
    tenon_bytes oversized;     /* those too long for a trie */

    /* Sets of the text tokens that start with a character. */
    uint64_t *sets; /* the room for all below */
    uint64_t *in_slice[SLICE_COUNT];
    uint64_t *no_longer_than[MOST_SLICE_CHARACTERS + 1];
    uint64_t *missing_bytes[MOST_MISSING_BYTES + 1];
};

static inline const char *token_text(const struct token_index *index, int32_t id, size_t *length)
{
    *length = index->offsets[id + 1] - index->offsets[id];
    return tenon_bytes_string(&index->texts) + index->offsets[id];
}

static inline uint32_t named_token_symbol(const struct token_index *index, int32_t id)
{
    const bool stays_text = index->flags[id] == IS_TEXT;
    return (stays_text ? TEXT_TOKEN_SYMBOLS : SPECIAL_TOKEN_SYMBOLS) + (uint32_t)id;
}

static inline void token_set_add(uint64_t *set, int32_t id)
{
    set[(uint32_t)id / 64] |= UINT64_C(1) << ((uint32_t)id % 64);
}

/* Makes the tries, sets and lists of text tokens from `flags` and `texts`. False if memory is short. */
bool slices_build(struct token_index *index);

/* A text token with exactly this text, or NO_TOKEN. */
int32_t slices_find(const struct token_index *index, const char *text, size_t length);

#endif
