/* A vocabulary arranged for grammars. Made once for a model; then any threads may share it. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TOKENS_TOKEN_INDEX_H
#define TENON_CORE_TEXT_GRAMMAR_TOKENS_TOKEN_INDEX_H

#include "text/tokenizer/tokenizer.h"

struct token_index;

/* Keeps no pointer to `tokenizer`. A token's text is what it decodes to with TENON_TEXT_CONTINUATION. No grammar
 * allows an id that is beyond either the vocabulary or `logit_count`. */
tenon_status token_index_create(const struct tokenizer *tokenizer, uint32_t logit_count, struct token_index **index,
                                tenon_fault *fault);

/* Accepts NULL. */
void token_index_free(struct token_index *index);

/* The token that a grammar would name by this spelling, or NO_TOKEN. */
int32_t token_index_find(const struct token_index *index, const char *spelling, size_t length);

/* Ordinary text, which may be empty, and the token that ends it: NO_TOKEN at the end of the whole. */
struct markup_piece {
    size_t text_length;
    int32_t token;
    size_t length; /* of both */
};

/* Reads up to and including the first control or user-defined token, whitespace aside. `index` may be NULL. */
struct markup_piece token_index_read_markup(const struct token_index *index, const char *text, size_t length);

#endif
