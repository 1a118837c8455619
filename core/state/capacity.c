#include "state/capacity.h"

#include "sdk/checked.h"

uint32_t capacity_step_sequences(const struct capacity *capacity)
{
    return (uint32_t)tenon_min(capacity->sequences, capacity->step_tokens);
}

/* A run of tokens may start anywhere in a page. */
static uint64_t pages_spanned(uint64_t tokens)
{
    return tenon_divide_up(tokens + PAGE_TOKENS - 1, PAGE_TOKENS);
}

/* A token sees `window` - 1 before it: so does the first of a step, and the one after each checkpoint. */
static uint64_t pages_when_shedding(const struct capacity *capacity, uint64_t window)
{
    return pages_spanned(window - 1 + capacity->step_tokens) + capacity->checkpoints * pages_spanned(window - 1);
}

bool capacity_sheds_pages(const struct capacity *capacity, uint32_t window)
{
    return window > 0 && pages_when_shedding(capacity, window) < pages_for(capacity->length);
}

uint32_t capacity_pages(const struct capacity *capacity, uint32_t window)
{
    const uint64_t pages =
        capacity_sheds_pages(capacity, window) ? pages_when_shedding(capacity, window) : pages_for(capacity->length);
    return (uint32_t)(pages * capacity->sequences);
}

uint32_t capacity_step_guesses(const struct capacity *capacity)
{
    return (uint32_t)tenon_min((uint64_t)capacity->sequences * capacity->draft_tokens, capacity->step_outputs - 1);
}

/* Each sequence and each checkpoint keeps one. A step writes another, and one more for each guess that may be wrong. */
uint32_t capacity_slots(const struct capacity *capacity)
{
    return capacity->sequences * (1 + capacity->checkpoints) + capacity_step_sequences(capacity) +
           capacity_step_guesses(capacity);
}
