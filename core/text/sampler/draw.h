/* The random choice: temperature, top-p, min-p and typical-p, in that order. */
#ifndef TENON_CORE_TEXT_SAMPLER_DRAW_H
#define TENON_CORE_TEXT_SAMPLER_DRAW_H

#include "text/sampler/candidates.h"
#include "text/sampler/settings.h"

/* Returns a place among the candidates, of which one must be finite. The temperature is above 0. */
uint32_t draw_candidate(struct candidates *candidates, const struct sampling *sampling, uint64_t random_bits);

#endif
