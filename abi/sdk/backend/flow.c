#include "sdk/backend/flow.h"

#include "sdk/fault.h"

static tenon_status trace_node(tenon_flow *flow, uint32_t position, tenon_fault *fault)
{
    const tenon_node *node = flow->segment->nodes[position];
    flow->standards[position] = tenon_standard_of(node);
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind != TENON_OPERAND_VALUE)
            continue;
        tenon_value_flow *value = &flow->values[node->inputs[i]->index];
        if (value->maker == TENON_NO_NODE && !value->port)
            return tenon_fail(fault, TENON_ERR_INVALID, "give the segment a port for each value that it imports",
                              "%s reads value %u, which nothing has made", node->op, node->inputs[i]->index);
        if (value->read_count++ == 0)
            value->first_reader = position;
        value->last_reader = position;
    }
    if (node->output->kind == TENON_OPERAND_VALUE)
        flow->values[node->output->index].maker = position;
    return TENON_OK;
}

tenon_status tenon_trace_flow(const tenon_segment *segment, tenon_arena *arena, tenon_flow *flow, tenon_fault *fault)
{
    flow->segment = segment;
    flow->standards = tenon_arena_allocate(arena, segment->node_count, sizeof *flow->standards);
    flow->values = tenon_arena_allocate(arena, segment->value_count, sizeof *flow->values);
    if (!flow->standards || !flow->values)
        return tenon_fail_memory(fault, "compiling the graph");

    for (uint32_t i = 0; i < segment->value_count; i++)
        flow->values[i] =
            (tenon_value_flow){.maker = TENON_NO_NODE, .first_reader = TENON_NO_NODE, .last_reader = TENON_NO_NODE};
    for (uint32_t i = 0; i < segment->port_count; i++)
        flow->values[segment->ports[i]->value].port = segment->ports[i];
    for (uint32_t i = 0; i < segment->node_count; i++)
        TENON_TRY(trace_node(flow, i, fault));
    return TENON_OK;
}

static bool is_private(const tenon_flow *flow, const tenon_operand *operand)
{
    return operand->kind == TENON_OPERAND_VALUE && !flow->values[operand->index].port &&
           flow->values[operand->index].read_count == 1;
}

uint32_t tenon_private_maker(const tenon_flow *flow, const tenon_operand *operand)
{
    return is_private(flow, operand) ? flow->values[operand->index].maker : TENON_NO_NODE;
}

uint32_t tenon_private_reader(const tenon_flow *flow, const tenon_operand *operand)
{
    return is_private(flow, operand) ? flow->values[operand->index].last_reader : TENON_NO_NODE;
}

enum tenon_standard tenon_standard_at(const tenon_flow *flow, uint32_t position)
{
    return position == TENON_NO_NODE ? TENON_NOT_STANDARD : flow->standards[position];
}
