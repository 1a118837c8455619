/* Adding nodes: standard operations, and those that a plugin defines. */
#include <math.h>
#include <string.h>

#include "graph/build/builder.h"
#include "graph/build/standard_ops.h"
#include "sdk/checked.h"
#include "sdk/node.h"
#include "sdk/shape.h"
#include "sdk/sized.h"
#include "sdk/types/types.h"

#define MOST_INPUTS 16
#define MOST_ATTRIBUTES 32
#define MOST_LOWERING_DEPTH 8

static const tenon_operand absent_input = {.size = sizeof absent_input, .kind = TENON_OPERAND_NONE};

static const tenon_op *find_defined_op(const struct builder *builder, const char *name)
{
    const tenon_op *ops = (const tenon_op *)builder->ops.data;
    for (size_t i = 0; i < builder->ops.length / sizeof *ops; i++) {
        if (strcmp(ops[i].name, name) == 0)
            return &ops[i];
    }
    return NULL;
}

void define_op(tenon_graph *graph, const tenon_op *op)
{
    struct builder *builder = builder_of(graph);
    if (!builder)
        return;
    tenon_op copy;
    tenon_fault fault;
    if (tenon_read_sized(&copy, sizeof copy, op, "tenon_op", &fault) != TENON_OK)
        builder_report(builder, &fault);
    else if (!copy.name || !copy.shape || (!copy.lower && !copy.kernel) ||
             (copy.flags & ~(uint32_t)TENON_OP_MIXES_ROWS))
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                     "the operation \"%s\" needs a name, a shape rule, a lowering or a kernel, and only known flags",
                     copy.name ? copy.name : "");
    else if (find_defined_op(builder, copy.name))
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "the operation %s is defined twice", copy.name);
    else
        builder_append(builder, &builder->ops, &copy, sizeof copy);
}

static void refuse_node(struct builder *builder, const tenon_node *node, const char *needs)
{
    tenon_bytes given = {0};
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        tenon_bytes_print(&given, "%s%s", i > 0 ? ", " : "",
                          input->kind == TENON_OPERAND_NONE ? "none" : tenon_shape_print(&input->shape).text);
    }
    builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "%s was given %s, but needs %s", node->op,
                 tenon_bytes_string(&given), needs);
    tenon_bytes_free(&given);
}

static const tenon_attribute *copy_attributes(struct builder *builder, const tenon_attribute *attributes,
                                              uint32_t count)
{
    tenon_attribute *copies = builder_copy(builder, attributes, count * sizeof *copies);
    for (uint32_t i = 0; copies && i < count; i++) {
        const char *name = attributes[i].name ? attributes[i].name : "";
        copies[i].name = builder_copy(builder, name, strlen(name));
        if (!copies[i].name)
            return NULL;
    }
    return copies;
}

/* Inputs from `given_count` on are absent. */
static const tenon_operand *const *resolve_inputs(struct builder *builder, const tenon_value *values,
                                                  uint32_t given_count, uint32_t count)
{
    const tenon_operand *operands[MOST_INPUTS];
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = i < given_count && values[i] != TENON_NONE ? builder_operand(builder, values[i]) : &absent_input;
        if (!operands[i])
            return NULL;
    }
    return builder_copy(builder, operands, count * sizeof operands[0]);
}

/* Each state has one writer in a pass, and a cache is written before it is read, so no node sees stale bits.
 * An image encoder's sequence lasts for one step, so its layers may take turns in one cache. */
static const char *use_states(struct builder *builder, const tenon_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++) {
        const char *needs = link_operand(builder, node->inputs[i]);
        if (needs)
            return needs;
        if (node->inputs[i]->kind != TENON_OPERAND_STATE)
            continue;
        struct declared_state *declared = (struct declared_state *)builder->states.data + node->inputs[i]->index;
        const bool writes = declared->state.kind == TENON_STATE_RECURRENT || strcmp(node->op, OP_CACHE_WRITE) == 0;
        const bool may_write_again =
            declared->state.kind == TENON_STATE_CACHE && declared->origin.keeper == PASS_PROJECTOR;
        if (writes ? !may_write_again && declared->writers & 1U << builder->pass : !declared->writers)
            return writes ? "a state that no other node writes" : "a cache that has been written";
        if (declared->state.kind == TENON_STATE_RECURRENT)
            declared->state.op = node->op;
        declared->writers |= (uint32_t)writes << builder->pass;
        builder->graph->passes[builder->pass].writes_states |= writes;

        const double window = tenon_attribute_of(node, "window");
        const uint32_t kept = declared->state.window;
        if (strcmp(node->op, OP_ATTENTION) == 0 && kept != 0 && (window == 0 || window > kept))
            return "a window no longer than its cache's";
    }
    return NULL;
}

/* The node's output is the handle `result`. */
static tenon_value add_node(struct builder *builder, tenon_node *node, tenon_value result)
{
    if (result == TENON_NONE)
        return TENON_NONE;
    const char *needs = use_states(builder, node);
    if (needs) {
        refuse_node(builder, node, needs);
        return TENON_NONE;
    }
    node->output = builder_operand(builder, result);
    const struct graph_node added = {.node = *node, .pass = builder->pass, .layer = builder->layer};
    const struct graph_node *copy = builder_copy(builder, &added, sizeof added);
    return copy && builder_append(builder, &builder->nodes, &copy, sizeof copy) ? result : TENON_NONE;
}

static tenon_value new_value(struct builder *builder, const char *op, uint32_t type, const tenon_shape *shape)
{
    const char pass = (char)builder->pass;
    if (!builder_check_shape(builder, shape, MOST_ROW_ELEMENTS, op) ||
        !builder_append(builder, &builder->value_passes, &pass, sizeof pass))
        return TENON_NONE;
    return builder_add_operand(builder, (tenon_operand){.kind = TENON_OPERAND_VALUE,
                                                        .index = builder->graph->value_count++,
                                                        .type = tenon_type_by_id(type),
                                                        .shape = *shape});
}

/* Backends use them as indices, so the numbers themselves are checked. */
static bool has_valid_axes(const struct builder *builder, const tenon_node *node)
{
    const tenon_operand *axes = node->inputs[3];
    if (axes->kind == TENON_OPERAND_NONE)
        return true;
    const tenon_tensor *tensor = ((const struct graph_weight *)builder->weights.data)[axes->index].tensor;
    if (!tensor->data || tensor->type->id != TENON_TYPE_F32)
        return false;
    for (uint64_t pair = 0; pair < axes->shape.dims[0]; pair++) {
        float axis = 0;
        memcpy(&axis, (const char *)tensor->data + pair * sizeof axis, sizeof axis);
        if (!(axis >= 0 && axis < (float)node->inputs[1]->shape.dims[0] && axis == floorf(axis)))
            return false;
    }
    return true;
}

static tenon_value apply_standard(struct builder *builder, const struct standard_op *op, tenon_node *node,
                                  const tenon_value *inputs)
{
    tenon_shape shape;
    const char *needs = standard_op_check(op, node, &shape);
    if (!needs && strcmp(op->name, OP_ROPE) == 0 && !has_valid_axes(builder, node))
        needs = "axes that are constant, whole, and below the number of positions";
    if (needs) {
        refuse_node(builder, node, needs);
        return TENON_NONE;
    }
    if (op->result == RESULT_CACHE)
        return add_node(builder, node, inputs[0]);
    const uint32_t type = op->result == RESULT_IDS ? TENON_TYPE_I32 : TENON_TYPE_F32;
    return adapt_result(builder, node, inputs, add_node(builder, node, new_value(builder, op->name, type, &shape)));
}

static tenon_value lower(struct builder *builder, const tenon_op *op, const tenon_node *node, const tenon_value *inputs)
{
    if (builder->lowering_depth == MOST_LOWERING_DEPTH) {
        refuse_node(builder, node, "a lowering that does not lead back to itself");
        return TENON_NONE;
    }
    builder->lowering_depth++;
    const tenon_value result = op->lower(&builder->public_part, node, inputs);
    builder->lowering_depth--;

    const tenon_operand *operand = builder_operand(builder, result);
    if (operand && (operand->kind != TENON_OPERAND_VALUE || operand->type->id != TENON_TYPE_F32 ||
                    !tenon_shape_equal(&operand->shape, &node->output->shape))) {
        refuse_node(builder, node, "a lowering whose result obeys its shape rule");
        return TENON_NONE;
    }
    return result;
}

static bool has_input_of_kind(const tenon_node *node, uint32_t kind)
{
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind == kind)
            return true;
    }
    return false;
}

/* A cache's layout is the backend's own, but a recurrent state is plain numbers. */
static bool suits_kernel(const struct builder *builder, const tenon_node *node)
{
    const struct declared_state *states = (const struct declared_state *)builder->states.data;
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        if (input->kind == TENON_OPERAND_STATE &&
            (states[input->index].state.kind != TENON_STATE_RECURRENT || ++count > 1))
            return false;
    }
    return true;
}

static tenon_value apply_defined(struct builder *builder, tenon_op op, tenon_node *node, const tenon_value *inputs)
{
    node->flags = op.flags;
    if (!has_input_of_kind(node, TENON_OPERAND_VALUE)) {
        refuse_node(builder, node, "at least one value");
        return TENON_NONE;
    }
    tenon_shape shape = {0};
    tenon_fault fault;
    tenon_fault_set(&fault, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "its shape rule refused the inputs");
    if (op.shape(node, &shape, &fault) != TENON_OK) {
        tenon_fault_locate(&fault, "%s", op.name);
        builder_report(builder, &fault);
        return TENON_NONE;
    }
    const tenon_value result = new_value(builder, op.name, TENON_TYPE_F32, &shape);
    if (result == TENON_NONE)
        return TENON_NONE;
    node->output = builder_operand(builder, result);

    if (device_supports(builder->device, node))
        return add_node(builder, node, result);
    if (op.lower)
        return lower(builder, &op, node, inputs);
    if (!suits_kernel(builder, node)) {
        refuse_node(builder, node, "a lowering, since a C kernel takes no cache and only one recurrent state");
        return TENON_NONE;
    }
    node->kernel = op.kernel;
    return add_node(builder, node, result);
}

tenon_value apply_op(tenon_graph *graph, const char *op, const tenon_value *inputs, uint32_t input_count,
                     const tenon_attribute *attributes, uint32_t attribute_count)
{
    struct builder *builder = builder_of(graph);
    if (!builder)
        return TENON_NONE;
    if (!op || !inputs || input_count > MOST_INPUTS || attribute_count > (attributes ? MOST_ATTRIBUTES : 0)) {
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "a node needs a name, up to %d inputs and %d attributes",
                     MOST_INPUTS, MOST_ATTRIBUTES);
        return TENON_NONE;
    }
    /* A name may become standard after the plugin was built, with the same meaning. */
    const struct standard_op *standard = standard_op_find(op);
    const tenon_op *defined = find_defined_op(builder, op);
    if (!standard && !defined) {
        builder_fail(builder, TENON_ERR_UNSUPPORTED, "upgrade tenon, or have the plugin define the operation",
                     "the operation %s is unknown", op);
        return TENON_NONE;
    }

    tenon_node node = {.size = sizeof node,
                       .op = standard ? standard->name : defined->name,
                       .scope = builder->scope,
                       .input_count =
                           (uint32_t)tenon_max(input_count, standard ? standard_op_input_count(standard) : 0),
                       .attributes = copy_attributes(builder, attributes, attribute_count),
                       .attribute_count = attribute_count};
    node.inputs = resolve_inputs(builder, inputs, input_count, node.input_count);
    if (!node.attributes || !node.inputs)
        return TENON_NONE;
    return standard ? apply_standard(builder, standard, &node, inputs)
                    : apply_defined(builder, *defined, &node, inputs);
}
