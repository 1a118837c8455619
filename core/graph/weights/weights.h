/* A model's weights on their devices: planned from headers, and loaded once. */
#ifndef TENON_CORE_GRAPH_WEIGHTS_WEIGHTS_H
#define TENON_CORE_GRAPH_WEIGHTS_WEIGHTS_H

#include "graph/plan/placement.h"
#include "graph/weights/sparse_table.h"

/* A weight that only one of the model's outputs needs is in that output's part, so that embedding text never loads the
 * matrix that makes the logits. */
#define COMMON_PART MOST_GRAPH_OUTPUTS
#define PART_COUNT (COMMON_PART + 1)

struct placed_weight {
    tenon_weight weight; /* first, so that one pointer serves as both */
    const tenon_tensor *tensor;
    const tenon_source *source;
    struct sparse_table *sparse; /* for a borrowed table that only the tokens index */
    uint64_t owned_bytes;        /* 0 if the backend borrows the mapping */
    uint32_t outputs;            /* a bit for each that needs it */
    enum pass owner;
    uint8_t device;
    uint8_t part;
    bool is_table; /* only looked up */
};

struct weight_bytes {
    uint64_t owned;
    uint64_t mapped; /* tables aside, since little of them is ever read */
    uint64_t tables;
};

struct weight_part {
    struct weight_bytes bytes[MOST_DEVICES];
    tenon_buffer *buffers[MOST_DEVICES];
    bool loaded;
};

struct weights {
    tenon_arena arena;
    struct placed_weight *placed;
    uint32_t count;
    const tenon_weight **by_index[MOST_DEVICES]; /* by the graph's index; NULL where the device has no use for it */
    struct weight_part parts[PART_COUNT];
    struct weight_bytes by_owner[PASS_COUNT][MOST_DEVICES]; /* the same bytes, for reports */
    struct sparse_table *open_tables;                       /* a list */
};

struct load_progress {
    int32_t (*report)(void *user, uint64_t done_bytes, uint64_t total_bytes); /* may be NULL */
    void *user;
};

/* Gives each device its own copy of each weight that it uses, and asks the backends for layouts. Allocates nothing on a
 * device. `weights` starts zeroed, and needs weights_free() either way. */
tenon_status weights_plan(struct weights *weights, const struct graph *graph, const struct placement *placement,
                          const struct devices *devices, tenon_fault *fault);

/* Loads what `output` needs, unless it is loaded. After a failure all is as before, and it can be tried again. */
tenon_status weights_load(struct weights *weights, uint32_t output, const struct devices *devices,
                          const struct load_progress *progress, tenon_fault *fault);

/* The most that loading takes on the host at one time, beside the weights themselves. */
uint64_t weights_loading_bytes(const struct weights *weights, uint32_t output);

/* Unloads them too. Leaves `weights` zeroed. */
void weights_free(struct weights *weights, const struct devices *devices);

#endif
