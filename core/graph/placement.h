/* Which device runs each node, and keeps each state. */
#ifndef TENON_CORE_GRAPH_PLACEMENT_H
#define TENON_CORE_GRAPH_PLACEMENT_H

#include "graph/graph.h"

#define HOST_DEVICE_NAME "cpu"
#define NO_DEVICE UINT8_MAX

/* Indices into the model's devices. */
struct placement {
    uint8_t *node_devices;
    uint8_t *state_devices; /* NO_DEVICE for a state that no node uses */
};

/* Puts each node on the first device if it can, and otherwise on the host, with a notice. The arrays come from the
 * graph's arena. */
tenon_status place_graph(struct graph *graph, struct devices *devices, struct placement *placement, tenon_fault *fault);

#endif
