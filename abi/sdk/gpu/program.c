#include "sdk/gpu/program.h"

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/gpu/launches/describer.h"
#include "sdk/shape.h"

static uint32_t rows_of_size(uint32_t size)
{
    return 1U << 2 * size;
}

static uint32_t size_for(uint32_t rows)
{
    uint32_t size = 0;
    while (size < TENON_GPU_MOST_SIZES && rows_of_size(size) < rows)
        size++;
    return size;
}

static uint32_t class_for(uint32_t token_size, uint32_t other_size)
{
    return token_size * (token_size + 1) / 2 + other_size;
}

static tenon_status walk(struct describer *d, uint32_t class_index)
{
    uint32_t token_size = 0;
    while (class_for(token_size + 1, 0) <= class_index)
        token_size++;
    for (uint32_t set = 0; set < d->segment->row_set_count; set++) {
        const uint32_t size = set == TENON_ROWS_TOKENS ? token_size : class_index - class_for(token_size, 0);
        d->rows[set] = (uint32_t)tenon_min(rows_of_size(size), d->segment->max_rows[set]);
    }
    for (d->time = 0; d->time < d->program->task_count && d->status == TENON_OK; d->time++) {
        d->task = &d->program->tasks[d->time];
        tenon_gpu_describe_task(d);
    }
    return d->status;
}

static tenon_status lay_out(tenon_gpu_program *program, tenon_fault *fault)
{
    const tenon_segment *segment = program->flow.segment;
    const uint32_t step_block = segment->value_count + WORKSPACES * program->task_count;
    program->blocks = tenon_arena_allocate(&program->arena, step_block + 1, sizeof *program->blocks);
    if (!program->blocks)
        return tenon_fail_memory(fault, "compiling the graph");

    /* A task has one set of rows, so these classes show it every size. */
    for (uint32_t size = 0; size < program->size_count; size++)
        walk(&(struct describer){.program = program, .segment = segment}, class_for(size, size));
    tenon_block *step = &program->blocks[step_block];
    tenon_block_use(step, program->steps.at.end * sizeof(uint32_t), 0);
    tenon_block_use(step, 0, program->task_count);
    TENON_TRY(tenon_lay_out_blocks(segment, program->blocks, step_block + 1, TENON_BUFFER_ALIGNMENT,
                                   &program->scratch_bytes, fault));
    program->step_offset = segment->scratch_offset + step->offset;
    return TENON_OK;
}

/* Kernels count a step's vectors in 32 bits. */
static tenon_status check_size(const tenon_segment *segment, uint32_t most_rows, tenon_fault *fault)
{
    bool fits = size_for(most_rows) < TENON_GPU_MOST_SIZES;
    for (uint32_t i = 0; fits && i < segment->node_count; i++)
        fits = tenon_product(tenon_shape_rows(&segment->nodes[i]->output->shape), most_rows) <= INT32_MAX;
    if (!fits)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller batch", "a step of %u rows is too large for a GPU",
                          most_rows);
    return TENON_OK;
}

tenon_status tenon_gpu_program_init(tenon_gpu_program *program, const tenon_segment *segment,
                                    const tenon_gpu_traits *traits, tenon_fault *fault)
{
    *program = (tenon_gpu_program){.traits = *traits};
    uint32_t most_rows = 0;
    for (uint32_t set = 0; set < segment->row_set_count; set++)
        most_rows = (uint32_t)tenon_max(most_rows, segment->max_rows[set]);
    TENON_TRY(check_size(segment, most_rows, fault));
    program->size_count = size_for(most_rows) + 1;
    program->class_count = class_for(program->size_count, 0);

    TENON_TRY(tenon_flat_steps_init(&program->steps, segment, fault));
    TENON_TRY(tenon_trace_flow(segment, &program->arena, &program->flow, fault));
    TENON_TRY(tenon_gpu_list_tasks(&program->flow, &program->arena, &program->tasks, &program->task_count, fault));
    return lay_out(program, fault);
}

void tenon_gpu_program_free(tenon_gpu_program *program)
{
    tenon_arena_free(&program->arena);
}

tenon_status tenon_gpu_plan_segment(const tenon_segment *segment, const tenon_gpu_traits *traits,
                                    uint64_t *scratch_bytes, tenon_fault *fault)
{
    tenon_gpu_program program;
    const tenon_status status = tenon_gpu_program_init(&program, segment, traits, fault);
    *scratch_bytes = program.scratch_bytes;
    tenon_gpu_program_free(&program);
    return status;
}

uint32_t tenon_gpu_class_of(const tenon_gpu_program *program, const tenon_step *step)
{
    uint64_t others = 0;
    for (uint32_t set = TENON_ROWS_TOKENS + 1; set < program->flow.segment->row_set_count; set++)
        others = tenon_max(others, step->rows[set]->count);
    const uint64_t tokens = tenon_max(tenon_max(step->rows[TENON_ROWS_TOKENS]->count, step->sequence_count), others);
    return class_for(size_for((uint32_t)tokens), size_for((uint32_t)others));
}

tenon_status tenon_gpu_each_launch(const tenon_gpu_program *program, uint32_t class_index, gpu_address stray,
                                   tenon_gpu_launcher *launcher, void *user, tenon_fault *fault)
{
    struct describer describer = {.program = program,
                                  .segment = program->flow.segment,
                                  .stray = stray,
                                  .launcher = launcher,
                                  .user = user,
                                  .fault = fault};
    return walk(&describer, class_index);
}

uint64_t tenon_gpu_count_bands(const struct gpu_product *product, uint32_t rows)
{
    if (product->gating.kind != GPU_COPY)
        return tenon_divide_up(product->parts[0].height, rows / 2);
    uint64_t bands = 0;
    for (uint32_t i = 0; i < product->part_count; i++)
        bands += tenon_divide_up(product->parts[i].height, rows);
    return bands;
}
