/* Following values from node to node, to find the products that can be finished by the node that reads them. */
#include "operations/operations.h"
#include "operations/products.h"
#include "program/compiler.h"
#include "sdk/fault.h"
#include "sdk/shape.h"

static tenon_status trace_node(struct compiler *compiler, struct node_facts *facts)
{
    const tenon_node *node = facts->node;
    facts->operation = operation_for(node);
    if (!facts->operation)
        return tenon_fail(compiler->fault, TENON_ERR_UNSUPPORTED, "ask what the device supports first",
                          "the CPU backend cannot run %s", node->op);

    for (uint32_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind != TENON_OPERAND_VALUE)
            continue;
        struct value_facts *value = &compiler->values[node->inputs[i]->index];
        if (!value->maker && !value->port)
            return tenon_fail(compiler->fault, TENON_ERR_INVALID,
                              "give the segment a port for each value that it imports",
                              "%s reads value %u, which nothing has made", node->op, node->inputs[i]->index);
        value->read_count++;
    }
    if (node->output->kind == TENON_OPERAND_VALUE)
        compiler->values[node->output->index].maker = facts;
    return TENON_OK;
}

/* The product that makes the operand, if no one else will ever see its result. */
static struct node_facts *private_product(const struct compiler *compiler, const tenon_operand *operand)
{
    if (operand->kind != TENON_OPERAND_VALUE)
        return NULL;
    const struct value_facts *value = &compiler->values[operand->index];
    const bool is_private = value->maker && !value->port && value->read_count == 1;
    return is_private && value->maker->operation->role == ROLE_PRODUCT ? value->maker : NULL;
}

static void absorb_gate_and_up(const struct compiler *compiler, struct node_facts *gating)
{
    struct node_facts *gate = private_product(compiler, gating->node->inputs[0]);
    struct node_facts *up = private_product(compiler, gating->node->inputs[1]);
    if (!gate || !up || !products_share_input(gate->node, up->node))
        return;
    gate->absorbed = true;
    up->absorbed = true;
    gating->products[0] = gate;
    gating->products[1] = up;
}

static void absorb_term(const struct compiler *compiler, struct node_facts *sum)
{
    const tenon_operand *a = sum->node->inputs[0];
    const tenon_operand *b = sum->node->inputs[1];
    if (b->kind != TENON_OPERAND_VALUE || tenon_shape_elements(&a->shape) != tenon_shape_elements(&b->shape))
        return;
    struct node_facts *term = private_product(compiler, b);
    if (!term)
        term = private_product(compiler, a);
    if (term)
        term->absorbed = true;
    sum->products[0] = term;
}

tenon_status trace_flow(struct compiler *compiler)
{
    const tenon_segment *segment = compiler->segment;
    const uint64_t most_values = (uint64_t)segment->value_count + segment->node_count;
    compiler->nodes = tenon_arena_allocate(&compiler->arena, segment->node_count, sizeof *compiler->nodes);
    compiler->values = tenon_arena_allocate(&compiler->arena, most_values, sizeof *compiler->values);
    compiler->value_count = segment->value_count;
    if (!compiler->nodes || !compiler->values)
        return tenon_fail_memory(compiler->fault, "compiling the graph");

    for (uint32_t i = 0; i < segment->port_count; i++)
        compiler->values[segment->ports[i]->value].port = segment->ports[i];
    for (uint32_t i = 0; i < segment->node_count; i++) {
        compiler->nodes[i].node = segment->nodes[i];
        TENON_TRY(trace_node(compiler, &compiler->nodes[i]));
    }

    for (uint32_t i = 0; i < segment->node_count; i++) {
        struct node_facts *facts = &compiler->nodes[i];
        if (facts->operation->role == ROLE_GATING)
            absorb_gate_and_up(compiler, facts);
        if (facts->operation->role == ROLE_ADD)
            absorb_term(compiler, facts);
    }
    return TENON_OK;
}
