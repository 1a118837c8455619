/* Matching tokens against a grammar. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TOKENS_MATCHER_H
#define TENON_CORE_TEXT_GRAMMAR_TOKENS_MATCHER_H

#include "text/grammar/terms/alphabet.h"
#include "text/grammar/terms/derive.h"
#include "text/grammar/tokens/index_parts.h"

/* Any token of text that the grammar does not name. */
#define UNNAMED_TOKEN_SYMBOL (SPECIAL_TOKEN_SYMBOLS - 1)

struct matcher {
    const struct token_index *index;
    struct terms terms;
    struct alphabet alphabet;
    struct memo is_named; /* by the token's symbol */
    tenon_bytes named;    /* of int32_t */

    /* For each slice, the term for which its trie was last walked, or NOTHING; and the set of tokens that this gave. */
    term_id walked_terms[SLICE_COUNT];
    uint64_t *walked_tokens;
};

/* What may still come. A token matches as characters or as a whole, and between characters the two terms are one. */
struct position {
    term_id by_characters; /* from the start of the unfinished character */
    term_id by_tokens;
    struct character unfinished; /* or zeroed */
};

static inline bool position_is_possible(struct position position)
{
    return position.by_characters != NOTHING || position.by_tokens != NOTHING;
}

static inline bool position_may_end(const struct matcher *matcher, struct position position)
{
    return position.unfinished.missing == 0 && matcher->terms.all[position.by_characters].may_be_empty;
}

/* Whether `term` can start with a character that `unfinished` can become. */
bool matcher_may_finish(struct matcher *matcher, term_id term, struct character unfinished);

/* Whether `term` can start with `count` unnamed tokens. */
bool matcher_takes_tokens(struct matcher *matcher, term_id term, uint32_t count);

/* This defines which tokens are allowed: those after which the position is possible. */
struct position matcher_step(struct matcher *matcher, struct position position, int32_t token);

/* Sets `bits` to those tokens, without trying each. */
void matcher_find_allowed(struct matcher *matcher, struct position position, uint64_t *bits);

#endif
