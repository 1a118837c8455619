#include "operations/products.h"

#include "operations/operations.h"
#include "sdk/checked.h"
#include "sdk/shape.h"

#define EXPERT_INPUT_COUNT 4

const tenon_operand *product_matrix(const tenon_node *node)
{
    return node->inputs[1];
}

const tenon_operand *product_ids(const tenon_node *node)
{
    return node->input_count == EXPERT_INPUT_COUNT ? node->inputs[2] : NULL;
}

const tenon_operand *product_bias(const tenon_node *node)
{
    return node->inputs[node->input_count - 1];
}

bool products_share_input(const tenon_node *a, const tenon_node *b)
{
    const tenon_shape *a_shape = &product_matrix(a)->shape;
    const tenon_shape *b_shape = &product_matrix(b)->shape;
    if (a->inputs[0]->index != b->inputs[0]->index || tenon_shape_width(a_shape) != tenon_shape_width(b_shape))
        return false;
    if (!product_ids(a) || !product_ids(b))
        return !product_ids(a) && !product_ids(b);
    return product_ids(a)->index == product_ids(b)->index && a_shape->dims[0] == b_shape->dims[0];
}

static void combine(const void *parameters, float *gate, const float *up, uint32_t count)
{
    const struct products *products = parameters;
    products->kernels->activate(&products->activation, gate, gate, up, count);
}

void products_gate(struct products *products, const struct kernels *kernels, struct activation activation)
{
    products->kernels = kernels;
    products->activation = activation;
    products->matmul.gating = (struct gating){.combine = combine, .parameters = products};
}

void products_bind(const struct task *task)
{
    struct matmul *matmul = &task->products->matmul;
    matmul->x = (const void *)task->inputs[PRODUCT_X].data;
    matmul->ids = (const void *)task->inputs[PRODUCT_IDS].data;
    matmul->products[0].residual = (const void *)task->inputs[PRODUCT_RESIDUAL].data;
    matmul->scratch = task->workspace;
    for (uint32_t i = 0; i < task->output_count; i++)
        matmul->products[i].result = (void *)task->outputs[i].data;
}

static uint64_t product_bytes(const struct task *task, const tenon_segment *segment, uint32_t worker_count)
{
    const struct matmul *matmul = &task->products->matmul;
    const uint32_t rows = segment->max_rows[task->row_set];
    const uint64_t results = tenon_product(rows, matmul->choices ? matmul->choices : task->inputs[PRODUCT_X].vectors);
    if (results > INT32_MAX)
        return UINT64_MAX;
    return matmul_scratch_bytes(matmul, matmul->choices ? rows : (uint32_t)results, worker_count);
}

/* Each vector of a row is a row to the matmul. */
static void run_matmul(const struct run *run, const struct task *task, const struct worker *worker)
{
    matmul_run(worker, &task->products->matmul,
               task_rows(run, task)->count * (uint32_t)task->inputs[PRODUCT_X].vectors);
}

/* Every worker checks every id, so that they agree on whether to go on without having to meet. */
static void run_expert_matmul(const struct run *run, const struct task *task, const struct worker *worker)
{
    const struct matmul *matmul = &task->products->matmul;
    const uint32_t rows = task_rows(run, task)->count;
    for (size_t i = 0; i < (size_t)rows * matmul->choices; i++) {
        if (!run_check_id(run, task, matmul->ids[i], matmul->products[0].matrix.experts))
            return;
    }
    matmul_run(worker, matmul, rows);
}

const struct operation product_operations[] = {
    {
        .standard = TENON_MATMUL,
        .role = ROLE_PRODUCT,
        .run_team = run_matmul,
        .workspace_bytes = product_bytes,
    },
    {
        .standard = TENON_EXPERT_MATMUL,
        .role = ROLE_PRODUCT,
        .run_team = run_expert_matmul,
        .workspace_bytes = product_bytes,
    },
    {0},
};
