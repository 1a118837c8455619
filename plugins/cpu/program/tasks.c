/* Turning nodes into tasks.
 *
 * A value never changes, so a product may run at any time between the making of its input and the first reading of
 * its result. An absorbed one runs where its reader stood; others join the first product on the same input. */
#include "operations/operations.h"
#include "operations/products.h"
#include "program/compiler.h"
#include "sdk/fault.h"
#include "sdk/node.h"
#include "sdk/shape.h"
#include "weights.h"

/* A model has a table of angles or two. Beyond this many, the oldest is computed again if it is needed. */
#define REMEMBERED_TURNS 8u

struct lowering {
    struct compiler *compiler;
    const struct task *turns[REMEMBERED_TURNS];
    uint32_t turns_made;
};

static struct place place_of(const struct compiler *compiler, const tenon_operand *operand)
{
    if (!operand || operand->kind == TENON_OPERAND_NONE)
        return (struct place){0};
    struct place place = {
        .kind = operand->kind,
        .index = operand->index,
        .shape = operand->shape,
        .width = tenon_shape_width(&operand->shape),
        .vectors = tenon_shape_rows(&operand->shape),
        .type = operand->type,
    };
    if (operand->kind == TENON_OPERAND_VALUE) {
        place.row_set = operand->rows;
        place.row_bytes = place_elements(&place) * sizeof(float);
    }
    if (operand->kind == TENON_OPERAND_STATE)
        place.state = compiler->segment->states[operand->index];
    return place;
}

static struct task *add_task(struct compiler *compiler, const struct operation *operation, const tenon_node *node,
                             uint32_t input_count)
{
    tenon_program *program = compiler->program;
    struct place *inputs = tenon_arena_allocate(&program->arena, input_count, sizeof *inputs);
    if (!inputs)
        return NULL;
    struct task *task = &program->tasks[program->task_count++];
    *task = (struct task){.operation = operation,
                          .node = node,
                          .row_set = tenon_row_set_of(node),
                          .inputs = inputs,
                          .input_count = input_count};
    tenon_standard_attributes(operation->standard, node, task->attributes);
    return task;
}

static void add_output(const struct compiler *compiler, struct task *task, const tenon_operand *output)
{
    if (output->kind == TENON_OPERAND_VALUE)
        task->outputs[task->output_count++] = place_of(compiler, output);
}

static struct task *lower_plain(struct compiler *compiler, const struct node_facts *facts)
{
    const tenon_node *node = facts->node;
    struct task *task = add_task(compiler, facts->operation, node, node->input_count);
    if (!task)
        return NULL;
    for (uint32_t i = 0; i < node->input_count; i++)
        task->inputs[i] = place_of(compiler, node->inputs[i]);
    add_output(compiler, task, node->output);
    task->overwritable = facts->operation->in_place ? &task->inputs[0] : NULL;
    return task;
}

static struct task *lower_convolution(struct compiler *compiler, const struct node_facts *facts)
{
    struct task *task = lower_plain(compiler, facts);
    if (task && facts->silu) {
        task->outputs[0] = place_of(compiler, facts->silu->node->output);
        task->ends_in_silu = true;
    }
    return task;
}

static struct task *lower_delta_rule(struct compiler *compiler, const struct node_facts *facts)
{
    struct task *task = lower_plain(compiler, facts);
    for (uint32_t i = 0; task && i < DELTA_SLICED_INPUTS; i++) {
        struct place *input = &task->inputs[i];
        const struct node_facts *maker = private_maker(compiler, facts->node->inputs[i], ROLE_SLICE);
        if (!maker || !maker->absorbed)
            continue;
        const struct place whole = place_of(compiler, maker->node->inputs[0]);
        input->index = whole.index;
        input->row_bytes = whole.row_bytes;
        input->start = (size_t)tenon_attribute_of(maker->node, "start") * sizeof(float);
    }
    return task;
}

static void add_product(const struct compiler *compiler, struct task *task, const tenon_node *node)
{
    const tenon_weight *const *weights = compiler->segment->weights;
    const tenon_operand *matrix = product_matrix(node);
    const tenon_operand *bias = product_bias(node);
    struct matmul *matmul = &task->products->matmul;

    matmul->products[matmul->product_count++] = (struct product){
        .matrix = weight_as_matrix(compiler->device, weights[matrix->index], &matrix->shape),
        .bias = bias->kind == TENON_OPERAND_WEIGHT ? (const void *)weight_data(weights[bias->index]) : NULL,
    };
}

static struct task *begin_products(struct compiler *compiler, const struct node_facts *first)
{
    struct products *products = tenon_arena_allocate(&compiler->program->arena, 1, sizeof *products);
    struct task *task = products ? add_task(compiler, first->operation, first->node, PRODUCT_INPUT_COUNT) : NULL;
    if (!task)
        return NULL;

    task->products = products;
    task->inputs[PRODUCT_X] = place_of(compiler, first->node->inputs[0]);
    task->inputs[PRODUCT_IDS] = place_of(compiler, product_ids(first->node));
    products->matmul.choices = (uint32_t)place_elements(&task->inputs[PRODUCT_IDS]);
    products->matmul.x_per_choice = products->matmul.choices > 0 && task->inputs[PRODUCT_X].vectors > 1;
    add_product(compiler, task, first->node);
    return task;
}

static struct task *lower_product(struct compiler *compiler, const struct node_facts *facts)
{
    struct value_facts *x = &compiler->values[facts->node->inputs[0]->index];
    struct task *task = x->open_product;
    if (task && task->output_count < MATMUL_MOST_PRODUCTS && products_share_input(task->node, facts->node))
        add_product(compiler, task, facts->node);
    else
        task = x->open_product = begin_products(compiler, facts);
    if (task)
        add_output(compiler, task, facts->node->output);
    return task;
}

static struct task *lower_gated_products(struct compiler *compiler, const struct node_facts *gating)
{
    struct task *task = begin_products(compiler, gating->products[0]);
    if (!task)
        return NULL;
    double attributes[TENON_MOST_STANDARD_ATTRIBUTES];
    tenon_standard_attributes(gating->operation->standard, gating->node, attributes);
    add_product(compiler, task, gating->products[1]->node);
    products_gate(task->products, kernels_for(compiler->device->isa),
                  operation_activation(gating->operation, attributes));
    add_output(compiler, task, gating->node->output);
    return task;
}

static struct task *lower_added_product(struct compiler *compiler, const struct node_facts *sum)
{
    struct task *task = begin_products(compiler, sum->products[0]);
    if (!task)
        return NULL;
    const tenon_operand *const *terms = sum->node->inputs;
    const tenon_operand *residual = terms[0]->index == task->node->output->index ? terms[1] : terms[0];
    task->inputs[PRODUCT_RESIDUAL] = place_of(compiler, residual);
    if (residual->index != task->inputs[PRODUCT_X].index)
        task->overwritable = &task->inputs[PRODUCT_RESIDUAL];
    add_output(compiler, task, sum->node->output);
    return task;
}

static bool has_same_turns(const struct task *turns, const struct node_facts *rope)
{
    for (uint32_t i = ROPE_POSITIONS; i <= ROPE_AXES; i++) {
        const tenon_operand *input = rope->node->inputs[i];
        if (input->kind != turns->inputs[i].kind ||
            (input->kind != TENON_OPERAND_NONE && input->index != turns->inputs[i].index))
            return false;
    }
    double attributes[TENON_MOST_STANDARD_ATTRIBUTES];
    tenon_standard_attributes(rope->operation->standard, rope->node, attributes);
    return attributes[ROPE_MAGNITUDE] == turns->attributes[ROPE_MAGNITUDE];
}

static const struct task *turns_for(struct lowering *lowering, const struct node_facts *rope)
{
    for (uint32_t i = 0; i < REMEMBERED_TURNS && lowering->turns[i]; i++) {
        if (has_same_turns(lowering->turns[i], rope))
            return lowering->turns[i];
    }

    struct compiler *compiler = lowering->compiler;
    struct task *task = add_task(compiler, &turns_operation, rope->node, rope->node->input_count);
    if (!task)
        return NULL;
    for (uint32_t i = ROPE_POSITIONS; i <= ROPE_AXES; i++)
        task->inputs[i] = place_of(compiler, rope->node->inputs[i]);

    tenon_operand table = *rope->node->output;
    table.index = compiler->value_count++;
    table.shape = *TENON_SHAPE(2, task->inputs[ROPE_FREQUENCIES].width);
    add_output(compiler, task, &table);
    lowering->turns[lowering->turns_made++ % REMEMBERED_TURNS] = task;
    return task;
}

static struct task *lower_rope(struct lowering *lowering, const struct node_facts *facts)
{
    const struct task *turns = turns_for(lowering, facts);
    struct task *task = turns ? lower_plain(lowering->compiler, facts) : NULL;
    if (!task)
        return NULL;
    task->inputs[ROPE_TURNS] = turns->outputs[0];
    task->input_count = ROPE_TURNS + 1;
    return task;
}

/* NULL if memory is short. */
static struct task *lower_node(struct lowering *lowering, const struct node_facts *facts)
{
    if (facts->products[1])
        return lower_gated_products(lowering->compiler, facts);
    if (facts->products[0])
        return lower_added_product(lowering->compiler, facts);
    if (facts->operation->role == ROLE_PRODUCT)
        return lower_product(lowering->compiler, facts);
    if (facts->operation->role == ROLE_ROPE)
        return lower_rope(lowering, facts);
    if (facts->operation->role == ROLE_CONV)
        return lower_convolution(lowering->compiler, facts);
    if (facts->operation->role == ROLE_DELTA)
        return lower_delta_rule(lowering->compiler, facts);
    return lower_plain(lowering->compiler, facts);
}

tenon_status make_tasks(struct compiler *compiler)
{
    tenon_program *program = compiler->program;
    const uint32_t node_count = compiler->segment->node_count;
    uint64_t most_tasks = node_count;
    for (uint32_t i = 0; i < node_count; i++)
        most_tasks += compiler->nodes[i].operation->role == ROLE_ROPE;
    program->tasks = tenon_arena_allocate(&program->arena, most_tasks, sizeof *program->tasks);

    struct lowering lowering = {.compiler = compiler};
    bool has_memory = program->tasks != NULL;
    for (uint32_t i = 0; has_memory && i < node_count; i++)
        has_memory = compiler->nodes[i].absorbed || lower_node(&lowering, &compiler->nodes[i]);
    return has_memory ? TENON_OK : tenon_fail_memory(compiler->fault, "compiling the graph");
}
