/* Which device runs each node, and keeps each state. */
#ifndef TENON_CORE_GRAPH_PLAN_PLACEMENT_H
#define TENON_CORE_GRAPH_PLAN_PLACEMENT_H

#include "graph/graph.h"

#define NO_DEVICE UINT8_MAX

/* The host takes the first layers, and the other devices the rest, in their order. */
struct arrangement {
    uint32_t layers[MOST_DEVICES]; /* they add up to the graph's */
    uint32_t host_expert_layers;   /* so many of the first have their experts on the host */
};

struct placement {
    tenon_arena arena;
    struct arrangement arrangement;

    /* Indices into the model's devices. */
    uint8_t *node_devices;
    uint8_t *state_devices; /* NO_DEVICE for a state that no node uses */

    /* The nodes that are elsewhere than meant, because a device declined them or another node of their state. */
    uint32_t displaced_count;
    const tenon_node *first_displaced;
    uint8_t first_decliner;
};

/* Puts each node with its layer if it can, and otherwise on the host. `placement` starts zeroed, and needs
 * placement_free() either way. */
tenon_status place_graph(struct placement *placement, const struct graph *graph, const struct devices *devices,
                         const struct arrangement *arrangement, tenon_fault *fault);

/* Gives a notice for each kind of fallback. */
void placement_announce(const struct placement *placement, const struct graph *graph, const struct devices *devices);

/* Leaves it zeroed. */
void placement_free(struct placement *placement);

#endif
