/* From terms to GBNF. */
#ifndef TENON_CORE_TEXT_GRAMMAR_GBNF_PRINT_H
#define TENON_CORE_TEXT_GRAMMAR_GBNF_PRINT_H

#include "text/grammar/terms/terms.h"

/* Appends the rule `name` for `root`, and the rules "name--NUMBER" that it needs. A failure appends nothing. */
void terms_print(struct terms *terms, term_id root, const char *name, tenon_bytes *gbnf);

#endif
