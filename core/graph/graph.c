#include "graph/graph.h"

void graph_free(struct graph *graph)
{
    tenon_arena_free(&graph->arena);
    *graph = (struct graph){0};
}

tenon_operand *graph_detach_input(struct graph *graph, tenon_node *node, uint32_t input)
{
    tenon_operand *copy = tenon_arena_copy(&graph->arena, node->inputs[input], sizeof *copy);
    if (copy)
        ((const tenon_operand **)node->inputs)[input] = copy;
    return copy;
}
