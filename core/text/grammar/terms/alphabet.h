/* Symbols in classes: runs that no range in a grammar tells apart. The first of a class stands for all of it. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_ALPHABET_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_ALPHABET_H

#include "text/grammar/terms/terms.h"

struct alphabet {
    uint32_t *firsts; /* rising, from 0; TEXT_TOKEN_SYMBOLS is among them */
    uint32_t count;
    uint32_t character_count; /* of classes */
    uint8_t ascii_classes[128];
};

/* For the ranges in `root`, which has no rules; or, if that is NOTHING, in all terms. Needs alphabet_free() even after
 * a failure. */
void alphabet_make(struct alphabet *alphabet, struct terms *terms, term_id root);
void alphabet_free(struct alphabet *alphabet);

static inline uint32_t alphabet_class(const struct alphabet *alphabet, uint32_t symbol)
{
    if (symbol < 0x80)
        return alphabet->ascii_classes[symbol];
    uint32_t low = alphabet->ascii_classes[0x7F];
    for (uint32_t count = alphabet->count - low; count > 1; count -= count / 2)
        low += alphabet->firsts[low + count / 2] <= symbol ? count / 2 : 0;
    return low;
}

static inline uint32_t alphabet_first(const struct alphabet *alphabet, uint32_t symbol)
{
    return alphabet->firsts[alphabet_class(alphabet, symbol)];
}

#endif
