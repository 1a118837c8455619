/* The memory behind values. Only loops can make much garbage, so it is collected between iterations. Whatever the
 * interpreter holds at that point, the output aside, is older than the loop; so old blocks serve as the roots, and
 * no other code has to count or register references. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_HEAP_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_HEAP_H

#include "text/template/render.h"

struct block {
    struct block *older;
    struct block *next_to_scan;
    uint64_t serial;
    uint32_t bytes;    /* of the whole allocation */
    uint32_t capacity; /* in values, or in a string's bytes */
    uint32_t used;
    uint32_t consumed; /* items that a generator has given */
    bool holds_values;
    bool reached;
    struct value values[]; /* or a string's bytes, and then as many marks */
};

/* These give zeroed room, or NULL after failing the render. `extra_bytes` follow the values. */
struct block *heap_values(struct render *render, uint64_t capacity, uint64_t extra_bytes);
struct block *heap_string(struct render *render, uint64_t capacity);
uint32_t *heap_indices(struct render *render, uint64_t count);

/* The blocks made since a loop began. */
struct generation {
    uint64_t first_serial;
    uint64_t bytes_after_collection;
};

struct generation heap_begin_generation(const struct render *render);

/* Frees the generation's unreachable blocks, once the heap has grown enough to pay for the search. */
void heap_collect(struct render *render, struct generation *generation);

void heap_free_all(struct render *render);

#endif
