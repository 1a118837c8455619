#ifndef TENON_CORE_TEXT_TOKENIZER_MERGE_H
#define TENON_CORE_TEXT_TOKENIZER_MERGE_H

#include "text/tokenizer/pairs.h"

/* Joins the neighbours of the lowest rank, the leftmost on a tie, until none are a pair. Works in place, and
 * returns how many symbols are left: 0 if `scratch` failed. Takes n log n steps and 7 bytes of scratch a symbol. */
size_t merge_symbols(const struct pairs *pairs, int32_t *symbols, size_t count, tenon_bytes *scratch);

#endif
