#include "state/pool.h"

#include <tenon/plugin/step.h>

tenon_status pool_init(struct pool *pool, uint32_t unit_count, tenon_arena *arena, tenon_fault *fault)
{
    pool->holders = tenon_arena_allocate(arena, unit_count, sizeof *pool->holders);
    pool->free_units = tenon_arena_allocate(arena, unit_count, sizeof *pool->free_units);
    if (!pool->holders || !pool->free_units)
        return tenon_fail_memory(fault, "the list of cache pages");

    /* The lowest come out first, so a short sequence touches little memory and reads it in order. */
    for (uint32_t i = 0; i < unit_count; i++)
        pool->free_units[i] = unit_count - 1 - i;
    pool->free_count = unit_count;
    return TENON_OK;
}

uint32_t pool_take(struct pool *pool)
{
    return pool_share(pool, pool->free_units[--pool->free_count]);
}

uint32_t pool_share(struct pool *pool, uint32_t unit)
{
    if (unit != TENON_NOWHERE)
        pool->holders[unit]++;
    return unit;
}

bool pool_is_shared(const struct pool *pool, uint32_t unit)
{
    return pool->holders[unit] > 1;
}

void pool_return(struct pool *pool, uint32_t *unit)
{
    if (*unit != TENON_NOWHERE && --pool->holders[*unit] == 0)
        pool->free_units[pool->free_count++] = *unit;
    *unit = TENON_NOWHERE;
}
