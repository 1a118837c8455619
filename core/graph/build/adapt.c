/* LoRA at run time: each product or lookup of an adapted weight gets a branch of standard operations beside it. So
 * architectures and backends need to know nothing of adapters. */
#include <string.h>

#include "graph/build/builder.h"
#include "graph/build/standard_ops.h"
#include "lora/adapters.h"
#include "sdk/shape.h"

static tenon_value declare_factor(struct builder *builder, const tenon_tensor *tensor)
{
    const tenon_shape *shape = &tensor->shape;
    const tenon_shape as_matrix = *TENON_SHAPE(1, tenon_shape_width(shape));
    return declare_tensor(builder, tensor, shape->rank < 2 ? &as_matrix : shape, false);
}

/* `inputs` are those of the node, whose operation is `op`. */
static tenon_value branch(struct builder *builder, const struct lora_pair *pair, const char *op,
                          const tenon_value *inputs)
{
    tenon_graph *graph = &builder->public_part;
    const bool has_ids = strcmp(op, OP_EXPERT_MATMUL) == 0;
    const uint32_t count = has_ids ? 3 : 2;
    tenon_value operands[] = {inputs[0], inputs[1], has_ids ? inputs[2] : TENON_NONE};
    operands[pair->is_of_table ? 0 : 1] = declare_factor(builder, pair->down);
    const tenon_value narrow = apply_op(graph, op, operands, count, NULL, 0);

    const tenon_attribute factor = {"factor", pair->scale};
    operands[0] = apply_op(graph, OP_SCALE, &narrow, 1, &factor, 1);
    operands[1] = declare_factor(builder, pair->up);
    return apply_op(graph, has_ids ? OP_EXPERT_MATMUL : OP_MATMUL, operands, count, NULL, 0);
}

tenon_value adapt_result(struct builder *builder, const tenon_node *node, const tenon_value *inputs, tenon_value result)
{
    const bool is_lookup = strcmp(node->op, OP_LOOKUP) == 0;
    const bool is_product = strcmp(node->op, OP_MATMUL) == 0 || strcmp(node->op, OP_EXPERT_MATMUL) == 0;
    if (result == TENON_NONE || builder->is_adapting || (!is_lookup && !is_product))
        return result;
    const struct graph_weight *weights = (const struct graph_weight *)builder->weights.data;
    const struct graph_weight *weight = &weights[node->inputs[is_lookup ? 0 : 1]->index];
    struct lora_pair *pair =
        weight->owner == builder->owner ? adapters_find(builder->adapters, weight->tensor->name) : NULL;

    builder->is_adapting = true;
    for (; pair; pair = pair->next) {
        if (pair->is_of_table != is_lookup)
            continue;
        const tenon_value terms[] = {result, branch(builder, pair, node->op, inputs)};
        result = apply_op(&builder->public_part, OP_ADD, terms, 2, NULL, 0);
        pair->is_used = true;
    }
    builder->is_adapting = false;
    return result;
}
