/* Describing tasks as launches. The same walk serves planning, where asking for an address only notes what is used. */
#ifndef TENON_SDK_GPU_LAUNCHES_DESCRIBER_H
#define TENON_SDK_GPU_LAUNCHES_DESCRIBER_H

#include "sdk/gpu/program.h"

#define MOST_TOUCHES 96
#define WORKSPACES 2

enum access { READS, WRITES };

struct touch {
    gpu_address start;
    gpu_address end;
    enum access access;
};

struct describer {
    const tenon_gpu_program *program;
    const tenon_segment *segment;
    uint32_t rows[TENON_MOST_ROW_SETS];
    gpu_address stray;
    tenon_gpu_launcher *launcher; /* NULL while planning */
    void *user;
    tenon_status status; /* the first failure sticks */
    tenon_fault *fault;

    uint32_t time;
    const tenon_gpu_task *task;
    tenon_gpu_launch launch;
    struct touch touches[MOST_TOUCHES]; /* since the last launch that waited */
    uint32_t touch_count;
    uint32_t earlier_touches; /* of launches before this one */
};

void tenon_gpu_describe_task(struct describer *d);

/* Begins and ends a launch of the present task. Its arguments start as zeros, but for their head. */
union tenon_gpu_arguments *tenon_gpu_begin(struct describer *d, enum tenon_gpu_kind kind);
void tenon_gpu_end(struct describer *d);

/* Of a value or a small weight. 0 for NULL, and for an absent input. */
gpu_address tenon_gpu_operand(struct describer *d, const tenon_operand *operand, enum access access);

gpu_address tenon_gpu_workspace(struct describer *d, uint32_t task, uint32_t which, uint64_t bytes, enum access access);
struct gpu_array tenon_gpu_matrix(struct describer *d, const tenon_operand *matrix, gpu_address *codebook);
struct gpu_array tenon_gpu_state(struct describer *d, const tenon_operand *state, enum access access);

/* For the present task's rows. `state` may be NULL. */
struct gpu_step tenon_gpu_step(struct describer *d, const tenon_operand *state);
gpu_address tenon_gpu_row_count(struct describer *d, uint32_t row_set);

#endif
