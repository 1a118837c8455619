/* Guessing that the text goes on as it did the last time. */
#ifndef TENON_CORE_ENGINE_DRAFTS_LOOKUP_H
#define TENON_CORE_ENGINE_DRAFTS_LOOKUP_H

#include "engine/drafts/guesses.h"

#define LONGEST_MATCH 16

/* Finds the longest run that ends the `length` tokens and the latest one, and that occurs earlier; the latest of
 * equals. Proposes up to `most` of the tokens that followed it there. */
void lookup_propose(const int32_t *tokens, uint32_t length, uint32_t most, struct guesses *guesses);

#endif
