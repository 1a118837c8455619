/* Operations that the backend has never heard of, run through the C kernel that comes with the node. */
#include "operations/operations.h"

static void run_kernel(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const void *inputs[MOST_KERNEL_INPUTS];
    for (uint32_t i = 0; i < task->input_count; i++)
        inputs[i] = task->inputs[i].data ? place_row(&task->inputs[i], first) : NULL;
    task->node->kernel(task->node, run->step, inputs, place_row(&task->outputs[0], first), count);
}

static void run_kernel_at_once(const struct run *run, const struct task *task, const struct worker *worker)
{
    if (worker->index == 0)
        run_kernel(run, task, 0, task_rows(run, task)->count);
}

const struct operation kernel_by_rows_operation = {.run_rows = run_kernel};
const struct operation kernel_at_once_operation = {.run_team = run_kernel_at_once};
