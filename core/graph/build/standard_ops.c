#include "graph/build/standard_ops.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "sdk/fault.h"
#include "sdk/node.h"
#include "sdk/shape.h"
#include "text/sampler/shortlist.h"

static const tenon_shape *shape_of(const tenon_node *node, uint32_t input)
{
    return &node->inputs[input]->shape;
}

static uint64_t dim(const tenon_node *node, uint32_t input, uint32_t axis)
{
    return shape_of(node, input)->dims[axis];
}

static bool has_rank(const tenon_node *node, uint32_t input, uint64_t rank)
{
    return shape_of(node, input)->rank == rank;
}

/* An optional input that is absent has every shape. */
static bool has_shape(const tenon_node *node, uint32_t input, const tenon_shape *shape)
{
    return node->inputs[input]->kind == TENON_OPERAND_NONE || tenon_shape_equal(shape_of(node, input), shape);
}

static bool is_whole(const tenon_node *node, const char *attribute, uint64_t least, uint64_t most)
{
    const double number = tenon_attribute_of(node, attribute);
    return number == floor(number) && number >= (double)least && number <= (double)most;
}

static uint64_t whole(const tenon_node *node, const char *attribute)
{
    return (uint64_t)tenon_attribute_of(node, attribute);
}

static const char *lookup_rule(const tenon_node *node, tenon_shape *shape)
{
    *shape = *shape_of(node, 1);
    if (!has_rank(node, 0, 2) || shape->rank == TENON_MAX_RANK)
        return "a table [V, n] and ids";
    shape->dims[shape->rank++] = dim(node, 0, 1);
    return NULL;
}

static const char *take_rows_rule(const tenon_node *node, tenon_shape *shape)
{
    const tenon_shape *row = shape_of(node, 0);
    *shape = *shape_of(node, 1);
    if (shape->rank > 1 || shape->rank + row->rank > TENON_MAX_RANK || node->inputs[0]->rows != TENON_ROWS_TOKENS ||
        node->inputs[1]->rows != TENON_ROWS_OUTPUTS)
        return "x on the token rows, and ids [] or [K] on the output rows";
    for (uint64_t axis = 0; axis < row->rank; axis++)
        shape->dims[shape->rank++] = row->dims[axis];
    return NULL;
}

static const char *slice_rule(const tenon_node *node, tenon_shape *shape)
{
    const uint64_t width = tenon_shape_width(shape);
    if (shape->rank == 0 || !is_whole(node, "start", 0, width) ||
        !is_whole(node, "count", 1, width - whole(node, "start")))
        return "a start and a count within the last dimension";
    shape->dims[shape->rank - 1] = whole(node, "count");
    return NULL;
}

static const char *matmul_rule(const tenon_node *node, tenon_shape *shape)
{
    const uint64_t outputs = dim(node, 1, 0);
    if (shape->rank == 0 || !has_shape(node, 1, TENON_SHAPE(outputs, tenon_shape_width(shape))) ||
        !has_shape(node, 2, TENON_SHAPE(outputs)))
        return "x [..., n], a matrix [m, n] and maybe a bias [m]";
    shape->dims[shape->rank - 1] = outputs;
    return NULL;
}

static const char *expert_matmul_rule(const tenon_node *node, tenon_shape *shape)
{
    const uint64_t experts = dim(node, 1, 0);
    const uint64_t outputs = dim(node, 1, 1);
    const uint64_t inputs = dim(node, 1, 2);
    const uint64_t choices = dim(node, 2, 0);
    const bool x_fits = has_shape(node, 0, TENON_SHAPE(inputs)) || has_shape(node, 0, TENON_SHAPE(choices, inputs));
    if (!x_fits || !has_rank(node, 1, 3) || !has_rank(node, 2, 1) || !has_shape(node, 3, TENON_SHAPE(experts, outputs)))
        return "x [n] or [K, n], matrices [X, m, n], ids [K] and maybe a bias [X, m]";
    *shape = *TENON_SHAPE(choices, outputs);
    return NULL;
}

static const char *top_k_rule(const tenon_node *node, tenon_shape *shape)
{
    if (shape->rank != 1 || !is_whole(node, "k", 1, shape->dims[0]))
        return "scores [X] and k from 1 to X";
    shape->dims[0] = whole(node, "k");
    return NULL;
}

static const char *shortlist_rule(const tenon_node *node, tenon_shape *shape)
{
    if (top_k_rule(node, shape) || shape->dims[0] > SHORTLIST_LENGTH)
        return "scores [X] and k from 1 to X, at most 64";
    *shape = *TENON_SHAPE(2, shape->dims[0]);
    return NULL;
}

static const char *route_weights_rule(const tenon_node *node, tenon_shape *shape)
{
    *shape = *shape_of(node, 1);
    const bool fits = has_rank(node, 0, 1) && has_rank(node, 1, 1) && is_whole(node, "renormalize", 0, 1);
    return fits ? NULL : "scores [X], ids [K], and renormalize 0 or 1";
}

static const char *weighted_sum_rule(const tenon_node *node, tenon_shape *shape)
{
    *shape = *TENON_SHAPE(dim(node, 0, 1));
    return has_rank(node, 0, 2) && has_shape(node, 1, TENON_SHAPE(dim(node, 0, 0))) ? NULL : "x [K, n] and weights [K]";
}

static const char *broadcast_rule(const tenon_node *node, tenon_shape *shape)
{
    const char *needs = "a [..., n] and b: a value [..., n] or [..., 1], or a weight [n] or [1]";
    if (shape->rank == 0)
        return needs;
    if (node->inputs[1]->kind == TENON_OPERAND_WEIGHT) {
        const bool fits =
            has_shape(node, 1, TENON_SHAPE(tenon_shape_width(shape))) || has_shape(node, 1, TENON_SHAPE(1));
        return fits ? NULL : needs;
    }
    tenon_shape one_per_vector = *shape;
    one_per_vector.dims[shape->rank - 1] = 1;
    return has_shape(node, 1, shape) || has_shape(node, 1, &one_per_vector) ? NULL : needs;
}

static const char *softcap_rule(const tenon_node *node, tenon_shape *shape)
{
    (void)shape;
    return tenon_attribute_of(node, "cap") >= FLT_MIN ? NULL : "a cap above 0";
}

static const char *clamp_rule(const tenon_node *node, tenon_shape *shape)
{
    (void)shape;
    return tenon_attribute_of(node, "low") <= tenon_attribute_of(node, "high") ? NULL : "low <= high";
}

static const char *gated_rule(const tenon_node *node, tenon_shape *shape)
{
    return has_shape(node, 1, shape) ? NULL : "gate and up of one shape";
}

static const char *norm_rule(const tenon_node *node, tenon_shape *shape)
{
    const bool fits = shape->rank > 0 && has_shape(node, 1, TENON_SHAPE(tenon_shape_width(shape))) &&
                      tenon_attribute_of(node, "epsilon") >= 0;
    return fits ? NULL : "x [..., n], maybe a weight [n], and an epsilon of 0 or more";
}

static const char *layer_norm_rule(const tenon_node *node, tenon_shape *shape)
{
    const bool fits = !norm_rule(node, shape) && has_shape(node, 2, TENON_SHAPE(tenon_shape_width(shape)));
    return fits ? NULL : "x [..., n], maybe a weight and a bias [n], and an epsilon of 0 or more";
}

static const char *rope_rule(const tenon_node *node, tenon_shape *shape)
{
    const bool fits = shape->rank == 2 && has_rank(node, 1, 1) && has_rank(node, 2, 1) &&
                      2 * dim(node, 2, 0) <= shape->dims[1] && has_shape(node, 3, shape_of(node, 2)) &&
                      is_whole(node, "adjacent", 0, 1);
    return fits ? NULL : "x [H, D], positions [A], frequencies and maybe axes [P] with 2P <= D, and adjacent 0 or 1";
}

static const char *cache_write_rule(const tenon_node *node, tenon_shape *shape)
{
    const bool fits = has_shape(node, 1, TENON_SHAPE(shape->dims[0], shape->dims[1])) &&
                      has_shape(node, 2, TENON_SHAPE(shape->dims[0], shape->dims[2]));
    return fits ? NULL : "a cache [G, Dk, Dv], k [G, Dk] and v [G, Dv]";
}

static const char *attention_rule(const tenon_node *node, tenon_shape *shape)
{
    const uint64_t heads = shape->dims[0];
    if (!has_shape(node, 0, TENON_SHAPE(heads, dim(node, 1, 1))) || heads % dim(node, 1, 0) != 0 ||
        !has_shape(node, 2, TENON_SHAPE(heads)))
        return "q [H, Dk], a cache [G, Dk, Dv] with H a multiple of G, and maybe sinks [H]";
    if (!is_whole(node, "causal", 0, 2) || !is_whole(node, "window", 0, UINT32_MAX))
        return "causal 0, 1 or 2, and a whole window";
    shape->dims[1] = dim(node, 1, 2);
    return NULL;
}

static const char *causal_conv_rule(const tenon_node *node, tenon_shape *shape)
{
    const uint64_t channels = shape->dims[0];
    const uint64_t history = dim(node, 1, 0);
    const bool fits = shape->rank == 1 && has_shape(node, 1, TENON_SHAPE(history, channels)) &&
                      has_shape(node, 2, TENON_SHAPE(channels, history + 1));
    return fits ? NULL : "x [C], a state [K - 1, C] and a weight [C, K]";
}

static const char *delta_rule_rule(const tenon_node *node, tenon_shape *shape)
{
    const uint64_t value_heads = dim(node, 2, 0);
    const bool fits = has_rank(node, 0, 2) && has_shape(node, 1, shape) && has_rank(node, 2, 2) &&
                      value_heads % shape->dims[0] == 0 && has_shape(node, 3, TENON_SHAPE(value_heads)) &&
                      has_shape(node, 4, TENON_SHAPE(value_heads)) &&
                      has_shape(node, 5, TENON_SHAPE(value_heads, shape->dims[1], dim(node, 2, 1)));
    *shape = *shape_of(node, 2);
    return fits ? NULL
                : "q and k [Hk, Dk], v [Hv, Dv] with Hv a multiple of Hk, decay and beta [Hv], a state [Hv, Dk, Dv]";
}

static const struct standard_op standard_ops[] = {
    {OP_LOOKUP, {ROLE_MATRIX, ROLE_IDS}, .rule = lookup_rule},
    {OP_TAKE_ROWS, {ROLE_VALUE, ROLE_IDS}, .rule = take_rows_rule},
    {"slice/1", {ROLE_VALUE}, {"start", "count"}, .rule = slice_rule},
    {OP_MATMUL, {ROLE_VALUE, ROLE_MATRIX, ROLE_OPTIONAL_VECTOR}, .rule = matmul_rule},
    {OP_EXPERT_MATMUL, {ROLE_VALUE, ROLE_MATRIX, ROLE_IDS, ROLE_OPTIONAL_VECTOR}, .rule = expert_matmul_rule},
    {"top_k/1", {ROLE_VALUE}, {"k"}, .rule = top_k_rule, .result = RESULT_IDS},
    {OP_SHORTLIST, {ROLE_VALUE}, {"k"}, .rule = shortlist_rule},
    {"route_weights/1", {ROLE_VALUE, ROLE_IDS}, {"renormalize"}, .rule = route_weights_rule},
    {OP_WEIGHTED_SUM, {ROLE_VALUE, ROLE_VALUE}, .rule = weighted_sum_rule},
    {OP_ADD, {ROLE_VALUE, ROLE_VALUE_OR_VECTOR}, .rule = broadcast_rule},
    {"mul/1", {ROLE_VALUE, ROLE_VALUE_OR_VECTOR}, .rule = broadcast_rule},
    {OP_SCALE, {ROLE_VALUE}, {"factor"}, .rule = NULL},
    {"sigmoid/1", {ROLE_VALUE}, .rule = NULL},
    {"silu/1", {ROLE_VALUE}, .rule = NULL},
    {"gelu/1", {ROLE_VALUE}, .rule = NULL},
    {"exact_gelu/1", {ROLE_VALUE}, .rule = NULL},
    {"clamp/1", {ROLE_VALUE}, {"low", "high"}, .rule = clamp_rule},
    {"softplus/1", {ROLE_VALUE}, .rule = NULL},
    {"softcap/1", {ROLE_VALUE}, {"cap"}, .rule = softcap_rule},
    {"swiglu/1", {ROLE_VALUE, ROLE_VALUE}, .rule = gated_rule},
    {"geglu/1", {ROLE_VALUE, ROLE_VALUE}, .rule = gated_rule},
    {"clamped_swiglu/1", {ROLE_VALUE, ROLE_VALUE}, {"alpha", "limit"}, .rule = gated_rule},
    {"rms_norm/1", {ROLE_VALUE, ROLE_OPTIONAL_VECTOR}, {"epsilon"}, .rule = norm_rule},
    {"layer_norm/1", {ROLE_VALUE, ROLE_OPTIONAL_VECTOR, ROLE_OPTIONAL_VECTOR}, {"epsilon"}, .rule = layer_norm_rule},
    {OP_ROPE, {ROLE_VALUE, ROLE_IDS, ROLE_VECTOR, ROLE_OPTIONAL_VECTOR}, {"adjacent", "magnitude"}, .rule = rope_rule},
    {OP_CACHE_WRITE, {ROLE_CACHE, ROLE_VALUE, ROLE_VALUE}, .rule = cache_write_rule, .result = RESULT_CACHE},
    {OP_ATTENTION,
     {ROLE_VALUE, ROLE_CACHE, ROLE_OPTIONAL_VECTOR},
     {"scale", "causal", "window"},
     .rule = attention_rule},
    {"causal_conv/1", {ROLE_VALUE, ROLE_RECURRENT, ROLE_VECTOR}, .rule = causal_conv_rule},
    {"delta_rule/1",
     {ROLE_VALUE, ROLE_VALUE, ROLE_VALUE, ROLE_VALUE, ROLE_VALUE, ROLE_RECURRENT},
     {"scale", "epsilon"},
     .rule = delta_rule_rule},
};

const struct standard_op *standard_op_find(const char *name)
{
    for (size_t i = 0; i < TENON_COUNT(standard_ops); i++) {
        if (strcmp(standard_ops[i].name, name) == 0)
            return &standard_ops[i];
    }
    return NULL;
}

uint32_t standard_op_input_count(const struct standard_op *op)
{
    uint32_t count = 0;
    while (count < MOST_STANDARD_INPUTS && op->inputs[count] != ROLE_END)
        count++;
    return count;
}

static bool is(const tenon_operand *operand, uint32_t kind, uint32_t type)
{
    return operand->kind == kind && operand->type->id == type;
}

static bool plays(const tenon_operand *operand, enum input_role role)
{
    const bool is_value = is(operand, TENON_OPERAND_VALUE, TENON_TYPE_F32);
    const bool is_vector = is(operand, TENON_OPERAND_WEIGHT, TENON_TYPE_F32);
    switch (role) {
    case ROLE_VALUE:
        return is_value;
    case ROLE_IDS:
        return is(operand, TENON_OPERAND_VALUE, TENON_TYPE_I32);
    case ROLE_MATRIX:
        return operand->kind == TENON_OPERAND_WEIGHT;
    case ROLE_VECTOR:
        return is_vector;
    case ROLE_OPTIONAL_VECTOR:
        return is_vector || operand->kind == TENON_OPERAND_NONE;
    case ROLE_VALUE_OR_VECTOR:
        return is_value || is_vector;
    case ROLE_CACHE:
    case ROLE_RECURRENT:
        return operand->kind == TENON_OPERAND_STATE && (role == ROLE_CACHE) == (operand->type == NULL);
    default:
        return false;
    }
}

static bool has_its_attributes(const struct standard_op *op, const tenon_node *node)
{
    uint32_t count = 0;
    for (; count < MOST_STANDARD_ATTRIBUTES && op->attributes[count]; count++) {
        const tenon_attribute *attribute = tenon_find_attribute(node, op->attributes[count]);
        if (!attribute || !(fabs(attribute->number) <= FLT_MAX))
            return false;
    }
    return count == node->attribute_count;
}

const char *standard_op_check(const struct standard_op *op, const tenon_node *node, tenon_shape *shape)
{
    if (node->input_count != standard_op_input_count(op))
        return "fewer inputs";
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (!plays(node->inputs[i], op->inputs[i]))
            return "other kinds of input (every weight but a matrix or a table must be F32)";
    }
    if (!has_its_attributes(op, node))
        return "exactly its own attributes, all finite";
    *shape = *shape_of(node, 0);
    return op->rule ? op->rule(node, shape) : NULL;
}
