/* Writing GBNF. Functions that define a rule `name` call their further rules "name--...", so calls with different names
 * do not clash. A name is made of letters, digits and single hyphens. */
#ifndef TENON_CORE_TEXT_GRAMMAR_GBNF_GBNF_H
#define TENON_CORE_TEXT_GRAMMAR_GBNF_GBNF_H

#include "text/grammar/tokens/token_index.h"

/* These two append part of a rule, with a space before it. A failure shows in `gbnf->failed`. */

/* Exactly this UTF-8 text. */
void gbnf_append_literal(tenon_bytes *gbnf, const char *text, size_t length);

/* The same, but where the text spells a control or user-defined token, that token. `index` may be NULL. */
void gbnf_append_markup(tenon_bytes *gbnf, const struct token_index *index, const char *text, size_t length);

/* Defines `name` as any text, the empty one too, that contains none of the `count` texts in `stops`. Unlike `!<...>*`,
 * this also keeps a model from spelling a marker out of smaller tokens. */
tenon_status gbnf_define_text_without(tenon_bytes *gbnf, const char *name, const char *const *stops, size_t count,
                                      tenon_fault *fault);

/* Defines `name` as the rule "root" of a whole grammar, `source`. Checks it first, so that a fault has its lines. */
tenon_status gbnf_define_embedded(tenon_bytes *gbnf, const char *name, const struct token_index *index,
                                  const char *source, size_t length, tenon_fault *fault);

#endif
