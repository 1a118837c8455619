/* A graph with its devices and weights: what the contexts of one model share. */
#ifndef TENON_CORE_GRAPH_NETWORK_H
#define TENON_CORE_GRAPH_NETWORK_H

#include "graph/plan/wishes.h"
#include "graph/weights/weights.h"

struct network {
    struct devices devices;
    struct wishes wishes;
    struct graph graph;

    /* Until it is settled, these hold whatever the planner tried last. */
    struct placement placement;
    struct weights weights;

    uint64_t context_bytes[MOST_DEVICES]; /* what its contexts hold now */
};

/* Opens the devices and builds the graph, with a builder for each pass. `network` starts zeroed but for the settings of
 * its devices, and needs network_free() either way. */
tenon_status network_create(struct network *network, const struct pass_builder *builders,
                            const tenon_model_options *options, tenon_fault *fault);

/* Whether weights are loaded. From then on no layer moves. */
bool network_is_settled(const struct network *network);

/* Places the graph and plans its weights, unless they are arranged so already. Plans made before become void. */
tenon_status network_arrange(struct network *network, const struct arrangement *arrangement, tenon_fault *fault);

void network_free(struct network *network);

#endif
