#include "operations/operations.h"

#include "sdk/fault.h"

static const struct operation *find_standard(enum tenon_standard standard)
{
    static const struct operation *const lists[] = {
        row_operations,   product_operations,   routing_operations,     elementwise_operations, rope_operations,
        cache_operations, attention_operations, convolution_operations, delta_rule_operations,
    };
    for (size_t i = 0; i < TENON_COUNT(lists); i++) {
        for (const struct operation *operation = lists[i]; operation->standard; operation++) {
            if (operation->standard == standard)
                return operation;
        }
    }
    return NULL;
}

static const struct operation *kernel_operation_for(const tenon_node *node)
{
    if (node->input_count > MOST_KERNEL_INPUTS || node->output->kind != TENON_OPERAND_VALUE)
        return NULL;

    uint32_t state_count = 0;
    bool by_rows = !(node->flags & TENON_OP_MIXES_ROWS);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        if (input->kind > TENON_OPERAND_STATE)
            return NULL;
        state_count += input->kind == TENON_OPERAND_STATE;
        if (input->kind == TENON_OPERAND_VALUE && input->rows != node->output->rows)
            by_rows = false;
    }
    if (state_count > 0)
        return state_count == 1 ? &kernel_with_state_operation : NULL;
    return by_rows ? &kernel_by_rows_operation : &kernel_at_once_operation;
}

const struct operation *operation_for(const tenon_node *node)
{
    if (node->kernel)
        return tenon_is_countable(node->output) ? kernel_operation_for(node) : NULL;
    return find_standard(tenon_standard_of(node));
}

struct activation operation_activation(const struct operation *operation, const double *attributes)
{
    return (struct activation){
        .kind = operation->activation, .limit = (float)attributes[0], .alpha = (float)attributes[1]};
}
