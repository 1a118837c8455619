/* A graph with its devices and weights: what the contexts of one model share. */
#ifndef TENON_CORE_GRAPH_NETWORK_H
#define TENON_CORE_GRAPH_NETWORK_H

#include "graph/weights.h"

struct network {
    struct devices devices;
    struct graph graph;
    struct placement placement;
    struct weights weights;
};

/* Builds, prunes and places the graph, and plans its weights. `network` starts zeroed but for the settings of its
 * devices, and needs network_free() either way. */
tenon_status network_create(struct network *network, tenon_source *source, const tenon_arch *arch,
                            const char *device_name, tenon_fault *fault);

void network_free(struct network *network);

#endif
