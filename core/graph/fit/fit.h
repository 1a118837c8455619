/* The planner: finds the best plan that fits, changing only what was left open. docs/memory.md gives its order. */
#ifndef TENON_CORE_GRAPH_FIT_FIT_H
#define TENON_CORE_GRAPH_FIT_FIT_H

#include "graph/plan/plan.h"

struct fit_request {
    struct capacity capacity; /* the most that is wanted */
    uint32_t output;
    uint32_t least_step_tokens; /* that a refusal may suggest */
    bool length_is_open;
    bool checkpoints_are_open;
};

/* Arranges the network too, unless it is settled. If nothing fits, the fault has the numbers and what would.
 * `plan` starts zeroed, must not move, and needs plan_free() either way. */
tenon_status fit_plan(struct plan *plan, struct network *network, const struct fit_request *request,
                      tenon_fault *fault);

#endif
