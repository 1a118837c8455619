/* Names with a pointer each, kept in the order of their arrival. A balanced tree finds them, so no choice of
 * names makes it slow. A zeroed one is empty and ready. */
#ifndef TENON_LOADER_MODEL_NAMES_H
#define TENON_LOADER_MODEL_NAMES_H

#include "sdk/arena.h"
#include "sdk/bytes.h"

struct named {
    const char *name;
    void *value; /* NULL at first */
};

struct names {
    struct name_node *root;
    tenon_bytes order;
};

/* NULL if absent. */
struct named *names_find(const struct names *names, const char *name);

/* Finds `name`, or adds a copy of it in `arena`. NULL if memory is short. */
struct named *names_add(struct names *names, tenon_arena *arena, const char *name);

uint64_t names_count(const struct names *names);

/* NULL past the end. */
struct named *names_at(const struct names *names, uint64_t index);

/* Frees what is not in the arena. */
void names_free(struct names *names);

#endif
