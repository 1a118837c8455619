/* Brzozowski's derivatives: what is left of a language after one symbol. They are remembered, which makes the terms the
 * states of an automaton that is built only where it is used. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_DERIVE_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_DERIVE_H

#include "text/grammar/terms/build.h"

term_id term_derive_anew(struct terms *terms, term_id term, uint32_t symbol);

static inline term_id term_derive(struct terms *terms, term_id term, uint32_t symbol)
{
    term_id known = NOTHING;
    if (!(terms->all[term].starts & symbol_bit(symbol)) || memo_find(&terms->derivatives, term, symbol, &known))
        return known;
    return term_derive_anew(terms, term, symbol);
}

/* For terms without rules. */
bool term_matches(struct terms *terms, term_id term, const char *text, size_t length);

#endif
