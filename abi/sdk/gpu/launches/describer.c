#include "sdk/gpu/launches/describer.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/gpu/weights.h"
#include "sdk/shape.h"

/* More than any one launch has. */
#define MOST_TOUCHES_OF_A_LAUNCH 32

static struct gpu_array locate(struct describer *d, tenon_buffer *buffer, uint64_t offset, uint64_t stride,
                               uint64_t count, bool may_scatter)
{
    const tenon_gpu_traits *traits = &d->program->traits;
    struct gpu_array array = {0};
    if (d->launcher && d->status == TENON_OK)
        d->status = traits->locate(traits->device, buffer, offset, stride, count, may_scatter, &array, d->fault);
    return array;
}

static gpu_address touch(struct describer *d, gpu_address start, uint64_t bytes, enum access access)
{
    for (const struct touch *other = d->touches; other < d->touches + d->earlier_touches; other++) {
        if (start < other->end && other->start < start + bytes && (access == WRITES || other->access == WRITES))
            d->launch.waits = true;
    }
    d->touches[d->touch_count++] = (struct touch){start, start + bytes, access};
    return start;
}

static gpu_address use_block(struct describer *d, uint32_t index, uint64_t bytes, enum access access)
{
    tenon_block *block = &d->program->blocks[index];
    if (!d->launcher) {
        tenon_block_use(block, bytes, d->time);
        return 0;
    }
    const uint64_t offset = d->segment->scratch_offset + block->offset;
    return touch(d, locate(d, d->segment->scratch, offset, 1, block->bytes, false).base, block->bytes, access);
}

gpu_address tenon_gpu_operand(struct describer *d, const tenon_operand *operand, enum access access)
{
    if (!operand || operand->kind == TENON_OPERAND_NONE)
        return 0;
    const uint64_t row_bytes = tenon_shape_elements(&operand->shape) * sizeof(float);
    if (operand->kind == TENON_OPERAND_WEIGHT) {
        const tenon_weight *weight = d->segment->weights[operand->index];
        return locate(d, weight->buffer, weight->offset, 1, row_bytes, false).base;
    }
    const uint64_t bytes = tenon_product(row_bytes, d->segment->max_rows[operand->rows]);
    const tenon_port *port = d->program->flow.values[operand->index].port;
    if (port)
        return touch(d, locate(d, port->buffer, port->offset, 1, bytes, false).base, bytes, access);
    return use_block(d, operand->index, bytes, access);
}

gpu_address tenon_gpu_workspace(struct describer *d, uint32_t task, uint32_t which, uint64_t bytes, enum access access)
{
    return use_block(d, d->segment->value_count + WORKSPACES * task + which, bytes, access);
}

struct gpu_array tenon_gpu_matrix(struct describer *d, const tenon_operand *matrix, gpu_address *codebook)
{
    const tenon_weight *weight = d->segment->weights[matrix->index];
    const tenon_gpu_layout layout = tenon_gpu_layout_of(weight);
    if (layout.codebook_bytes > 0)
        *codebook =
            locate(d, weight->buffer, weight->offset + layout.codebook_at, 1, layout.codebook_bytes, false).base;
    return locate(d, weight->buffer, weight->offset, layout.row_bytes, layout.row_count, true);
}

struct gpu_array tenon_gpu_state(struct describer *d, const tenon_operand *state, enum access access)
{
    const tenon_state *units = d->segment->states[state->index];
    const struct gpu_array array = locate(d, units->buffer, units->offset, units->unit_bytes, units->unit_count, true);
    touch(d, array.base, 1, access);
    return array;
}

static gpu_address step_words(struct describer *d)
{
    const uint64_t bytes = d->program->steps.at.end * sizeof(uint32_t);
    return locate(d, d->segment->scratch, d->program->step_offset, 1, bytes, false).base;
}

struct gpu_step tenon_gpu_step(struct describer *d, const tenon_operand *state)
{
    const tenon_step_layout *at = &d->program->steps.at;
    const struct tenon_rows_layout *rows = &at->rows[d->task->rows];
    return (struct gpu_step){.words = step_words(d),
                             .sequence_count = at->sequence_count,
                             .starts = rows->starts,
                             .indices = rows->indices,
                             .sequences = rows->sequences,
                             .ends = rows->ends,
                             .lengths = at->lengths,
                             .page_tables = state ? at->page_tables[d->segment->states[state->index]->group] : 0,
                             .read_slots = at->read_slots,
                             .write_slots = at->write_slots,
                             .row_slots = at->row_slots};
}

gpu_address tenon_gpu_row_count(struct describer *d, uint32_t row_set)
{
    return step_words(d) + d->program->steps.at.rows[row_set].count * sizeof(uint32_t);
}

union tenon_gpu_arguments *tenon_gpu_begin(struct describer *d, enum tenon_gpu_kind kind)
{
    tenon_gpu_launch *launch = memset(&d->launch, 0, sizeof d->launch);
    launch->kind = kind;
    launch->node = d->segment->nodes[d->task->position];
    launch->rows = d->rows[d->task->rows];
    launch->sequences = (uint32_t)tenon_min(d->segment->max_sequences, d->rows[TENON_ROWS_TOKENS]);
    launch->arguments.head = (struct gpu_head){
        .row_count = tenon_gpu_row_count(d, d->task->rows), .stray = d->stray, .node = d->task->position + 1};
    if (d->touch_count + MOST_TOUCHES_OF_A_LAUNCH > MOST_TOUCHES) {
        d->touch_count = 0;
        launch->waits = true;
    }
    d->earlier_touches = d->touch_count;
    return &launch->arguments;
}

void tenon_gpu_end(struct describer *d)
{
    if (d->launch.waits) {
        d->touch_count -= d->earlier_touches;
        memmove(d->touches, d->touches + d->earlier_touches, d->touch_count * sizeof *d->touches);
    }
    if (d->launcher && d->status == TENON_OK && d->launch.rows > 0)
        d->status = d->launcher(d->user, &d->launch, d->fault);
}
