/* A compiled segment: a flat list of tasks, in stages with a barrier between one and the next.
 *
 * Planning and compiling take the same path, so the planned scratch is exact: fuse.c finds the nodes that can share a
 * task, tasks.c makes the tasks, and schedule.c makes stages and lays out the scratch. */
#ifndef TENON_CPU_PROGRAM_PROGRAM_H
#define TENON_CPU_PROGRAM_PROGRAM_H

#include "device.h"
#include "operations/task.h"
#include "sdk/arena.h"

/* One task for the whole team, or a chain of row-wise tasks on one set of rows. */
struct stage {
    uint32_t first_task;
    uint32_t end_task;
};

struct tenon_program {
    tenon_arena arena;
    const tenon_segment *segment;
    struct task *tasks;
    uint32_t task_count;
    struct stage *stages;
    uint32_t stage_count;
    uint64_t scratch_bytes;
    struct profile *profile; /* NULL unless it was asked for */
};

/* tenon_backend's plan_segment, compile, free_program and run. */
tenon_status program_plan(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                          tenon_fault *fault);
tenon_status program_compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                             tenon_fault *fault);
void program_free(tenon_device *device, tenon_program *program);
tenon_status program_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault);

#endif
