/* The course of a build: each pass in turn, and then what was declared becomes the graph. */
#include <string.h>

#include "graph/build/builder.h"
#include "graph/build/standard_ops.h"
#include "model/source.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "text/sampler/shortlist.h"

/* An id has to have a row in every table that it indexes. */
static void count_tokens(struct graph *graph)
{
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++)
        graph->passes[pass].token_count = INT32_MAX;
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        uint32_t *count = &graph->passes[graph->nodes[n]->pass].token_count;
        if (strcmp(node->op, OP_LOOKUP) == 0 && node->inputs[1]->index == INPUT_TOKENS)
            *count = (uint32_t)tenon_min(*count, node->inputs[0]->shape.dims[0]);
    }
}

static void finish(struct builder *builder)
{
    struct graph *graph = builder->graph;
    graph->nodes = builder_copy(builder, builder->nodes.data, builder->nodes.length);
    graph->node_count = (uint32_t)(builder->nodes.length / sizeof *graph->nodes);
    graph->weights = builder_copy(builder, builder->weights.data, builder->weights.length);
    graph->weight_count = (uint32_t)(builder->weights.length / sizeof *graph->weights);

    const struct declared_state *declared = (const struct declared_state *)builder->states.data;
    graph->state_count = (uint32_t)(builder->states.length / sizeof *declared);
    tenon_state *states = tenon_arena_allocate(&graph->arena, graph->state_count, sizeof *states);
    struct state_origin *origins = tenon_arena_allocate(&graph->arena, graph->state_count, sizeof *origins);
    if (!states || !origins || !graph->nodes) {
        builder_fail_memory(builder);
        return;
    }
    for (uint32_t i = 0; declared && i < graph->state_count; i++) {
        states[i] = declared[i].state;
        origins[i] = declared[i].origin;
    }
    graph->states = states;
    graph->state_origins = origins;
    count_tokens(graph);
}

static uint32_t last_layer(const struct builder *builder)
{
    const struct graph_node *const *nodes = (const struct graph_node *const *)builder->nodes.data;
    uint64_t last = 0;
    for (size_t n = 0; n < builder->nodes.length / sizeof *nodes; n++)
        last = tenon_max(last, nodes[n]->layer);
    return (uint32_t)last;
}

/* With it most replies need only a few numbers from the device in each step. */
static void add_shortlist(struct builder *builder)
{
    const struct graph *graph = builder->graph;
    const uint32_t output = graph_find_output(graph, LOGITS_OUTPUT);
    if (output == graph->output_count || graph->output_count == MOST_GRAPH_OUTPUTS || device_is_host(builder->device) ||
        graph_output_width(graph, output) < 2 * SHORTLIST_LENGTH)
        return;
    const tenon_attribute length = {"k", SHORTLIST_LENGTH};
    const tenon_operand *logits = graph->outputs[output].value;
    tenon_operand result = *logits;
    result.shape = *TENON_SHAPE(2, SHORTLIST_LENGTH);
    const tenon_node node = {.size = sizeof node,
                             .op = OP_SHORTLIST,
                             .scope = "",
                             .inputs = &logits,
                             .input_count = 1,
                             .attributes = &length,
                             .attribute_count = 1,
                             .output = &result};
    if (!device_supports(builder->device, &node))
        return;
    const tenon_value scores = builder_add_operand(builder, *logits);
    builder_publish(&builder->public_part, SHORTLIST_OUTPUT,
                    apply_op(&builder->public_part, OP_SHORTLIST, &scores, 1, &length, 1));
}

static void build_pass(struct builder *builder, enum pass pass, const struct pass_builder *pass_builder)
{
    builder->public_part.source = pass_builder->source;
    builder->adapters = pass_builder->adapters;
    builder->owner = builder->pass = pass;
    builder->layer = last_layer(builder);
    tenon_bytes_truncate(&builder->ops, 0);
    builder->graph->passes[pass] = (struct graph_pass){.source = pass_builder->source, .keeper = pass};
    pass_builder->build(&builder->public_part);
    if (pass == PASS_MODEL && builder_of(&builder->public_part))
        add_shortlist(builder);

    builder->scope = "";
    if (builder_of(&builder->public_part) && graph_pass_outputs(builder->graph, pass) == 0)
        builder_fail(builder, TENON_ERR_PLUGIN, PLUGIN_REMEDY, "the graph has no output, such as \"logits\"");
}

tenon_status graph_build(struct graph *graph, const struct pass_builder builders[PASS_COUNT],
                         const struct device *device, tenon_fault *fault)
{
    struct builder builder = {
        .public_part = {&builder_api, builders[PASS_MODEL].source}, .graph = graph, .device = device, .scope = ""};
    graph->value_count = INPUT_COUNT;
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT && builder_of(&builder.public_part); pass++) {
        if (builders[pass].source)
            build_pass(&builder, pass, &builders[pass]);
    }
    if (builder_of(&builder.public_part))
        finish(&builder);

    tenon_bytes_free(&builder.handles);
    tenon_bytes_free(&builder.nodes);
    tenon_bytes_free(&builder.weights);
    tenon_bytes_free(&builder.states);
    tenon_bytes_free(&builder.ops);
    tenon_bytes_free(&builder.exports);
    tenon_bytes_free(&builder.value_passes);
    const tenon_source *latest = builder.public_part.source;
    return source_blame(latest, source_check(latest, fault), fault);
}
