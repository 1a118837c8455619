#include "graph/graph.h"

#include <string.h>

#include "sdk/shape.h"

void graph_free(struct graph *graph)
{
    tenon_arena_free(&graph->arena);
    *graph = (struct graph){0};
}

uint32_t graph_find_output(const struct graph *graph, const char *name)
{
    return graph_find_pass_output(graph, PASS_MODEL, name);
}

uint32_t graph_find_pass_output(const struct graph *graph, enum pass pass, const char *name)
{
    uint32_t output = 0;
    while (output < graph->output_count &&
           (graph->outputs[output].pass != pass || strcmp(graph->outputs[output].name, name) != 0))
        output++;
    return output;
}

uint32_t graph_output_bit(const struct graph *graph, const char *name)
{
    const uint32_t output = graph_find_output(graph, name);
    return output < graph->output_count ? 1U << output : 0;
}

uint32_t graph_pass_outputs(const struct graph *graph, enum pass pass)
{
    uint32_t outputs = 0;
    for (uint32_t output = 0; output < graph->output_count; output++) {
        if (graph->outputs[output].pass == pass)
            outputs |= 1U << output;
    }
    return outputs;
}

const struct graph_feed *graph_find_feed(const struct graph *graph, enum pass pass, const char *name)
{
    for (uint32_t i = 0; i < graph->feed_count; i++) {
        if (graph->feeds[i].pass == pass && strcmp(graph->feeds[i].name, name) == 0)
            return &graph->feeds[i];
    }
    return NULL;
}

const char *pass_name(enum pass pass)
{
    static const char *const names[PASS_COUNT] = {"model", "draft", "projector"};
    return names[pass];
}

uint32_t graph_output_width(const struct graph *graph, uint32_t output)
{
    return (uint32_t)tenon_shape_elements(&graph->outputs[output].value->shape);
}

bool graph_node_writes_state(const struct graph *graph, const tenon_node *node)
{
    for (uint32_t i = 0; i < node->input_count; i++) {
        const tenon_operand *input = node->inputs[i];
        if (input->kind == TENON_OPERAND_STATE && graph->states[input->index].kind == TENON_STATE_RECURRENT)
            return true;
    }
    return node->output->kind == TENON_OPERAND_STATE;
}

tenon_operand *graph_detach_input(struct graph *graph, tenon_node *node, uint32_t input)
{
    tenon_operand *copy = tenon_arena_copy(&graph->arena, node->inputs[input], sizeof *copy);
    if (copy)
        ((const tenon_operand **)node->inputs)[input] = copy;
    return copy;
}
