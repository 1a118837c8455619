/* Many allocations that are freed together. A zeroed arena is empty and ready. */
#ifndef TENON_SDK_ARENA_H
#define TENON_SDK_ARENA_H

#include <stddef.h>
#include <stdint.h>

typedef struct tenon_arena {
    struct tenon_arena_block *blocks;
    uint64_t bytes; /* handed out so far, for callers that bound their memory */
} tenon_arena;

/* Zeroed room for `count` items, aligned for any scalar. NULL if memory is short or the size overflows. */
void *tenon_arena_allocate(tenon_arena *arena, uint64_t count, uint64_t item_bytes);

/* A copy of `bytes` bytes with a NUL after them, or NULL. */
void *tenon_arena_copy(tenon_arena *arena, const void *from, uint64_t bytes);

/* Leaves the arena empty and ready. */
void tenon_arena_free(tenon_arena *arena);

#endif
