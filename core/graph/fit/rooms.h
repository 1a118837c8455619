/* How much memory a network may have on each device, and how much a plan would make it need. */
#ifndef TENON_CORE_GRAPH_FIT_ROOMS_H
#define TENON_CORE_GRAPH_FIT_ROOMS_H

#include "graph/plan/plan.h"

/* The host's room is that of its whole pool, which integrated devices share. Theirs bounds only their own part. */
struct room {
    uint64_t bytes; /* what the network has taken already included */
    bool is_budget;
};

/* Fills in one for each device. */
tenon_status rooms_measure(struct room *rooms, const struct network *network, tenon_fault *fault);

/* What has to lie in a device's room, once the plan is carried out. */
struct demand {
    uint64_t owned;
    uint64_t mapped;
    uint64_t state;
    uint64_t scratch;
    uint64_t contexts; /* the network's others */
    uint64_t reserve;
};

struct demand room_demand(const struct plan *plan, const struct network *network, uint32_t device);
uint64_t demand_total(const struct demand *demand);

bool is_in_host_pool(const struct devices *devices, uint32_t device);

#endif
