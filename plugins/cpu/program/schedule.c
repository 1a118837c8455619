/* Grouping tasks into stages, and giving values and workspaces their places in the scratch.
 *
 * Within a stage, workers are at different tasks. So memory changes hands only between stages, except that a result
 * may replace an input row for row. */
#include <string.h>

#include "program/compiler.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

struct block {
    uint64_t offset;
    uint64_t end;
    uint32_t last_task;
};

/* The blocks in use, by rising offset. */
struct scratch {
    struct block *blocks;
    size_t count;
    uint64_t peak;
};

static bool continues_chain(const struct task *previous, const struct task *task)
{
    return previous->operation->run_rows && task->operation->run_rows && previous->row_set == task->row_set;
}

static void make_stages(tenon_program *program)
{
    for (uint32_t i = 0; i < program->task_count; i++) {
        if (i == 0 || !continues_chain(&program->tasks[i - 1], &program->tasks[i]))
            program->stages[program->stage_count++].first_task = i;
        program->stages[program->stage_count - 1].end_task = i + 1;
    }
}

static void find_last_tasks(const struct compiler *compiler)
{
    for (uint32_t t = 0; t < compiler->program->task_count; t++) {
        const struct task *task = &compiler->program->tasks[t];
        for (uint32_t i = 0; i < task->input_count; i++) {
            if (task->inputs[i].kind == TENON_OPERAND_VALUE)
                compiler->values[task->inputs[i].index].last_task = t;
        }
        for (uint32_t i = 0; i < task->output_count; i++)
            compiler->values[task->outputs[i].index].last_task = t;
    }
}

/* Takes the lowest gap that is large enough. No block is empty, so an offset names one. */
static uint64_t reserve(struct scratch *scratch, uint64_t bytes, uint32_t last_task)
{
    const uint64_t length = tenon_round_up(tenon_max(bytes, 1), WORKSPACE_ALIGNMENT);
    uint64_t offset = 0;
    size_t at = 0;
    while (at < scratch->count && scratch->blocks[at].offset - offset < length)
        offset = scratch->blocks[at++].end;

    memmove(&scratch->blocks[at + 1], &scratch->blocks[at], (scratch->count - at) * sizeof(struct block));
    scratch->blocks[at] = (struct block){.offset = offset, .end = tenon_sum(offset, length), .last_task = last_task};
    scratch->count++;
    scratch->peak = tenon_max(scratch->peak, scratch->blocks[at].end);
    return offset;
}

static uint64_t prolong(struct scratch *scratch, uint64_t offset, uint32_t last_task)
{
    for (size_t i = 0; i < scratch->count; i++) {
        if (scratch->blocks[i].offset == offset)
            scratch->blocks[i].last_task = last_task;
    }
    return offset;
}

static void release_before(struct scratch *scratch, uint32_t task)
{
    size_t kept = 0;
    for (size_t i = 0; i < scratch->count; i++) {
        if (scratch->blocks[i].last_task >= task)
            scratch->blocks[kept++] = scratch->blocks[i];
    }
    scratch->count = kept;
}

static bool may_overwrite(const struct compiler *compiler, const struct place *input, uint32_t task)
{
    return input && !compiler->values[input->index].port && compiler->values[input->index].last_task == task;
}

static void lay_out_task(const struct compiler *compiler, struct scratch *scratch, uint32_t index)
{
    struct task *task = &compiler->program->tasks[index];
    for (uint32_t i = 0; i < task->output_count; i++) {
        struct value_facts *value = &compiler->values[task->outputs[i].index];
        const uint64_t bytes = tenon_product(task->outputs[i].row_bytes, compiler->segment->max_rows[task->row_set]);
        if (value->port)
            continue;
        if (i == 0 && may_overwrite(compiler, task->overwritable, index))
            value->offset = prolong(scratch, compiler->values[task->overwritable->index].offset, value->last_task);
        else
            value->offset = reserve(scratch, bytes, value->last_task);
    }

    if (task->operation->workspace_bytes) {
        task->workspace_bytes =
            task->operation->workspace_bytes(task, compiler->segment, team_size(compiler->device->team));
        task->workspace_offset = reserve(scratch, task->workspace_bytes, index);
    }
}

tenon_status schedule_tasks(struct compiler *compiler)
{
    tenon_program *program = compiler->program;
    const uint64_t most_blocks = (uint64_t)program->task_count * (MOST_OUTPUTS + 1);
    struct scratch scratch = {.blocks = tenon_arena_allocate(&compiler->arena, most_blocks, sizeof(struct block))};
    program->stages = tenon_arena_allocate(&program->arena, program->task_count, sizeof *program->stages);
    if (!scratch.blocks || !program->stages)
        return tenon_fail_memory(compiler->fault, "compiling the graph");

    make_stages(program);
    find_last_tasks(compiler);
    for (uint32_t s = 0; s < program->stage_count; s++) {
        release_before(&scratch, program->stages[s].first_task);
        for (uint32_t task = program->stages[s].first_task; task < program->stages[s].end_task; task++)
            lay_out_task(compiler, &scratch, task);
    }

    program->scratch_bytes = scratch.peak;
    if (scratch.peak == UINT64_MAX)
        return tenon_fail(compiler->fault, TENON_ERR_LIMIT, "use a smaller batch",
                          "the scratch for a batch of %u tokens is too large to address",
                          compiler->segment->max_rows[TENON_ROWS_TOKENS]);
    return TENON_OK;
}
