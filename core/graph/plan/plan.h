/* The plan is the allocation: every byte that a context will own on each device, known before any is taken. */
#ifndef TENON_CORE_GRAPH_PLAN_PLAN_H
#define TENON_CORE_GRAPH_PLAN_PLAN_H

#include "graph/plan/schedule.h"
#include "state/capacity.h"

#define MOST_CONCESSIONS 6

struct pass_plan {
    uint32_t outputs; /* a bit for each that it computes; 0 if the context has no use for the pass */
    struct capacity capacity;
    uint32_t max_rows[ROW_SET_COUNT];
    struct schedule schedule;
};

struct plan {
    tenon_arena arena;
    struct capacity capacity;
    uint32_t output; /* of the graph's */
    uint32_t row_width;
    struct pass_plan passes[PASS_COUNT];
    tenon_state *states;
    uint64_t staging_bytes; /* on the host, for the largest transfer between devices */

    /* A context has two buffers on each device: its states, and its ports followed by the segments' scratch.
     * The passes take turns in the second. */
    uint64_t state_bytes[MOST_DEVICES];
    uint64_t scratch_bytes[MOST_DEVICES];

    /* What the planner found. */
    uint32_t device_count; /* that it considered */
    uint64_t available[MOST_DEVICES];
    const char *concessions[MOST_CONCESSIONS]; /* sentences on what had to give way */
    uint32_t concession_count;
};

/* For the network as it is arranged. `plan` starts zeroed, must not move, and needs plan_free() either way. */
tenon_status plan_create(struct plan *plan, const struct network *network, const struct capacity *capacity,
                         uint32_t output, tenon_fault *fault);

/* Leaves it zeroed. */
void plan_free(struct plan *plan);

/* What a context and the weights that it needs take on one device. */
struct usage {
    struct weight_bytes weights;
    uint64_t state;
    uint64_t scratch;
    uint64_t core; /* on the host: what steps are fed and give back, and values on their way between devices */
    uint64_t reserve;
};

struct usage plan_usage(const struct plan *plan, const struct network *network, uint32_t device);

/* The weights and the states that one pass brought. */
struct usage plan_pass_usage(const struct plan *plan, const struct network *network, enum pass pass, uint32_t device);

/* The part that is the context's own. */
uint64_t usage_of_context(const struct usage *usage);

/* The report of tenon_context_plan(). NULL if memory is short. */
json_t *plan_report(const struct plan *plan, const struct network *network);

#endif
