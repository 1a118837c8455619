/* Following values from node to node, to find the nodes that can share a task. */
#include "operations/operations.h"
#include "operations/products.h"
#include "program/compiler.h"
#include "sdk/fault.h"
#include "sdk/shape.h"

struct node_facts *private_maker(const struct compiler *compiler, const tenon_operand *operand, enum role role)
{
    const uint32_t maker = tenon_private_maker(&compiler->flow, operand);
    return maker != TENON_NO_NODE && compiler->nodes[maker].operation->role == role ? &compiler->nodes[maker] : NULL;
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

tenon_status fuse_nodes(struct compiler *compiler)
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
        const tenon_node *node = segment->nodes[i];
        compiler->nodes[i] = (struct node_facts){.node = node, .operation = operation_for(node)};
        if (!compiler->nodes[i].operation)
            return tenon_fail(compiler->fault, TENON_ERR_UNSUPPORTED, "ask what the device supports first",
                              "the CPU backend cannot run %s", node->op);
    }
    TENON_TRY(tenon_trace_flow(segment, &compiler->arena, &compiler->flow, compiler->fault));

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
