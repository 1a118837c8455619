#include "text/template/values/heap.h"

#include <inttypes.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"

#define LEAST_GARBAGE_BYTES (UINT64_C(64) << 10)
#define ALLOCATION_STEPS 8

static struct block *allocate(struct render *render, uint64_t room_bytes)
{
    const uint64_t bytes = tenon_sum(sizeof(struct block), room_bytes);
    if (tenon_sum(render->heap_bytes, bytes) > render->max_heap_bytes) {
        render_fail(render, TENON_ERR_LIMIT, "rendering takes more than %" PRIu64 " MiB of memory",
                    render->max_heap_bytes >> 20);
        return NULL;
    }
    if (!render_spend(render, ALLOCATION_STEPS + bytes / BYTES_PER_STEP))
        return NULL;
    struct block *block = tenon_allocate(1, bytes);
    if (!block) {
        render_fail_memory(render);
        return NULL;
    }
    block->older = render->blocks;
    block->serial = render->block_count++;
    block->bytes = (uint32_t)bytes;
    render->blocks = block;
    render->heap_bytes += bytes;
    return block;
}

struct block *heap_values(struct render *render, uint64_t capacity, uint64_t extra_bytes)
{
    struct block *block = allocate(render, tenon_sum(tenon_product(capacity, sizeof(struct value)), extra_bytes));
    if (block) {
        block->capacity = (uint32_t)capacity;
        block->holds_values = true;
    }
    return block;
}

struct block *heap_string(struct render *render, uint64_t capacity)
{
    struct block *block = allocate(render, tenon_product(capacity, 2));
    if (block)
        block->capacity = (uint32_t)capacity;
    return block;
}

uint32_t *heap_indices(struct render *render, uint64_t count)
{
    struct block *block = allocate(render, tenon_product(count, sizeof(uint32_t)));
    return block ? (uint32_t *)(void *)block->values : NULL;
}

struct generation heap_begin_generation(const struct render *render)
{
    return (struct generation){render->block_count, render->heap_bytes};
}

static void reach(struct block *block, struct block **to_scan)
{
    if (block && !block->reached) {
        block->reached = true;
        block->next_to_scan = *to_scan;
        *to_scan = block;
    }
}

static void mark(struct render *render, uint64_t first_serial)
{
    struct block *to_scan = NULL;
    reach(render->output.block, &to_scan);
    for (struct block *block = render->blocks; block; block = block->older) {
        if (block->serial < first_serial)
            reach(block, &to_scan);
    }
    while (to_scan) {
        const struct block *block = to_scan;
        to_scan = block->next_to_scan;
        for (uint32_t i = 0; block->holds_values && i < block->used; i++)
            reach(block->values[i].block, &to_scan);
    }
}

static void sweep(struct render *render)
{
    for (struct block **link = &render->blocks; *link;) {
        struct block *block = *link;
        render->steps++;
        if (block->reached) {
            block->reached = false;
            link = &block->older;
        } else {
            *link = block->older;
            render->heap_bytes -= block->bytes;
            tenon_free(block);
        }
    }
    render->bookmark = (struct bookmark){0};
}

void heap_collect(struct render *render, struct generation *generation)
{
    const uint64_t kept = generation->bytes_after_collection;
    if (render->heap_bytes < kept + kept / 2 + LEAST_GARBAGE_BYTES)
        return;
    mark(render, generation->first_serial);
    sweep(render);
    generation->bytes_after_collection = render->heap_bytes;
}

void heap_free_all(struct render *render)
{
    sweep(render);
}
