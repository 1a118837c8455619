/* Following values from node to node, to find the nodes that can share a task. */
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

/* The node that makes the operand, if it has that role and no one else will ever see its result. */
static struct node_facts *private_maker(const struct compiler *compiler, const tenon_operand *operand, enum role role)
{
    if (operand->kind != TENON_OPERAND_VALUE)
        return NULL;
    const struct value_facts *value = &compiler->values[operand->index];
    const bool is_private = value->maker && !value->port && value->read_count == 1;
    return is_private && value->maker->operation->role == role ? value->maker : NULL;
}

static void absorb_gate_and_up(const struct compiler *compiler, struct node_facts *gating)
{
    struct node_facts *gate = private_maker(compiler, gating->node->inputs[0], ROLE_PRODUCT);
    struct node_facts *up = private_maker(compiler, gating->node->inputs[1], ROLE_PRODUCT);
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
    struct node_facts *term = private_maker(compiler, b, ROLE_PRODUCT);
    if (!term)
        term = private_maker(compiler, a, ROLE_PRODUCT);
    if (term)
        term->absorbed = true;
    sum->products[0] = term;
}

static void absorb_silu(const struct compiler *compiler, struct node_facts *silu)
{
    struct node_facts *convolution = private_maker(compiler, silu->node->inputs[0], ROLE_CONV);
    if (!convolution)
        return;
    convolution->silu = silu;
    silu->absorbed = true;
}

/* A slice of a single vector is one run of each row, so it needs no copy. */
static void absorb_slices(const struct compiler *compiler, const struct node_facts *delta)
{
    for (uint32_t i = 0; i < DELTA_SLICED_INPUTS; i++) {
        struct node_facts *slice = private_maker(compiler, delta->node->inputs[i], ROLE_SLICE);
        if (slice && tenon_shape_rows(&slice->node->inputs[0]->shape) == 1)
            slice->absorbed = true;
    }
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
        if (facts->operation->role == ROLE_SILU)
            absorb_silu(compiler, facts);
        if (facts->operation->role == ROLE_DELTA)
            absorb_slices(compiler, facts);
    }
    return TENON_OK;
}
