/* The leaves of a graph: inputs, weights and states. */
#include <string.h>

#include "graph/build/builder.h"
#include "model/damage/agreement.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

#define MOST_WEIGHT_ELEMENTS (UINT64_C(1) << 40)

tenon_value declare_input(tenon_graph *graph, const char *name, const tenon_shape *shape)
{
    struct builder *builder = builder_of(graph);
    if (!builder || !builder_check_shape(builder, shape, MOST_POSITION_AXES, "an input"))
        return TENON_NONE;
    tenon_operand input = {.kind = TENON_OPERAND_VALUE, .type = tenon_type_by_id(TENON_TYPE_I32), .shape = *shape};
    uint32_t *axes = &builder->graph->passes[builder->pass].position_axes;

    if (name && strcmp(name, "tokens") == 0 && shape->rank == 0) {
        input.index = INPUT_TOKENS;
    } else if (name && strcmp(name, "positions") == 0 && shape->rank == 1 && (*axes == 0 || *axes == shape->dims[0])) {
        input.index = INPUT_POSITIONS;
        *axes = (uint32_t)shape->dims[0];
    } else {
        builder_fail(builder, TENON_ERR_UNSUPPORTED, "upgrade tenon", "there is no input \"%s\" of the shape %s",
                     name ? name : "", tenon_shape_print(shape).text);
        return TENON_NONE;
    }
    return builder_add_operand(builder, input);
}

static tenon_value add_weight(struct builder *builder, struct graph_weight weight)
{
    weight.owner = builder->owner;
    const tenon_operand operand = {.kind = TENON_OPERAND_WEIGHT,
                                   .index = (uint32_t)(builder->weights.length / sizeof weight),
                                   .type = weight.type,
                                   .shape = weight.shape};
    if (!builder_append(builder, &builder->weights, &weight, sizeof weight))
        return TENON_NONE;
    return builder_add_operand(builder, operand);
}

static tenon_shape without_ones(const tenon_shape *shape)
{
    tenon_shape result = {0};
    for (uint64_t axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] != 1)
            result.dims[result.rank++] = shape->dims[axis];
    }
    return result;
}

static bool has_shape(const tenon_tensor *tensor, const tenon_shape *shape, bool widened)
{
    const tenon_shape found = without_ones(&tensor->shape);
    const tenon_shape wanted = without_ones(shape);
    return tenon_shape_equal(&found, &wanted) &&
           (widened || tenon_shape_width(shape) == tenon_shape_width(&tensor->shape));
}

tenon_value declare_tensor(struct builder *builder, const tenon_tensor *tensor, const tenon_shape *shape, bool widened)
{
    if (tenon_type_is_integer(tensor->type)) {
        builder_fail(builder, TENON_ERR_UNSUPPORTED, "use the unquantised checkpoint, or a GGUF file",
                     "the tensor %s holds bare integers (%s), whose scales tenon does not know", tensor->name,
                     tensor->type->name);
        return TENON_NONE;
    }
    return add_weight(builder, (struct graph_weight){.tensor = tensor,
                                                     .type = widened ? tenon_type_by_id(TENON_TYPE_F32) : tensor->type,
                                                     .shape = *shape,
                                                     .is_small = widened});
}

tenon_value declare_weight(tenon_graph *graph, const char *name, const tenon_shape *shape, uint32_t flags)
{
    struct builder *builder = builder_of(graph);
    if (!builder)
        return TENON_NONE;
    if (!name || (flags & ~(uint32_t)(TENON_WEIGHT_OPTIONAL | TENON_WEIGHT_F32))) {
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "a weight has no name, or unknown flags (%u)", flags);
        return TENON_NONE;
    }
    tenon_source *source = graph->source;
    const tenon_tensor *tensor = source->api->find_tensor(source, name);
    if (!builder_of(graph) || (!tensor && (flags & TENON_WEIGHT_OPTIONAL)) ||
        !builder_check_shape(builder, shape, MOST_WEIGHT_ELEMENTS, name))
        return TENON_NONE;
    const bool widened = flags & TENON_WEIGHT_F32;
    if (tensor && has_shape(tensor, shape, widened))
        return declare_tensor(builder, tensor, shape, widened);

    /* A source that is being checked goes on with a stand-in. */
    tenon_fault fault;
    if (agreement_refuse_tensor(source, name, shape, &fault) == TENON_OK)
        return declare_tensor(builder, source->api->find_tensor(source, name), shape, widened);
    builder_report(builder, &fault);
    return TENON_NONE;
}

tenon_value declare_constant(tenon_graph *graph, const float *numbers, const tenon_shape *shape)
{
    struct builder *builder = builder_of(graph);
    if (!builder || !builder_check_shape(builder, numbers ? shape : NULL, MOST_ROW_ELEMENTS, "a constant"))
        return TENON_NONE;
    const tenon_tensor tensor = {.size = sizeof tensor,
                                 .name = "a constant",
                                 .type = tenon_type_by_id(TENON_TYPE_F32),
                                 .shape = *shape,
                                 .data = builder_copy(builder, numbers, tenon_shape_elements(shape) * sizeof *numbers)};
    const tenon_tensor *copy = tensor.data ? builder_copy(builder, &tensor, sizeof tensor) : NULL;
    if (!copy)
        return TENON_NONE;
    return add_weight(builder, (struct graph_weight){.tensor = copy, .type = tensor.type, .shape = *shape});
}

static tenon_value add_state(struct builder *builder, tenon_state state)
{
    state.size = sizeof state;
    builder->graph->passes[builder->pass].recurrent |= state.kind == TENON_STATE_RECURRENT;
    const struct declared_state declared = {.state = state,
                                            .origin = {.owner = builder->owner, .keeper = builder->pass}};
    const tenon_operand operand = {.kind = TENON_OPERAND_STATE,
                                   .index = (uint32_t)(builder->states.length / sizeof declared),
                                   .type = state.type,
                                   .shape = state.shape};
    if (!builder_append(builder, &builder->states, &declared, sizeof declared))
        return TENON_NONE;
    return builder_add_operand(builder, operand);
}

tenon_value declare_cache(tenon_graph *graph, uint32_t heads, uint32_t key_size, uint32_t value_size, uint32_t window)
{
    struct builder *builder = builder_of(graph);
    if (!builder || !builder_check_shape(builder, TENON_SHAPE(heads, key_size), MOST_ROW_ELEMENTS, "a cache's keys") ||
        !builder_check_shape(builder, TENON_SHAPE(heads, value_size), MOST_ROW_ELEMENTS, "a cache's values"))
        return TENON_NONE;

    struct graph_pass *built = &builder->graph->passes[builder->pass];
    uint32_t group = 0;
    while (group < built->group_count && built->windows[group] != window)
        group++;
    if (group == MOST_CACHE_GROUPS) {
        builder_fail(builder, TENON_ERR_LIMIT, PLUGIN_REMEDY, "the caches have more than %d different windows",
                     MOST_CACHE_GROUPS);
        return TENON_NONE;
    }
    if (group == built->group_count)
        built->windows[built->group_count++] = window;
    return add_state(builder, (tenon_state){.kind = TENON_STATE_CACHE,
                                            .shape = *TENON_SHAPE(heads, key_size, value_size),
                                            .window = window,
                                            .group = group});
}

tenon_value declare_recurrent_state(tenon_graph *graph, const tenon_shape *shape)
{
    struct builder *builder = builder_of(graph);
    if (!builder || !builder_check_shape(builder, shape, MOST_STATE_ELEMENTS, "a recurrent state"))
        return TENON_NONE;
    return add_state(
        builder,
        (tenon_state){.kind = TENON_STATE_RECURRENT, .type = tenon_type_by_id(TENON_TYPE_F32), .shape = *shape});
}
