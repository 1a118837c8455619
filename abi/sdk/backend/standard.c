#include "sdk/backend/standard.h"

#include <string.h>

#include "sdk/node.h"
#include "sdk/shape.h"

/* What an input may be. */
enum {
    ABSENT = 1 << 0,
    FLOATS = 1 << 1,
    IDS = 1 << 2,
    WEIGHT = 1 << 3, /* of F32 */
    MATRIX = 1 << 4, /* a weight of any type */
    STATE = 1 << 5
};

struct signature {
    const char *name;
    uint8_t takes[TENON_MOST_STANDARD_INPUTS]; /* 0 past the last */
    const char *attributes[TENON_MOST_STANDARD_ATTRIBUTES];
};

static const struct signature signatures[TENON_STANDARD_COUNT] = {
    [TENON_LOOKUP] = {"lookup/1", {MATRIX, IDS}, {0}},
    [TENON_TAKE_ROWS] = {"take_rows/1", {FLOATS | IDS, IDS}, {0}},
    [TENON_SLICE] = {"slice/1", {FLOATS | IDS}, {"start", "count"}},
    [TENON_MATMUL] = {"matmul/1", {FLOATS, MATRIX, WEIGHT | ABSENT}, {0}},
    [TENON_EXPERT_MATMUL] = {"expert_matmul/1", {FLOATS, MATRIX, IDS, WEIGHT | ABSENT}, {0}},
    [TENON_TOP_K] = {"top_k/1", {FLOATS}, {"k"}},
    [TENON_ROUTE_WEIGHTS] = {"route_weights/1", {FLOATS, IDS}, {"renormalize"}},
    [TENON_WEIGHTED_SUM] = {"weighted_sum/1", {FLOATS, FLOATS}, {0}},
    [TENON_ADD] = {"add/1", {FLOATS, FLOATS | WEIGHT}, {0}},
    [TENON_MUL] = {"mul/1", {FLOATS, FLOATS | WEIGHT}, {0}},
    [TENON_SCALE] = {"scale/1", {FLOATS}, {"factor"}},
    [TENON_SIGMOID] = {"sigmoid/1", {FLOATS}, {0}},
    [TENON_SILU] = {"silu/1", {FLOATS}, {0}},
    [TENON_GELU] = {"gelu/1", {FLOATS}, {0}},
    [TENON_SOFTPLUS] = {"softplus/1", {FLOATS}, {0}},
    [TENON_SOFTCAP] = {"softcap/1", {FLOATS}, {"cap"}},
    [TENON_SWIGLU] = {"swiglu/1", {FLOATS, FLOATS}, {0}},
    [TENON_GEGLU] = {"geglu/1", {FLOATS, FLOATS}, {0}},
    [TENON_CLAMPED_SWIGLU] = {"clamped_swiglu/1", {FLOATS, FLOATS}, {"limit", "alpha"}},
    [TENON_RMS_NORM] = {"rms_norm/1", {FLOATS, WEIGHT | ABSENT}, {"epsilon"}},
    [TENON_ROPE] = {"rope/1", {FLOATS, IDS, WEIGHT, WEIGHT | ABSENT}, {"adjacent", "magnitude"}},
    [TENON_CACHE_WRITE] = {"cache_write/1", {STATE, FLOATS, FLOATS}, {0}},
    [TENON_ATTENTION] = {"attention/1", {FLOATS, STATE, WEIGHT | ABSENT}, {"scale", "causal", "window"}},
    [TENON_CAUSAL_CONV] = {"causal_conv/1", {FLOATS, STATE, WEIGHT}, {0}},
    [TENON_DELTA_RULE] = {"delta_rule/1", {FLOATS, FLOATS, FLOATS, FLOATS, FLOATS, STATE}, {"scale", "epsilon"}},
    [TENON_LAYER_NORM] = {"layer_norm/1", {FLOATS, WEIGHT | ABSENT, WEIGHT | ABSENT}, {"epsilon"}},
    [TENON_CLAMP] = {"clamp/1", {FLOATS}, {"low", "high"}},
    [TENON_EXACT_GELU] = {"exact_gelu/1", {FLOATS}, {0}},
    [TENON_SHORTLIST] = {"shortlist/1", {FLOATS}, {"k"}},
};

bool tenon_is_countable(const tenon_operand *operand)
{
    for (uint64_t i = 0; i < operand->shape.rank; i++) {
        if (operand->shape.dims[i] > INT32_MAX)
            return false;
    }
    return operand->kind != TENON_OPERAND_VALUE || tenon_shape_elements(&operand->shape) <= INT32_MAX;
}

/* Everything that the operand may stand for. */
static unsigned classify(const tenon_operand *operand)
{
    if (operand->kind == TENON_OPERAND_NONE)
        return ABSENT;
    if (!tenon_is_countable(operand))
        return 0;
    if (operand->kind == TENON_OPERAND_STATE)
        return STATE;

    const tenon_type *type = operand->type;
    if (operand->kind == TENON_OPERAND_WEIGHT)
        return (type->decode ? MATRIX : 0U) | (type->id == TENON_TYPE_F32 ? WEIGHT : 0U);
    if (operand->kind == TENON_OPERAND_VALUE)
        return (type->id == TENON_TYPE_F32 ? FLOATS : 0U) | (type->id == TENON_TYPE_I32 ? IDS : 0U);
    return 0;
}

static bool knows_inputs(const struct signature *signature, const tenon_node *node)
{
    uint32_t count = 0;
    for (; count < TENON_MOST_STANDARD_INPUTS && signature->takes[count]; count++) {
        if (count == node->input_count || !(signature->takes[count] & classify(node->inputs[count])))
            return false;
    }
    return count == node->input_count;
}

static bool knows_attributes(const struct signature *signature, const tenon_node *node)
{
    uint32_t count = 0;
    for (; count < TENON_MOST_STANDARD_ATTRIBUTES && signature->attributes[count]; count++) {
        if (!tenon_find_attribute(node, signature->attributes[count]))
            return false;
    }
    return count == node->attribute_count;
}

enum tenon_standard tenon_standard_of(const tenon_node *node)
{
    if (node->kernel || !tenon_is_countable(node->output))
        return TENON_NOT_STANDARD;
    for (enum tenon_standard standard = TENON_NOT_STANDARD + 1; standard < TENON_STANDARD_COUNT; standard++) {
        const struct signature *signature = &signatures[standard];
        if (strcmp(signature->name, node->op) == 0)
            return knows_inputs(signature, node) && knows_attributes(signature, node) ? standard : TENON_NOT_STANDARD;
    }
    return TENON_NOT_STANDARD;
}

void tenon_standard_attributes(enum tenon_standard standard, const tenon_node *node, double *attributes)
{
    const char *const *names = signatures[standard].attributes;
    for (size_t i = 0; i < TENON_MOST_STANDARD_ATTRIBUTES; i++)
        attributes[i] = names[i] ? tenon_attribute_of(node, names[i]) : 0;
}

/* A node that writes a state runs on the rows of its inputs. */
uint32_t tenon_row_set_of(const tenon_node *node)
{
    const bool makes_value = node->output->kind == TENON_OPERAND_VALUE;
    return makes_value ? node->output->rows : node->inputs[node->input_count - 1]->rows;
}
