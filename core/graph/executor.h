/* A plan made real: its buffers, its compiled segments, and the running of one step. */
#ifndef TENON_CORE_GRAPH_EXECUTOR_H
#define TENON_CORE_GRAPH_EXECUTOR_H

#include "graph/plan/plan.h"

struct executor {
    struct network *network;
    struct plan *plan;
    tenon_buffer *state_buffers[MOST_DEVICES];
    tenon_buffer *scratch_buffers[MOST_DEVICES];
    void *staging;
};

/* Consecutive output rows, and where their numbers go. */
struct logit_read {
    uint32_t output; /* of the graph's */
    uint32_t first_row;
    uint32_t row_count;
    float *to;
};

struct step_work {
    enum pass pass;
    const tenon_step *step;
    const void *inputs[INPUT_COUNT];
    const struct logit_read *reads;
    uint32_t read_count;
};

/* The weights are loaded. `executor` starts zeroed, and needs executor_free() either way. */
tenon_status executor_create(struct executor *executor, struct network *network, struct plan *plan, tenon_fault *fault);

void executor_free(struct executor *executor);

/* Returns with every device idle, even after a failure. */
tenon_status executor_run(const struct executor *executor, const struct step_work *work, tenon_fault *fault);

#endif
