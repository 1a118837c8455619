/* A model's weights on their devices: planned from headers, and loaded once. */
#ifndef TENON_CORE_GRAPH_WEIGHTS_H
#define TENON_CORE_GRAPH_WEIGHTS_H

#include "graph/placement.h"

struct placed_weight {
    tenon_weight weight;
    const tenon_tensor *tensor;
    uint64_t owned_bytes; /* 0 if the backend borrows the mapping */
    uint8_t device;
    bool is_table; /* only looked up */
};

struct weights {
    struct placed_weight *placed;
    const tenon_weight **list; /* the same, as segments want them */
    uint32_t count;
    uint64_t owned_bytes[MOST_DEVICES];
    uint64_t mapped_bytes[MOST_DEVICES]; /* tables aside, since little of them is ever read */
    tenon_buffer *buffers[MOST_DEVICES];
    bool loaded;
};

struct load_progress {
    int32_t (*report)(void *user, uint64_t done_bytes, uint64_t total_bytes); /* may be NULL */
    void *user;
};

/* Gives each device its own weight for each tensor that it uses, renumbers the graph's operands to match, and asks
 * the backends for layouts. Allocates nothing on a device. `weights` starts zeroed, and lives in the graph's arena. */
tenon_status weights_plan(struct weights *weights, struct graph *graph, const struct placement *placement,
                          const struct devices *devices, tenon_fault *fault);

/* Does nothing if they are loaded. After a failure nothing stays allocated, and it can be tried again. */
tenon_status weights_load(struct weights *weights, const tenon_source *source, const struct devices *devices,
                          const struct load_progress *progress, tenon_fault *fault);

void weights_unload(struct weights *weights, const struct devices *devices);

#endif
