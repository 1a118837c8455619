/* A vocabulary arranged for grammars. Made once for a model; then any threads may share it. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TOKEN_INDEX_H
#define TENON_CORE_TEXT_GRAMMAR_TOKEN_INDEX_H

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

/* The longest control or user-defined token, whitespace aside, that `text` starts with; or NO_TOKEN. */
int32_t token_index_match_special(const struct token_index *index, const char *text, size_t length, size_t *matched);

#endif
