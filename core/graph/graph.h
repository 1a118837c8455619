/* A model's forward pass: built once per load, and symbolic in the numbers of tokens and outputs. */
#ifndef TENON_CORE_GRAPH_GRAPH_H
#define TENON_CORE_GRAPH_GRAPH_H

#include <tenon/plugin/arch.h>

#include "graph/device.h"
#include "sdk/arena.h"

#define ROW_SET_COUNT 2
#define MOST_POSITION_AXES 4

/* Caches with the same window share their page tables. */
#define MOST_CACHE_GROUPS 16

/* What the core writes before each step. These are also the first values' indices. */
enum graph_input {
    INPUT_TOKENS,
    INPUT_POSITIONS,
    INPUT_OUTPUT_ROWS, /* for each output, its row among the tokens */
    INPUT_COUNT
};

struct graph_weight {
    const tenon_tensor *tensor;
    const tenon_type *type; /* the tensor's, or F32 */
    tenon_shape shape;
};

struct graph {
    tenon_arena arena; /* holds all that follows */
    tenon_node **nodes;
    uint32_t node_count;
    uint32_t value_count;
    const struct graph_weight *weights;
    uint32_t weight_count;
    const tenon_state *states; /* their kinds, shapes, windows and groups */
    uint32_t state_count;
    uint32_t windows[MOST_CACHE_GROUPS];
    uint32_t group_count;
    uint32_t position_axes;
    const tenon_operand *logits;
};

/* Runs the plugin's build(). An operation of the plugin's that `device` doesn't know is lowered if it can be.
 * `graph` starts zeroed, needs graph_free() either way, and refers to the source. */
tenon_status graph_build(struct graph *graph, tenon_source *source, const tenon_arch *arch, const struct device *device,
                         tenon_fault *fault);

/* Drops what nothing needs, and moves to the output rows each row-wise node that feeds no state. */
tenon_status graph_prune(struct graph *graph, tenon_fault *fault);

/* Refuses a source with a layer's tensor that the graph doesn't take, and warns of any other. */
tenon_status graph_check_leftovers(const struct graph *graph, const tenon_source *source, tenon_fault *fault);

void graph_free(struct graph *graph);

/* Gives `node` a changeable copy of one of its inputs, which it may share with other nodes. NULL if memory is short. */
tenon_operand *graph_detach_input(struct graph *graph, tenon_node *node, uint32_t input);

#endif
