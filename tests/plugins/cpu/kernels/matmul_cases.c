/* The cases of matrix products. The portable trial reports plain sums in double precision, not its own results, so
 * those are what the other instruction sets are held to. Every run includes the rounding of the activations. */
#include <math.h>
#include <string.h>

#include "harness.h"
#include "matmul/matmul.h"
#include "matmul_inputs.h"
#include "sdk/types/types.h"

#define SUMMING 2e-6

/* Added to a type's id. */
#define MANY_VECTORS 0x1000U

/* Finding fit blocks is slow, so a few are repeated. A prime keeps them from lining up with rows or chunks. */
#define DISTINCT_BLOCKS 23U

struct operands {
    struct matmul matmul;
    uint32_t rows;
    float *weights;
};

static void make_matrix(struct trial *trial, struct team *team, struct operands *operands)
{
    const tenon_type *type = tenon_type_by_id(trial->variant % MANY_VECTORS);
    struct matrix *matrix = &operands->matmul.products[0].matrix;
    *matrix = (struct matrix){.type = type, .experts = 1, .isa = trial->isa};
    matrix->outputs = 15 + trial_size(trial, 5, 241);
    matrix->inputs = type->block_weights * trial_size(trial, 512 / type->block_weights, 1024 / type->block_weights);
    matrix->layout = matrix_choose_layout(matrix);

    const size_t count = (size_t)matrix->outputs * matrix->inputs;
    const size_t bytes = tenon_type_bytes(type, count);
    const size_t distinct_bytes = DISTINCT_BLOCKS * type->block_bytes;
    unsigned char *blocks = trial_allocate(trial, bytes + distinct_bytes);
    operands->weights = trial_allocate(trial, (count + DISTINCT_BLOCKS * type->block_weights) * sizeof(float));
    make_weights(&trial->seed, trial->extreme ? WEIGHTS_EXTREME : WEIGHTS_ORDINARY, type,
                 DISTINCT_BLOCKS * type->block_weights, blocks, operands->weights);
    for (size_t at = distinct_bytes; at < bytes; at += distinct_bytes)
        memcpy(blocks + at, blocks, distinct_bytes);
    type->decode(blocks, count / type->block_weights, operands->weights);

    void *packed = trial_allocate(trial, matrix_bytes(matrix));
    matrix_pack(team, matrix, 0, matrix->outputs, blocks, packed);
    matrix->data = packed;
}

static void report(struct trial *trial, const struct operands *operands)
{
    const struct product *product = &operands->matmul.products[0];
    const size_t inputs = product->matrix.inputs;
    const size_t outputs = product->matrix.outputs;
    for (size_t at = 0; at < operands->rows * outputs; at++) {
        const float *weights = operands->weights + at % outputs * inputs;
        const float *x = operands->matmul.x + at / outputs * inputs;
        double sum = 0;
        double magnitude = 0;
        for (size_t i = 0; trial->isa == ISA_PORTABLE && i < inputs; i++) {
            sum += (double)weights[i] * x[i];
            magnitude += fabs((double)weights[i] * x[i]);
        }
        const float result = trial->isa == ISA_PORTABLE ? (float)sum : product->result[at];
        trial_result(trial, &result, 1, SUMMING, magnitude);
    }
}

static void work(const struct worker *worker, void *argument)
{
    const struct operands *operands = argument;
    matmul_run(worker, &operands->matmul, operands->rows);
}

static void multiply(struct trial *trial)
{
    struct team *team = NULL;
    tenon_fault fault = {0};
    if (team_create(1, &team, &fault) != TENON_OK)
        return; /* a case without results fails */

    struct operands operands = {.matmul.product_count = 1};
    struct product *product = &operands.matmul.products[0];
    make_matrix(trial, team, &operands);
    operands.rows = trial->variant >= MANY_VECTORS ? 1 + trial_size(trial, 22, 127) : 1;
    const size_t inputs = product->matrix.inputs;
    float *x = trial_allocate(trial, operands.rows * inputs * sizeof *x);
    for (size_t row = 0; row < operands.rows; row++)
        make_activations(&trial->seed, trial->extreme ? ACTIVATIONS_EXTREME : ACTIVATIONS_EXACT, inputs,
                         x + row * inputs);
    operands.matmul.x = x;
    operands.matmul.scratch = trial_allocate(trial, matmul_scratch_bytes(&operands.matmul, operands.rows, 1));
    product->result = trial_allocate(trial, sizeof(float) * operands.rows * product->matrix.outputs);

    /* The portable results would go unread. */
    const bool is_wanted = trial->timed || trial->isa != ISA_PORTABLE;
    while (is_wanted && trial_repeat(trial, operands.rows * inputs * product->matrix.outputs))
        team_run(team, work, &operands);
    report(trial, &operands);
    team_free(team);
}

#define CASES(name, id)                                                                                                \
    {"matmul " name ", one vector", multiply, id},                                                                     \
    {                                                                                                                  \
        "matmul " name ", many", multiply, (id) + MANY_VECTORS                                                         \
    }

const struct kernel_case matmul_cases[] = {
    CASES("F32", TENON_TYPE_F32),
    CASES("F16", TENON_TYPE_F16),
    CASES("BF16", TENON_TYPE_BF16),
    CASES("Q4_0", TENON_TYPE_Q4_0),
    CASES("Q4_1", TENON_TYPE_Q4_1),
    CASES("Q5_0", TENON_TYPE_Q5_0),
    CASES("Q5_1", TENON_TYPE_Q5_1),
    CASES("MXFP4", TENON_TYPE_MXFP4),
    CASES("MXFP4_PAIRED", TENON_TYPE_MXFP4_PAIRED),
    CASES("Q2_K", TENON_TYPE_Q2_K),
    CASES("Q3_K", TENON_TYPE_Q3_K),
    CASES("Q4_K", TENON_TYPE_Q4_K),
    CASES("Q5_K", TENON_TYPE_Q5_K),
    CASES("Q6_K", TENON_TYPE_Q6_K),
    CASES("Q8_0", TENON_TYPE_Q8_0),
    CASES("IQ4_NL", TENON_TYPE_IQ4_NL),
    CASES("IQ4_XS", TENON_TYPE_IQ4_XS),
    CASES("IQ1_S", TENON_TYPE_IQ1_S),
    CASES("IQ1_M", TENON_TYPE_IQ1_M),
    CASES("IQ2_XXS", TENON_TYPE_IQ2_XXS),
    CASES("IQ2_XS", TENON_TYPE_IQ2_XS),
    CASES("IQ2_S", TENON_TYPE_IQ2_S),
    CASES("IQ3_XXS", TENON_TYPE_IQ3_XXS),
    CASES("IQ3_S", TENON_TYPE_IQ3_S),
    {0},
};
