/* What planning needs to know of a graph, wherever it will run. */
#include <string.h>

#include "graph/build/standard_ops.h"
#include "graph/graph.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

/* Every context keeps every state, so each output needs the nodes of its pass that write one. */
static bool find_outputs(struct graph *graph, tenon_arena *room)
{
    uint32_t *needed_by = tenon_arena_allocate(room, graph->value_count, sizeof *needed_by);
    if (!needed_by)
        return false;
    for (uint32_t output = 0; output < graph->output_count; output++)
        needed_by[graph->outputs[output].value->index] |= 1U << output;

    for (uint32_t n = graph->node_count; n-- > 0;) {
        struct graph_node *entry = graph->nodes[n];
        const tenon_node *node = &entry->node;
        entry->outputs = graph_node_writes_state(graph, node) ? graph_pass_outputs(graph, entry->pass)
                                                              : needed_by[node->output->index];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind == TENON_OPERAND_VALUE)
                needed_by[node->inputs[i]->index] |= entry->outputs;
        }
    }
    return true;
}

/* What lies between the experts' products goes wherever they do, so that only one row for each token travels. */
static bool find_experts(struct graph *graph, tenon_arena *room)
{
    /* By value: the node that made it, if it has a part for each chosen expert. */
    const struct graph_node **makers = tenon_arena_allocate(room, graph->value_count, sizeof *makers);
    if (!makers)
        return false;
    for (uint32_t n = 0; n < graph->node_count; n++) {
        struct graph_node *entry = graph->nodes[n];
        const tenon_node *node = &entry->node;
        if (node->output->kind != TENON_OPERAND_VALUE)
            continue;
        const tenon_operand *first = node->inputs[0];
        const struct graph_node *maker = first->kind == TENON_OPERAND_VALUE ? makers[first->index] : NULL;
        entry->is_expert = strcmp(node->op, OP_EXPERT_MATMUL) == 0 || (maker && maker->layer == entry->layer);
        if (entry->is_expert && strcmp(node->op, OP_WEIGHTED_SUM) != 0)
            makers[node->output->index] = entry;
        graph->has_experts = graph->has_experts || entry->is_expert;
    }
    return true;
}

/* In the order of their first use, so that a step walks through memory once. */
static bool number_weights(struct graph *graph, tenon_arena *room)
{
    uint32_t(*numbers)[2] = tenon_arena_allocate(room, graph->weight_count, sizeof *numbers); /* from 1 */
    struct graph_weight *weights = tenon_arena_allocate(&graph->arena, graph->weight_count, 2 * sizeof *weights);
    if (!numbers || !weights)
        return false;

    uint32_t count = 0;
    for (uint32_t n = 0; n < graph->node_count; n++) {
        tenon_node *node = &graph->nodes[n]->node;
        const bool is_table = strcmp(node->op, OP_LOOKUP) == 0;
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_WEIGHT)
                continue;
            tenon_operand *input = graph_detach_input(graph, node, i);
            if (!input)
                return false;
            uint32_t *number = &numbers[input->index][is_table];
            if (*number == 0) {
                weights[count] = graph->weights[input->index];
                weights[count].is_table = is_table;
                *number = ++count;
            }
            input->index = *number - 1;
        }
    }
    graph->weights = weights;
    graph->weight_count = count;
    return true;
}

tenon_status graph_annotate(struct graph *graph, tenon_fault *fault)
{
    graph->layer_count = 1;
    for (uint32_t n = 0; n < graph->node_count; n++)
        graph->layer_count = (uint32_t)tenon_max(graph->layer_count, graph->nodes[n]->layer + 1);

    tenon_arena room = {0};
    const bool done = find_outputs(graph, &room) && find_experts(graph, &room) && number_weights(graph, &room);
    tenon_arena_free(&room);
    return done ? TENON_OK : tenon_fail_memory(fault, "the model's graph");
}
