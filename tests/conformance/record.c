#include "conformance/record.h"

#include <math.h>
#include <string.h>

#include "conformance/reference/reference.h"

/* A result may be off by `relative` times its own size, plus `typical` times the root mean square of all results,
 * plus `absolute`. */
struct tolerance {
    double relative;
    double typical;
    double absolute;
};

static const struct tolerance tolerances[] = {
    [PRECISION_EXACT] = {0, 0, 0},         [PRECISION_ELEMENT] = {2e-6, 0, 2e-6}, [PRECISION_SUM] = {1e-5, 1e-5, 0},
    [PRECISION_CHAIN] = {1e-4, 1e-4, 0},   [PRECISION_HALF] = {1e-2, 1e-2, 0},    [PRECISION_BYTES] = {5e-3, 5e-3, 0},
    [PRECISION_ROUNDED] = {4e-2, 4e-2, 0},
};

void record_add(struct record *record, const struct batch *batch, const struct value *value, const char *rows)
{
    const uint32_t *starts = batch->step.rows[value->operand->rows]->starts;
    const uint64_t row_bytes = value_row_bytes(value);
    for (uint32_t s = 0; s < batch->step.sequence_count; s++) {
        tenon_bytes *kept = &record->rows[value->operand->index][batch->sequences[s]];
        insist(tenon_bytes_append(kept, rows + starts[s] * row_bytes, (starts[s + 1] - starts[s]) * row_bytes),
               "out of memory");
    }
}

void record_add_state(struct record *record, uint32_t state, uint32_t sequence, const float *floats, size_t count)
{
    insist(tenon_bytes_append(&record->states[state][sequence], floats, count * sizeof(float)), "out of memory");
}

void record_free(struct record *record)
{
    for (size_t value = 0; value < MOST_OPERANDS; value++) {
        for (size_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
            tenon_bytes_free(&record->rows[value][sequence]);
            tenon_bytes_free(&record->states[value][sequence]);
        }
    }
}

/* Of a token, or of a slot. */
static size_t entry_floats(const tenon_state *state)
{
    return reference_unit_floats(state) / (state->kind == TENON_STATE_CACHE ? state->page_tokens : 1);
}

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
    const size_t floats = entry_floats(state);
    const tenon_rows *rows = batch->step.rows[TENON_ROWS_TOKENS];
    for (uint32_t s = 0; s < batch->step.sequence_count; s++) {
        if (state->kind == TENON_STATE_RECURRENT) {
            uint32_t slots[MOST_KEPT_ROWS + 1];
            const uint32_t count = batch_written_slots(batch, s, slots);
            for (uint32_t i = 0; i < count; i++)
                record_add_state(record, index, batch->sequences[s], units + slots[i] * floats, floats);
            continue;
        }
        for (uint32_t row = rows->starts[s]; row < rows->starts[s + 1]; row++) {
            const uint64_t place = batch_token_place(batch, state, s, rows->indices[row]);
            record_add_state(record, index, batch->sequences[s], units + place * floats, floats);
        }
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

static double number_at(const struct value *value, const tenon_bytes *rows, size_t i)
{
    const void *element = rows->data + i * sizeof(float);
    return value->operand->type->id == TENON_TYPE_I32 ? (double)*(const int32_t *)element : *(const float *)element;
}

static double root_mean_square(const struct value *value, const tenon_bytes *sequences)
{
    double sum = 0;
    double count = 0;
    for (size_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
        for (size_t i = 0; i < sequences[sequence].length / sizeof(float); i++) {
            const double number = number_at(value, &sequences[sequence], i);
            sum += isfinite(number) ? number * number : 0;
            count++;
        }
    }
    return sqrt(sum / count);
}

static bool is_distinct_id(const struct graph *graph, const struct value *value, const tenon_bytes *rows, size_t i)
{
    const double id = number_at(value, rows, i);
    for (size_t other = i - i % tenon_shape_elements(&value->operand->shape); other < i; other++) {
        if (number_at(value, rows, other) == id)
            return false;
    }
    return id >= 0 && id < graph->id_bound;
}

static bool is_close(double wanted, double got, const struct tolerance *tolerance, double typical)
{
    if (!isfinite(wanted))
        return got == wanted || (isnan(wanted) && isnan(got));
    return fabs(got - wanted) <=
           tolerance->relative * fabs(wanted) + tolerance->typical * typical + tolerance->absolute;
}

static tenon_status compare_value(const struct graph *graph, const struct value *value, const tenon_bytes *wanted,
                                  const tenon_bytes *got, enum precision precision, uint32_t only, tenon_fault *fault)
{
    const double typical = root_mean_square(value, wanted);
    const size_t width = tenon_shape_elements(&value->operand->shape);
    for (uint32_t sequence = 0; sequence < SEQUENCE_COUNT; sequence++) {
        if (only != EVERY_SEQUENCE && only != sequence)
            continue;
        insist(wanted[sequence].length == got[sequence].length, "two records differ in length");
        for (size_t i = 0; i < wanted[sequence].length / sizeof(float); i++) {
            const double right = number_at(value, &wanted[sequence], i);
            const double found = number_at(value, &got[sequence], i);
            const bool agrees = precision == PRECISION_DISTINCT
                                    ? is_distinct_id(graph, value, &got[sequence], i)
                                    : is_close(right, found, &tolerances[precision], typical);
            if (!agrees)
                return tenon_fail(fault, TENON_ERR_PLUGIN, "",
                                  "%s %u, sequence %u, row %zu, element %zu is %.9g, not %.9g",
                                  value->operand->kind == TENON_OPERAND_STATE ? "in the plain layout, state" : "value",
                                  value->operand->index, sequence, i / width, i % width, found, right);
        }
    }
    return TENON_OK;
}

/* A cache is only rounded, in the way that its type prescribes. */
static tenon_status compare_state(const struct graph *graph, uint32_t index, const tenon_bytes *wanted,
                                  const tenon_bytes *got, enum precision precision, uint32_t only, tenon_fault *fault)
{
    const tenon_state *state = &graph->states[index];
    const tenon_operand entries = {
        .kind = TENON_OPERAND_STATE, .index = index, .type = state->type, .shape = *TENON_SHAPE(entry_floats(state))};
    return compare_value(graph, &(struct value){.operand = &entries}, wanted, got,
                         state->kind == TENON_STATE_CACHE ? PRECISION_EXACT : precision, only, fault);
}

tenon_status record_compare(const struct graph *graph, const struct record *wanted, const struct record *got,
                            enum precision precision, uint32_t only, tenon_fault *fault)
{
    bool any_export = false;
    for (uint32_t i = 0; i < graph->value_count; i++) {
        if (!graph->values[i].exported)
            continue;
        any_export = true;
        TENON_TRY(compare_value(graph, &graph->values[i], wanted->rows[i], got->rows[i], precision, only, fault));
    }
    insist(any_export, "a case exports nothing");
    for (uint32_t i = 0; i < graph->state_count && graph->shows_states; i++)
        TENON_TRY(compare_state(graph, i, wanted->states[i], got->states[i], precision, only, fault));
    return TENON_OK;
}
