#include "state/capacity.h"

#include "sdk/checked.h"

uint32_t capacity_step_sequences(const struct capacity *capacity)
{
    return (uint32_t)tenon_min(capacity->sequences, capacity->step_tokens);
}

uint32_t capacity_pages(const struct capacity *capacity, uint32_t window)
{
    uint64_t pages = tenon_divide_up(capacity->length, PAGE_TOKENS);
    if (window > 0) {
        /* A step's first token still sees window - 1 before it, and these may start anywhere in a page. */
        const uint64_t live_tokens = (uint64_t)window - 1 + capacity->step_tokens;
        pages = tenon_min(pages, tenon_divide_up(live_tokens + PAGE_TOKENS - 1, PAGE_TOKENS));
    }
    return (uint32_t)(pages * capacity->sequences);
}

/* Each sequence keeps one, and during a step writes another. */
uint32_t capacity_slots(const struct capacity *capacity)
{
    return capacity->sequences + capacity_step_sequences(capacity);
}
