#include "operations/operations.h"

#include <string.h>

#include "sdk/fault.h"
#include "sdk/node.h"
#include "sdk/shape.h"

static const struct operation *find_standard(const char *name)
{
    static const struct operation *const lists[] = {
        row_operations,  product_operations, routing_operations,   elementwise_operations,
        rope_operations, cache_operations,   attention_operations, recurrent_operations,
    };
    for (size_t i = 0; i < TENON_COUNT(lists); i++) {
        for (const struct operation *operation = lists[i]; operation->name; operation++) {
            if (strcmp(operation->name, name) == 0)
                return operation;
        }
    }
    return NULL;
}

/* Kernels count dimensions, and the elements of a row, in 32 bits. */
static bool is_countable(const tenon_operand *operand)
{
    for (uint64_t i = 0; i < operand->shape.rank; i++) {
        if (operand->shape.dims[i] > INT32_MAX)
            return false;
    }
    return operand->kind != TENON_OPERAND_VALUE || tenon_shape_elements(&operand->shape) <= INT32_MAX;
}

/* Every TAKES_* that describes the operand. */
static unsigned classify(const tenon_operand *operand)
{
    if (operand->kind == TENON_OPERAND_NONE)
        return TAKES_NOTHING;
    if (!is_countable(operand))
        return 0;
    if (operand->kind == TENON_OPERAND_STATE)
        return TAKES_STATE;

    const tenon_type *type = operand->type;
    if (operand->kind == TENON_OPERAND_WEIGHT)
        return (type->decode ? TAKES_MATRIX : 0U) | (type->id == TENON_TYPE_F32 ? TAKES_WEIGHT : 0U);
    if (operand->kind == TENON_OPERAND_VALUE)
        return (type->id == TENON_TYPE_F32 ? TAKES_FLOATS : 0U) | (type->id == TENON_TYPE_I32 ? TAKES_IDS : 0U);
    return 0;
}

static bool knows_inputs(const struct operation *operation, const tenon_node *node)
{
    uint32_t count = 0;
    for (; count < MOST_STANDARD_INPUTS && operation->takes[count]; count++) {
        if (count == node->input_count || !(operation->takes[count] & classify(node->inputs[count])))
            return false;
    }
    return count == node->input_count;
}

static bool knows_attributes(const struct operation *operation, const tenon_node *node)
{
    uint32_t count = 0;
    for (; count < MOST_ATTRIBUTES && operation->attributes[count]; count++) {
        if (!tenon_find_attribute(node, operation->attributes[count]))
            return false;
    }
    return count == node->attribute_count;
}

/* A kernel is given no state, whose layout is the backend's own. */
static const struct operation *kernel_operation_for(const tenon_node *node)
{
    if (node->input_count > MOST_KERNEL_INPUTS || node->output->kind != TENON_OPERAND_VALUE)
        return NULL;

    bool by_rows = !(node->flags & TENON_OP_MIXES_ROWS);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        if (input->kind != TENON_OPERAND_NONE && input->kind != TENON_OPERAND_WEIGHT &&
            input->kind != TENON_OPERAND_VALUE)
            return NULL;
        if (input->kind == TENON_OPERAND_VALUE && input->rows != node->output->rows)
            by_rows = false;
    }
    return by_rows ? &kernel_by_rows_operation : &kernel_at_once_operation;
}

const struct operation *operation_for(const tenon_node *node)
{
    if (!is_countable(node->output))
        return NULL;
    if (node->kernel)
        return kernel_operation_for(node);
    const struct operation *operation = find_standard(node->op);
    return operation && knows_inputs(operation, node) && knows_attributes(operation, node) ? operation : NULL;
}

void operation_read_attributes(const struct operation *operation, const tenon_node *node, double *attributes)
{
    for (size_t i = 0; i < MOST_ATTRIBUTES; i++)
        attributes[i] = operation->attributes[i] ? tenon_attribute_of(node, operation->attributes[i]) : 0;
}

struct activation operation_activation(const struct operation *operation, const double *attributes)
{
    return (struct activation){
        .kind = operation->activation, .limit = (float)attributes[0], .alpha = (float)attributes[1]};
}
