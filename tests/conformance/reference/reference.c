#include "conformance/reference/reference.h"

#include <string.h>

#include "conformance/reference/definitions.h"
#include "sdk/fault.h"

uint64_t reference_unit_floats(const tenon_state *state)
{
    const uint64_t *dims = state->shape.dims;
    if (state->kind == TENON_STATE_CACHE)
        return state->page_tokens * dims[0] * (dims[1] + dims[2]);
    return tenon_shape_elements(&state->shape);
}

uint64_t reference_entry_floats(const tenon_state *state)
{
    return reference_unit_floats(state) / (state->kind == TENON_STATE_CACHE ? state->page_tokens : 1);
}

static const struct definition *definition_of(const tenon_node *node)
{
    static const struct definition *const lists[] = {reference_rows,        reference_products,  reference_routing,
                                                     reference_elementwise, reference_attention, reference_recurrence};
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        if (i == REFERENCE_MOST_INPUTS ||
            (input->kind == TENON_OPERAND_WEIGHT && input->type->block_weights > REFERENCE_MOST_BLOCK_WEIGHTS))
            return NULL;
    }
    for (size_t list = 0; list < TENON_COUNT(lists); list++) {
        for (size_t i = 0; lists[list][i].op; i++) {
            if (strcmp(lists[list][i].op, node->op) == 0)
                return &lists[list][i];
        }
    }
    return NULL;
}

static size_t row_offset(const tenon_operand *operand, uint32_t row_set, size_t row)
{
    const bool follows_rows = operand->kind == TENON_OPERAND_VALUE && operand->rows == row_set;
    return follows_rows ? row * tenon_shape_elements(&operand->shape) * sizeof(float) : 0;
}

tenon_status reference_run(const tenon_node *node, const tenon_step *step, const void *const *inputs, void *output,
                           tenon_fault *fault)
{
    const struct definition *definition = definition_of(node);
    if (!definition)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a standard operation", "the reference cannot run %s",
                          node->op);

    const uint32_t row_set = node->output->kind == TENON_OPERAND_VALUE ? node->output->rows : TENON_ROWS_TOKENS;
    const tenon_rows *rows = step->rows[row_set];
    for (uint32_t sequence = 0; sequence < step->sequence_count; sequence++) {
        for (uint32_t at = rows->starts[sequence]; at < rows->starts[sequence + 1]; at++) {
            struct row row = {node, step, sequence, at, rows->indices[at], .is_first = at == rows->starts[sequence]};
            row.end = rows->ends ? rows->ends[at] : row.index + 1;
            for (uint32_t i = 0; i < node->input_count; i++)
                row.inputs[i] = inputs[i] ? (const char *)inputs[i] + row_offset(node->inputs[i], row_set, at) : NULL;
            row.output = output ? (char *)output + row_offset(node->output, row_set, at) : NULL;
            if (!definition->compute(&row))
                return tenon_fail(fault, TENON_ERR_INVALID, "check the ids", "%s was given an id outside its table",
                                  node->op);
        }
    }
    return TENON_OK;
}
