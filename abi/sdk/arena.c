#include "sdk/arena.h"

#include <stdalign.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"

/* Under AddressSanitizer each allocation is its own block, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
#define BLOCK_BYTES UINT64_C(0)
#else
#define BLOCK_BYTES (UINT64_C(64) << 10)
#endif

struct tenon_arena_block {
    struct tenon_arena_block *next;
    uint64_t capacity;
    uint64_t used;
    alignas(max_align_t) unsigned char room[];
};

static struct tenon_arena_block *add_block(tenon_arena *arena, uint64_t bytes)
{
    const int is_large = bytes > BLOCK_BYTES / 4;
    const uint64_t capacity = is_large ? bytes : BLOCK_BYTES;
    struct tenon_arena_block *block = tenon_allocate(1, tenon_sum(sizeof *block, capacity));
    if (!block)
        return NULL;
    block->capacity = capacity;

    /* A large block goes second, so that the room left in the first is not wasted. */
    struct tenon_arena_block **link = is_large && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block;
}

void *tenon_arena_allocate(tenon_arena *arena, uint64_t count, uint64_t item_bytes)
{
    const uint64_t bytes = tenon_round_up(tenon_product(count, item_bytes), alignof(max_align_t));
    struct tenon_arena_block *block = arena->blocks;
    if (!block || bytes > block->capacity - block->used)
        block = add_block(arena, bytes);
    if (!block)
        return NULL;
    void *memory = block->room + block->used;
    block->used += bytes;
    arena->bytes += bytes;
    return memory;
}

void *tenon_arena_copy(tenon_arena *arena, const void *from, uint64_t bytes)
{
    void *copy = tenon_arena_allocate(arena, tenon_sum(bytes, 1), 1);
    if (copy && bytes > 0)
        memcpy(copy, from, bytes);
    return copy;
}

void tenon_arena_free(tenon_arena *arena)
{
    while (arena->blocks) {
        struct tenon_arena_block *next = arena->blocks->next;
        tenon_free(arena->blocks);
        arena->blocks = next;
    }
    arena->bytes = 0;
}
