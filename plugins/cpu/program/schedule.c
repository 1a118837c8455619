/* Grouping tasks into stages, and giving values and workspaces their places in the scratch.
 *
 * Within a stage, workers are at different tasks. So memory changes hands only between stages, except that a result
 * may replace an input row for row. */
#include "program/compiler.h"
#include "sdk/backend/scratch.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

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

static bool may_overwrite(const struct compiler *compiler, const struct place *input, uint32_t task)
{
    return input && !compiler->values[input->index].port && compiler->values[input->index].last_task == task;
}

static void lay_out_task(const struct compiler *compiler, tenon_scratch *scratch, uint32_t index)
{
    struct task *task = &compiler->program->tasks[index];
    for (uint32_t i = 0; i < task->output_count; i++) {
        struct value_facts *value = &compiler->values[task->outputs[i].index];
        const uint64_t bytes = tenon_product(task->outputs[i].row_bytes, compiler->segment->max_rows[task->row_set]);
        if (value->port)
            continue;
        if (i == 0 && may_overwrite(compiler, task->overwritable, index)) {
            value->offset = compiler->values[task->overwritable->index].offset;
            tenon_scratch_prolong(scratch, value->offset, value->last_task);
        } else {
            value->offset = tenon_scratch_reserve(scratch, bytes, value->last_task);
        }
    }

    if (task->operation->workspace_bytes) {
        task->workspace_bytes =
            task->operation->workspace_bytes(task, compiler->segment, team_size(compiler->device->team));
        task->workspace_offset = tenon_scratch_reserve(scratch, task->workspace_bytes, index);
    }
}

tenon_status schedule_tasks(struct compiler *compiler)
{
    tenon_program *program = compiler->program;
    const uint64_t most_blocks = (uint64_t)program->task_count * (MOST_OUTPUTS + 1);
    tenon_scratch scratch;
    program->stages = tenon_arena_allocate(&program->arena, program->task_count, sizeof *program->stages);
    if (!program->stages || !tenon_scratch_init(&scratch, &compiler->arena, most_blocks, WORKSPACE_ALIGNMENT))
        return tenon_fail_memory(compiler->fault, "compiling the graph");

    make_stages(program);
    find_last_tasks(compiler);
    for (uint32_t s = 0; s < program->stage_count; s++) {
        tenon_scratch_release_before(&scratch, program->stages[s].first_task);
        for (uint32_t task = program->stages[s].first_task; task < program->stages[s].end_task; task++)
            lay_out_task(compiler, &scratch, task);
    }

    return tenon_scratch_finish(&scratch, compiler->segment, &program->scratch_bytes, compiler->fault);
}
