/* How much a context holds, and the pages and slots that this takes at worst. */
#ifndef TENON_CORE_STATE_CAPACITY_H
#define TENON_CORE_STATE_CAPACITY_H

#include <stdbool.h>

#include <tenon/plugin/tensor.h>

#include "sdk/checked.h"

#define PAGE_TOKENS 64

static inline uint32_t pages_for(uint32_t length)
{
    return (uint32_t)tenon_divide_up(length, PAGE_TOKENS);
}

struct capacity {
    uint32_t length; /* of one sequence */
    uint32_t sequences;
    uint32_t step_tokens;
    uint32_t step_outputs;
    uint32_t checkpoints;  /* of each sequence */
    uint32_t draft_tokens; /* the most that are guessed for a sequence in one step */
    const tenon_type *kv_type;
};

uint32_t capacity_step_sequences(const struct capacity *capacity);

/* Whether a cache gives up the pages behind its window. In a short context it is cheaper to keep them all. */
bool capacity_sheds_pages(const struct capacity *capacity, uint32_t window);

/* For all sequences together, in a cache that keeps `window` tokens, or with 0 all. */
uint32_t capacity_pages(const struct capacity *capacity, uint32_t window);

/* The most guesses in one step, of all sequences together. */
uint32_t capacity_step_guesses(const struct capacity *capacity);

uint32_t capacity_slots(const struct capacity *capacity);

#endif
