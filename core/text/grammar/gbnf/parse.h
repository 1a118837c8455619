/* Reading GBNF. */
#ifndef TENON_CORE_TEXT_GRAMMAR_GBNF_PARSE_H
#define TENON_CORE_TEXT_GRAMMAR_GBNF_PARSE_H

#include "text/grammar/terms/terms.h"
#include "text/grammar/tokens/token_index.h"

/* Returns the rule `root`, analysed and possible. `index` may be NULL, and then no token can be named. Unless `names`
 * is NULL, the offset of each rule's name in the text is appended to it, as a size_t. */
term_id gbnf_parse(struct terms *terms, const struct token_index *index, const char *text, size_t length,
                   const char *root, tenon_bytes *names);

#endif
