/* Operations that the backend has never heard of, run through the C kernel that comes with the node. */
#include <string.h>

#include "operations/operations.h"
#include "operations/passage.h"

static void call_kernel(const struct run *run, const struct task *task, uint32_t first, uint32_t count, float *state)
{
    const void *inputs[MOST_KERNEL_INPUTS];
    for (uint32_t i = 0; i < task->input_count; i++) {
        const struct place *input = &task->inputs[i];
        inputs[i] =
            input->kind == TENON_OPERAND_VALUE || input->kind == TENON_OPERAND_WEIGHT ? place_row(input, first) : NULL;
    }
    tenon_kernel_call call = {.size = sizeof call,
                              .node = task->node,
                              .step = run->step,
                              .first_row = first,
                              .row_count = count,
                              .inputs = inputs,
                              .output = place_row(&task->outputs[0], first)};
    call.state = state;
    task->node->kernel(&call);
}

static void run_kernel(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    call_kernel(run, task, first, count, NULL);
}

static void run_kernel_at_once(const struct run *run, const struct task *task, const struct worker *worker)
{
    if (worker->index == 0)
        run_kernel(run, task, 0, task_rows(run, task)->count);
}

/* Stops after each row whose state is to be kept. */
static void run_passage(const struct run *run, const struct task *task, const struct place *state, uint32_t sequence)
{
    const struct passage passage = passage_of(run, task, state, sequence);
    const size_t bytes = place_elements(state) * sizeof(float);
    memset(passage.after, 0, bytes);
    if (passage.before)
        memcpy(passage.after, passage.before, bytes);
    uint32_t done = 0;
    for (uint32_t row = 0; row < passage.row_count; row++) {
        float *kept = slot_after(&passage, row);
        if (!kept && row + 1 < passage.row_count)
            continue;
        call_kernel(run, task, passage.first_row + done, row + 1 - done, passage.after);
        done = row + 1;
        if (kept)
            memcpy(kept, passage.after, bytes);
    }
}

static void run_kernel_with_state(const struct run *run, const struct task *task, const struct worker *worker)
{
    const struct place *state = task->inputs;
    while (!state->state)
        state++;
    for (uint32_t sequence = 0; team_claim(worker, run->step->sequence_count, &sequence);)
        run_passage(run, task, state, sequence);
}

const struct operation kernel_by_rows_operation = {.run_rows = run_kernel};
const struct operation kernel_at_once_operation = {.run_team = run_kernel_at_once};
const struct operation kernel_with_state_operation = {.run_team = run_kernel_with_state};
