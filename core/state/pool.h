/* The pages or slots of one kind, and how many sequences and checkpoints hold each. */
#ifndef TENON_CORE_STATE_POOL_H
#define TENON_CORE_STATE_POOL_H

#include <stdbool.h>

#include "sdk/arena.h"
#include "sdk/fault.h"

struct pool {
    uint32_t *holders; /* by unit */
    uint32_t *free_units;
    uint32_t free_count;
};

tenon_status pool_init(struct pool *pool, uint32_t unit_count, tenon_arena *arena, tenon_fault *fault);

/* The plan sizes each pool for the worst case, so it is never empty when asked. */
uint32_t pool_take(struct pool *pool);

/* Adds a holder, and returns `unit`. Accepts TENON_NOWHERE. */
uint32_t pool_share(struct pool *pool, uint32_t unit);

bool pool_is_shared(const struct pool *pool, uint32_t unit);

/* Accepts TENON_NOWHERE, and leaves it in `*unit`. */
void pool_return(struct pool *pool, uint32_t *unit);

#endif
