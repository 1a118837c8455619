#include "program/program.h"

#include "operations/products.h"
#include "program/compiler.h"
#include "program/profile.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"
#include "weights.h"

_Static_assert(MOST_OUTPUTS >= MATMUL_MOST_PRODUCTS, "a task has an output for each product");

static tenon_status lay_out(struct compiler *compiler)
{
    TENON_TRY(fuse_nodes(compiler));
    TENON_TRY(make_tasks(compiler));
    return schedule_tasks(compiler);
}

static char *address_in(const tenon_buffer *buffer, uint64_t offset)
{
    return buffer ? buffer->data + offset : NULL;
}

static tenon_status bind_place(const struct compiler *compiler, struct place *place)
{
    const tenon_segment *segment = compiler->segment;
    if (place->kind == TENON_OPERAND_WEIGHT)
        place->data = weight_data(segment->weights[place->index]);

    if (place->kind == TENON_OPERAND_STATE) {
        const tenon_state *state = place->state;
        TENON_TRY(buffer_check(state->buffer, state->offset, tenon_product(state->unit_bytes, state->unit_count),
                               compiler->fault));
        place->data = address_in(state->buffer, state->offset);
    }

    if (place->kind == TENON_OPERAND_VALUE) {
        const struct value_facts *value = &compiler->values[place->index];
        const tenon_buffer *buffer = value->port ? value->port->buffer : segment->scratch;
        const uint64_t offset = value->port ? value->port->offset : segment->scratch_offset + value->offset;
        TENON_TRY(buffer_check(buffer, offset, tenon_product(place->row_bytes, segment->max_rows[place->row_set]),
                               compiler->fault));
        place->data = address_in(buffer, offset);
    }
    return TENON_OK;
}

static tenon_status bind_task(const struct compiler *compiler, struct task *task)
{
    for (uint32_t i = 0; i < task->input_count; i++)
        TENON_TRY(bind_place(compiler, &task->inputs[i]));
    for (uint32_t i = 0; i < task->output_count; i++)
        TENON_TRY(bind_place(compiler, &task->outputs[i]));
    task->workspace =
        address_in(compiler->segment->scratch, compiler->segment->scratch_offset + task->workspace_offset);
    if (task->products)
        products_bind(task);
    return TENON_OK;
}

static tenon_status build(struct compiler *compiler)
{
    const tenon_segment *segment = compiler->segment;
    tenon_program *program = compiler->program;
    TENON_TRY(lay_out(compiler));
    TENON_TRY(buffer_check(segment->scratch, segment->scratch_offset, program->scratch_bytes, compiler->fault));
    for (uint32_t i = 0; i < program->task_count; i++)
        TENON_TRY(bind_task(compiler, &program->tasks[i]));

    if (compiler->device->profiles && !profile_attach(program))
        return tenon_fail_memory(compiler->fault, "a profile");
    return TENON_OK;
}

tenon_status program_plan(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                          tenon_fault *fault)
{
    tenon_program program = {.segment = segment};
    struct compiler compiler = {.device = device, .segment = segment, .program = &program, .fault = fault};
    const tenon_status status = lay_out(&compiler);
    *scratch_bytes = program.scratch_bytes;
    tenon_arena_free(&compiler.arena);
    tenon_arena_free(&program.arena);
    return status;
}

tenon_status program_compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                             tenon_fault *fault)
{
    *program = tenon_allocate(1, sizeof **program);
    if (!*program)
        return tenon_fail_memory(fault, "a program");
    (*program)->segment = segment;

    struct compiler compiler = {.device = device, .segment = segment, .program = *program, .fault = fault};
    const tenon_status status = build(&compiler);
    tenon_arena_free(&compiler.arena);
    if (status != TENON_OK) {
        program_free(device, *program);
        *program = NULL;
    }
    return status;
}

void program_free(tenon_device *device, tenon_program *program)
{
    if (!program)
        return;
    if (program->profile)
        profile_report(program, device->core);
    tenon_arena_free(&program->arena);
    tenon_free(program);
}
