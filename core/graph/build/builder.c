/* The builder's handles, its sticky failure, and the table that plugins call. */
#include "graph/build/builder.h"

#include <inttypes.h>
#include <string.h>

#include "sdk/shape.h"

struct builder *builder_of(tenon_graph *graph)
{
    return graph->source->api->status(graph->source) == TENON_OK ? (struct builder *)graph : NULL;
}

void builder_report(struct builder *builder, tenon_fault *fault)
{
    if (builder->scope[0])
        tenon_fault_locate(fault, "%s", builder->scope);
    tenon_source *source = builder->public_part.source;
    source->api->fail(source, fault);
}

void builder_fail(struct builder *builder, tenon_status code, const char *remedy, const char *format, ...)
{
    tenon_fault fault;
    va_list arguments;
    va_start(arguments, format);
    tenon_fault_set_list(&fault, code, remedy, format, arguments);
    va_end(arguments);
    builder_report(builder, &fault);
}

void builder_fail_memory(struct builder *builder)
{
    tenon_fault fault;
    tenon_fail_memory(&fault, "the model's graph");
    builder_report(builder, &fault);
}

void *builder_copy(struct builder *builder, const void *from, uint64_t bytes)
{
    void *copy = tenon_arena_copy(&builder->graph->arena, from, bytes);
    if (!copy)
        builder_fail_memory(builder);
    return copy;
}

bool builder_append(struct builder *builder, tenon_bytes *array, const void *item, size_t item_bytes)
{
    const bool appended = tenon_bytes_append(array, item, item_bytes);
    if (!appended)
        builder_fail_memory(builder);
    return appended;
}

bool builder_check_shape(struct builder *builder, const tenon_shape *shape, uint64_t most_elements, const char *what)
{
    if (!shape || shape->rank > TENON_MAX_RANK) {
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "%s has no valid shape", what);
        return false;
    }
    bool fits = tenon_shape_elements(shape) <= most_elements;
    for (uint64_t axis = 0; axis < shape->rank; axis++)
        fits = fits && shape->dims[axis] > 0 && shape->dims[axis] <= MOST_ROW_ELEMENTS;
    if (!fits)
        builder_fail(builder, TENON_ERR_LIMIT, "check the sizes in the file's metadata",
                     "%s would be %s; dimensions run from 1 to %" PRIu64 ", and their product to %" PRIu64, what,
                     tenon_shape_print(shape).text, MOST_ROW_ELEMENTS, most_elements);
    return fits;
}

static const tenon_operand *describe(const tenon_graph *graph, tenon_value value)
{
    const tenon_bytes *handles = &((const struct builder *)graph)->handles;
    if (value == TENON_NONE || value > handles->length / sizeof(tenon_operand *))
        return NULL;
    return ((const tenon_operand *const *)handles->data)[value - 1];
}

const tenon_operand *builder_operand(struct builder *builder, tenon_value value)
{
    const tenon_operand *operand = describe(&builder->public_part, value);
    if (!operand)
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "%u is not a value of this graph", value);
    return operand;
}

tenon_value builder_add_operand(struct builder *builder, tenon_operand operand)
{
    const size_t count = builder->handles.length / sizeof(tenon_operand *);
    if (count == MOST_HANDLES) {
        builder_fail(builder, TENON_ERR_LIMIT, "check the sizes in the file's metadata",
                     "the graph has more than %u values", MOST_HANDLES);
        return TENON_NONE;
    }
    operand.size = sizeof operand;
    for (uint64_t axis = operand.shape.rank; axis < TENON_MAX_RANK; axis++)
        operand.shape.dims[axis] = 0;
    const tenon_operand *copy = builder_copy(builder, &operand, sizeof operand);
    if (!copy || !builder_append(builder, &builder->handles, &copy, sizeof copy))
        return TENON_NONE;
    return (tenon_value)count + 1;
}

static void set_scope(tenon_graph *graph, const char *name)
{
    struct builder *builder = builder_of(graph);
    const char *copy = builder && name ? builder_copy(builder, name, strlen(name)) : NULL;
    if (copy)
        builder->scope = copy;
}

static void set_layer(tenon_graph *graph, uint32_t index)
{
    struct builder *builder = builder_of(graph);
    if (builder && index >= MOST_LAYERS)
        builder_fail(builder, TENON_ERR_LIMIT, "check the sizes in the file's metadata",
                     "the graph has more than %d layers", MOST_LAYERS);
    else if (builder && builder->owner == PASS_MODEL)
        builder->layer = index;
}

static tenon_value reshape(tenon_graph *graph, tenon_value value, const tenon_shape *shape)
{
    struct builder *builder = builder_of(graph);
    const tenon_operand *operand = builder ? builder_operand(builder, value) : NULL;
    if (!operand || !builder_check_shape(builder, shape, MOST_ROW_ELEMENTS, "a reshaped value"))
        return TENON_NONE;
    if (operand->kind != TENON_OPERAND_VALUE || tenon_shape_elements(shape) != tenon_shape_elements(&operand->shape)) {
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                     "cannot reshape %s to %s: that needs a value, and as many elements",
                     tenon_shape_print(&operand->shape).text, tenon_shape_print(shape).text);
        return TENON_NONE;
    }
    tenon_operand reshaped = *operand;
    reshaped.shape = *shape;
    return builder_add_operand(builder, reshaped);
}

void builder_publish(tenon_graph *graph, const char *name, tenon_value value)
{
    struct builder *builder = builder_of(graph);
    const tenon_operand *operand = builder ? builder_operand(builder, value) : NULL;
    if (!operand)
        return;
    if (!name || operand->kind != TENON_OPERAND_VALUE || operand->type->id != TENON_TYPE_F32 ||
        link_operand(builder, operand) || (strcmp(name, LOGITS_OUTPUT) == 0 && operand->shape.rank != 1)) {
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY,
                     "an output needs a name and an F32 value of its pass, which for the logits has one dimension");
        return;
    }
    struct graph *built = builder->graph;
    const uint32_t output = graph_find_pass_output(built, builder->pass, name);
    if (output == MOST_GRAPH_OUTPUTS) {
        builder_fail(builder, TENON_ERR_LIMIT, PLUGIN_REMEDY, "the graph has more than %d outputs", MOST_GRAPH_OUTPUTS);
        return;
    }
    built->outputs[output] = (struct graph_output){
        .name = builder_copy(builder, name, strlen(name)), .value = operand, .pass = builder->pass};
    built->output_count += output == built->output_count;
}

const tenon_graph_api builder_api = {
    .size = sizeof builder_api,
    .scope = set_scope,
    .input = declare_input,
    .weight = declare_weight,
    .constant = declare_constant,
    .cache = declare_cache,
    .recurrent_state = declare_recurrent_state,
    .reshape = reshape,
    .apply = apply_op,
    .define_op = define_op,
    .describe = describe,
    .output = builder_publish,
    .layer = set_layer,
    .feed = link_feed,
    .export_value = link_export,
    .import_value = link_import,
    .pass = link_choose_pass,
    .bound_rows = link_bound_rows,
};
