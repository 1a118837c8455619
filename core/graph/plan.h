/* The plan is the allocation: every byte that a context will own on each device, known before any is taken. */
#ifndef TENON_CORE_GRAPH_PLAN_H
#define TENON_CORE_GRAPH_PLAN_H

#include "graph/schedule.h"
#include "state/capacity.h"

struct plan {
    tenon_arena arena;
    struct capacity capacity;
    uint32_t max_rows[ROW_SET_COUNT];
    struct schedule schedule;
    tenon_state *states;

    /* A context has two buffers on each device: its states, and its ports followed by the segments' scratch. */
    uint64_t state_bytes[MOST_DEVICES];
    uint64_t scratch_bytes[MOST_DEVICES];
};

/* `plan` starts zeroed, must not move, and needs plan_free() either way. */
tenon_status plan_create(struct plan *plan, const struct network *network, const struct capacity *capacity,
                         tenon_fault *fault);

/* Leaves it zeroed. */
void plan_free(struct plan *plan);

/* Refuses, with the numbers, a plan that needs more than is free now. */
tenon_status plan_check_fit(const struct plan *plan, const struct network *network, tenon_fault *fault);

/* The report of tenon_context_plan(). NULL if memory is short. */
json_t *plan_report(const struct plan *plan, const struct network *network);

#endif
