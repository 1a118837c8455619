#include "trial.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/checked.h"
#include "support/random.h"

/* Filled with NaNs, so that nothing can rely on what it has not written. */
static void *allocate(struct trial *trial, size_t bytes)
{
    void *memory = NULL;
    cr_assert(trial->block_count < sizeof trial->blocks / sizeof *trial->blocks);
    cr_assert(posix_memalign(&memory, 64, bytes) == 0);
    trial->blocks[trial->block_count++] = memory;
    return memset(memory, 0xFF, bytes);
}

static float *random_floats(struct trial *trial, uint64_t *seed, size_t count)
{
    float *floats = allocate(trial, count * sizeof *floats);
    for (size_t i = 0; i < count; i++)
        floats[i] = random_signed(seed);
    return floats;
}

static struct team *make_team(uint32_t threads)
{
    struct team *team = NULL;
    tenon_fault fault = {0};
    cr_assert(team_create(threads, &team, &fault) == TENON_OK);
    return team;
}

enum isa trial_isa(void)
{
    enum isa isa = ISA_PORTABLE;
    tenon_fault fault = {0};
    cr_assert(isa_choose(&isa, &fault) == TENON_OK);
    return isa;
}

static size_t result_vectors(const struct trial_plan *plan)
{
    return plan->rows * tenon_max(plan->choices, 1);
}

size_t trial_result_count(const struct trial *trial)
{
    return result_vectors(&trial->plan) * trial->plan.outputs;
}

static void make_matrix(struct trial *trial, uint64_t *seed, uint32_t index)
{
    const struct trial_plan *plan = &trial->plan;
    const tenon_type *type = plan->types[index];
    struct matrix *matrix = &trial->matmul.products[index].matrix;
    *matrix = (struct matrix){.type = type,
                              .experts = plan->experts ? plan->experts : 1,
                              .outputs = plan->outputs + (plan->gated ? 0 : 5 * index),
                              .inputs = plan->inputs,
                              .isa = plan->portable ? ISA_PORTABLE : trial_isa()};
    matrix->layout = plan->as_stored ? MATRIX_AS_STORED : matrix_choose_layout(matrix);

    const size_t rows = (size_t)matrix->experts * matrix->outputs;
    const size_t row_bytes = (size_t)plan->inputs / type->block_weights * type->block_bytes;
    unsigned char *unaligned = (unsigned char *)allocate(trial, rows * row_bytes + 1) + 1;
    trial->weights[index] = allocate(trial, rows * plan->inputs * sizeof(float));
    make_weights(seed, plan->weights, type, rows * plan->inputs, unaligned, trial->weights[index]);

    void *packed = allocate(trial, matrix_bytes(matrix));
    struct team *team = make_team(matrix->outputs > 256 ? 2 : 1);
    for (size_t first = 0, count = 0; first < rows; first += count) {
        count = tenon_min(256, matrix->outputs - first % matrix->outputs);
        matrix_pack(team, matrix, first, count, unaligned + first * row_bytes, packed);
    }
    team_free(team);
    matrix->data = packed;
}

static void make_product(struct trial *trial, uint64_t *seed, uint32_t index)
{
    const struct trial_plan *plan = &trial->plan;
    struct product *product = &trial->matmul.products[index];
    make_matrix(trial, seed, index);
    if (plan->bias)
        product->bias = random_floats(trial, seed, (size_t)product->matrix.experts * product->matrix.outputs);
    if (plan->gated && index == 1)
        return;
    const size_t count = result_vectors(plan) * product->matrix.outputs;
    product->result = allocate(trial, count * sizeof(float));
    if (plan->residual) {
        trial->residuals[index] = random_floats(trial, seed, count);
        product->residual = plan->in_place ? product->result : trial->residuals[index];
    }
}

/* Linear, so that errors are easy to bound, and lopsided, so that the gate and the up cannot be swapped. */
static void subtract_twice(const void *parameters, float *gate, const float *up, uint32_t count)
{
    (void)parameters;
    for (uint32_t i = 0; i < count; i++)
        gate[i] -= 2 * up[i];
}

void trial_make(struct trial *trial, const struct trial_plan *plan)
{
    uint64_t seed = plan->types[0]->id * 1000003U + plan->rows * 1009U + plan->inputs;
    *trial = (struct trial){.plan = *plan};
    struct matmul *matmul = &trial->matmul;
    while (matmul->product_count < MATMUL_MOST_PRODUCTS && plan->types[matmul->product_count])
        make_product(trial, &seed, matmul->product_count++);
    matmul->gating.combine = plan->gated ? subtract_twice : NULL;

    const size_t vectors = plan->x_per_choice ? result_vectors(plan) : plan->rows;
    matmul->x = trial->x = allocate(trial, vectors * plan->inputs * sizeof(float));
    for (size_t vector = 0; vector < vectors; vector++)
        make_activations(&seed, plan->activations, plan->inputs, trial->x + vector * plan->inputs);

    if (plan->choices) {
        /* The first expert is the most popular by far, and the last is rarely chosen. */
        int32_t *ids = allocate(trial, result_vectors(plan) * sizeof *ids);
        for (size_t i = 0; i < result_vectors(plan); i++)
            ids[i] = (int32_t)random_below(&seed, 1 + random_below(&seed, plan->experts));
        matmul->ids = ids;
        matmul->choices = plan->choices;
        matmul->x_per_choice = plan->x_per_choice;
    }
}

static void work(const struct worker *worker, void *argument)
{
    const struct trial *trial = argument;
    team_barrier(worker);
    matmul_run(worker, &trial->matmul, trial->plan.rows);
}

void trial_run(struct trial *trial, uint32_t threads)
{
    struct matmul *matmul = &trial->matmul;
    for (uint32_t i = 0; i < matmul->product_count; i++) {
        const struct product *product = &matmul->products[i];
        const size_t bytes = result_vectors(&trial->plan) * product->matrix.outputs * sizeof(float);
        if (product->result && trial->plan.in_place)
            memcpy(product->result, trial->residuals[i], bytes);
        else if (product->result)
            memset(product->result, 0xFF, bytes);
    }
    matmul->scratch = allocate(trial, matmul_scratch_bytes(matmul, trial->plan.rows, threads));
    struct team *team = make_team(threads);
    team_run(team, work, trial);
    team_free(team);
}

struct expectation {
    double value;
    double tolerance;
};

static double largest_magnitude(const float *values, size_t count)
{
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabsf(values[i]) > largest ? fabsf(values[i]) : largest;
    return largest;
}

/* Allows for sums in F32 and, where quantised weights meet inexact activations, for half a step of 8-bit rounding
 * under one scale for each of the type's blocks. */
static struct expectation expect(const struct trial *trial, uint32_t index, size_t result, size_t output)
{
    const struct trial_plan *plan = &trial->plan;
    const struct product *product = &trial->matmul.products[index];
    const size_t row = (plan->choices ? (size_t)trial->matmul.ids[result] : 0) * product->matrix.outputs + output;
    const float *weights = trial->weights[index] + row * plan->inputs;
    const float *x = trial->x + (plan->choices && !plan->x_per_choice ? result / plan->choices : result) * plan->inputs;
    const size_t block = product->matrix.type->block_weights;
    const bool is_rounded = block > 1 && plan->activations == ACTIVATIONS_RANDOM;

    struct expectation sum = {product->bias ? product->bias[row] : 0, 0};
    sum.tolerance = 1e-6 * fabs(sum.value);
    for (size_t first = 0; first < plan->inputs; first += block) {
        const double half_step = is_rounded ? largest_magnitude(x + first, block) / 254 : 0;
        for (size_t i = first; i < first + block; i++) {
            const double term = (double)weights[i] * x[i];
            sum.value += term;
            sum.tolerance += 2e-6 * fabs(term) + half_step * fabsf(weights[i]);
        }
    }
    return sum;
}

static void check_product(const struct trial *trial, uint32_t index)
{
    const struct product *product = &trial->matmul.products[index];
    const size_t outputs = product->matrix.outputs;
    for (size_t at = 0; at < result_vectors(&trial->plan) * outputs; at++) {
        struct expectation sum = expect(trial, index, at / outputs, at % outputs);
        if (trial->plan.gated) {
            const struct expectation up = expect(trial, 1, at / outputs, at % outputs);
            sum = (struct expectation){sum.value - 2 * up.value, sum.tolerance + 2 * up.tolerance};
        }
        if (trial->plan.residual)
            sum = (struct expectation){sum.value + trial->residuals[index][at], sum.tolerance + 1e-7};
        if (!(fabs(product->result[at] - sum.value) <= sum.tolerance))
            cr_assert_fail("%s [%zu, %u] by %u rows: output %zu of vector %zu is %.9g, not %.9g within %g",
                           product->matrix.type->name, outputs, trial->plan.inputs, trial->plan.rows, at % outputs,
                           at / outputs, product->result[at], sum.value, sum.tolerance);
    }
}

void trial_check(const struct trial *trial)
{
    for (uint32_t i = 0; i < (trial->plan.gated ? 1 : trial->matmul.product_count); i++)
        check_product(trial, i);
}

void trial_free(struct trial *trial)
{
    for (uint32_t i = 0; i < trial->block_count; i++)
        free(trial->blocks[i]);
}

void try_matmul(const struct trial_plan *plan)
{
    struct trial trial;
    trial_make(&trial, plan);
    trial_run(&trial, 2);
    trial_check(&trial);
    trial_free(&trial);
}
