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
    uint32_t output = 0;
    while (output < graph->output_count && strcmp(graph->outputs[output].name, name) != 0)
        output++;
    return output;
}

uint32_t graph_output_width(const struct graph *graph, uint32_t output)
{
    return (uint32_t)tenon_shape_elements(&graph->outputs[output].value->shape);
}

bool graph_node_serves(const struct graph_node *node, uint32_t output)
{
    return node->outputs & 1U << output;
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
