#include "conformance/interpreter.h"

#include <string.h>

#include "conformance/reference/reference.h"

struct interpreter {
    tenon_arena arena;
    const struct graph *graph;
    struct reference_state states[MOST_OPERANDS];
    const void *values[MOST_OPERANDS];
};

static const void *data_of(const struct interpreter *interpreter, operand input)
{
    switch (input->kind) {
    case TENON_OPERAND_VALUE:
        return interpreter->values[input->index];
    case TENON_OPERAND_WEIGHT:
        return interpreter->graph->weights[input->index].mapped;
    case TENON_OPERAND_STATE:
        return &interpreter->states[input->index];
    default:
        return NULL;
    }
}

/* Row by row, for a node whose inputs are a value and then a recurrent state. */
static void scan_with_kernel(tenon_kernel_call call, char *slots)
{
    const tenon_step *step = call.step;
    const size_t slot_bytes = tenon_shape_elements(&call.node->inputs[1]->shape) * sizeof(float);
    const void *inputs[] = {call.inputs[0], NULL};
    call.inputs = inputs;
    call.row_count = 1;
    for (uint32_t s = 0; s < step->sequence_count; s++) {
        call.state = memset(slots + step->write_slots[s] * slot_bytes, 0, slot_bytes);
        if (step->read_slots[s] != TENON_NOWHERE)
            memcpy(call.state, slots + step->read_slots[s] * slot_bytes, slot_bytes);
        for (; call.first_row < step->rows[TENON_ROWS_TOKENS]->starts[s + 1]; call.first_row++) {
            call.node->kernel(&call);
            if (step->row_slots && step->row_slots[call.first_row] != TENON_NOWHERE)
                memcpy(slots + step->row_slots[call.first_row] * slot_bytes, call.state, slot_bytes);
            inputs[0] = (const float *)inputs[0] + tenon_shape_elements(&call.node->inputs[0]->shape);
            call.output = (float *)call.output + tenon_shape_elements(&call.node->output->shape);
        }
    }
}

static void run_kernel(const tenon_node *node, const tenon_step *step, const void *const *inputs, void *output)
{
    const tenon_kernel_call call = {.size = sizeof call,
                                    .node = node,
                                    .step = step,
                                    .row_count = step->rows[node->output->rows]->count,
                                    .inputs = inputs,
                                    .output = output};
    if (node->input_count == 2 && node->inputs[1]->kind == TENON_OPERAND_STATE)
        scan_with_kernel(call, (char *)((const struct reference_state *)inputs[1])->units);
    else
        node->kernel(&call);
}

static tenon_status interpret_node(struct interpreter *interpreter, const tenon_node *node, const struct batch *batch,
                                   struct record *record, tenon_fault *fault)
{
    const void **inputs = take_memory(&interpreter->arena, node->input_count, sizeof *inputs);
    for (uint32_t i = 0; i < node->input_count; i++)
        inputs[i] = data_of(interpreter, node->inputs[i]);
    if (node->output->kind != TENON_OPERAND_VALUE)
        return reference_run(node, &batch->step, inputs, NULL, fault);

    const struct value *value = &interpreter->graph->values[node->output->index];
    char *output = take_memory(&interpreter->arena, batch_bytes(batch, value), 1);
    interpreter->values[node->output->index] = output;
    if (node->kernel)
        run_kernel(node, &batch->step, inputs, output);
    else
        TENON_TRY(reference_run(node, &batch->step, inputs, output, fault));
    if (value->exported)
        record_add(record, batch, value, output);
    return TENON_OK;
}

static void record_reference_state(const struct interpreter *interpreter, uint32_t index, const struct batch *batch,
                                   struct record *record)
{
    const tenon_state *state = interpreter->states[index].description;
    const float *units = interpreter->states[index].units;
    const size_t floats = reference_entry_floats(state);
    for (uint32_t s = 0; s < batch->step.sequence_count; s++) {
        uint64_t entry = 0;
        for (uint32_t n = 0; batch_written_entry(batch, state, s, n, &entry); n++)
            record_add_state(record, index, batch->sequences[s], units + entry * floats, floats);
    }
}

tenon_status record_reference(const struct graph *graph, struct record *record, tenon_fault *fault)
{
    struct interpreter interpreter = {.graph = graph};
    for (uint32_t i = 0; i < graph->state_count; i++) {
        const tenon_state *state = &graph->states[i];
        const uint64_t floats = state->unit_count * reference_unit_floats(state);
        interpreter.states[i] = (struct reference_state){state, take_memory(&interpreter.arena, floats, sizeof(float))};
    }

    tenon_status status = TENON_OK;
    for (uint32_t step = 0; step < graph->scenario->step_count; step++) {
        const struct batch *batch = batch_make(&interpreter.arena, graph, step, EVERY_SEQUENCE);
        memcpy(interpreter.values, batch->imports, sizeof interpreter.values);
        for (uint32_t i = 0; i < graph->node_count && status == TENON_OK && !batch->must_fail; i++)
            status = interpret_node(&interpreter, graph->nodes[i], batch, record, fault);
        for (uint32_t i = 0; i < graph->state_count && graph->shows_states; i++)
            record_reference_state(&interpreter, i, batch, record);
    }
    tenon_arena_free(&interpreter.arena);
    return status;
}
