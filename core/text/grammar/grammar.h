/* Which tokens may come next, by a GBNF grammar (docs/grammars.md).
 *
 * Characters match the text of tokens, however it is cut. `<spelling>` and `<[id]>` match one whole token, and `!<...>`
 * any other token of text. Control tokens are not text, and neither is a user-defined token that the grammar names:
 * both match only where they are named. */
#ifndef TENON_CORE_TEXT_GRAMMAR_GRAMMAR_H
#define TENON_CORE_TEXT_GRAMMAR_GRAMMAR_H

#include "text/grammar/tokens/token_index.h"

/* A grammar and how far one reply has come in it. For one thread at a time. */
struct grammar;

/* `index` must outlive the result; `gbnf` need not. `root` names the rule to start from.
 * Fails with TENON_ERR_INVALID, TENON_ERR_LIMIT or TENON_ERR_NO_MEMORY. */
tenon_status grammar_create(const struct token_index *index, const char *gbnf, size_t length, const char *root,
                            struct grammar **grammar, tenon_fault *fault);

/* Accepts NULL. */
void grammar_free(struct grammar *grammar);

/* Token `id` may come next if bit id % 64 of (*bits)[id / 64] is set. There are (logit_count + 63) / 64 words, which
 * last until the next call on `grammar`. Stop tokens are among them where the grammar may end. The set is never empty:
 * if the vocabulary cannot spell what must follow, that is TENON_ERR_INVALID. */
tenon_status grammar_allowed(struct grammar *grammar, const uint64_t **bits, tenon_fault *fault);

/* Moves past `token`; TENON_ERR_INVALID if it is not allowed. Needs no grammar_allowed() before it. After any failure
 * of either function, the grammar is where it was. */
tenon_status grammar_accept(struct grammar *grammar, int32_t token, tenon_fault *fault);

/* Whether the tokens so far are a whole match. */
bool grammar_may_end(const struct grammar *grammar);

#endif
