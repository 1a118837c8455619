#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/fault.h"
#include "sdk/types/types.h"
#include "trial.h"

/* The standard types that weights come in; NULL past the last. */
static const tenon_type *weight_type(uint32_t index)
{
    const tenon_type *type = NULL;
    for (uint32_t i = 0; (type = tenon_type_at(i)); i++) {
        const bool is_float = type->id == TENON_TYPE_F32 || type->id == TENON_TYPE_F16 || type->id == TENON_TYPE_BF16;
        if ((is_float || type->block_weights > 1) && index-- == 0)
            break;
    }
    return type;
}

/* Over two chunks of 256, and no multiple of anything that the type does not force. */
static uint32_t awkward_inputs(const tenon_type *type)
{
    return (601 + type->block_weights - 1) / type->block_weights * type->block_weights;
}

static void try_every_type(struct trial_plan plan)
{
    static const uint32_t row_counts[] = {1, 2, 3, 4, 6, 8, 23};
    for (uint32_t i = 0; (plan.types[0] = weight_type(i)); i++) {
        plan.inputs = awkward_inputs(plan.types[0]);
        plan.outputs = 19;
        for (size_t j = 0; j < TENON_COUNT(row_counts); j++) {
            plan.rows = row_counts[j];
            try_matmul(&plan);
        }
    }
}

Test(matmul, is_exact_where_activations_need_no_rounding)
{
    try_every_type((struct trial_plan){.activations = ACTIVATIONS_EXACT});
}

Test(matmul, rounds_activations_no_coarser_than_a_byte)
{
    try_every_type((struct trial_plan){.activations = ACTIVATIONS_RANDOM});
}

Test(matmul, does_not_saturate_on_extreme_inputs)
{
    try_every_type((struct trial_plan){.weights = WEIGHTS_EXTREME, .activations = ACTIVATIONS_EXTREME});
}

Test(matmul, works_in_portable_c)
{
    try_every_type((struct trial_plan){.portable = true, .activations = ACTIVATIONS_EXACT});
}

Test(matmul, takes_any_type_as_stored)
{
    try_every_type((struct trial_plan){.as_stored = true, .activations = ACTIVATIONS_EXACT});
}

static const uint32_t one_of_each_family[] = {TENON_TYPE_BF16, TENON_TYPE_Q4_0, TENON_TYPE_Q4_K, TENON_TYPE_Q8_0,
                                              TENON_TYPE_IQ2_XS};

/* The inputs are one block unless the plan says otherwise. */
static void try_every_family(struct trial_plan plan)
{
    const uint32_t inputs = plan.inputs;
    plan.activations = ACTIVATIONS_EXACT;
    for (size_t i = 0; i < TENON_COUNT(one_of_each_family); i++) {
        plan.types[0] = tenon_type_by_id(one_of_each_family[i]);
        plan.types[1] =
            plan.gated ? tenon_type_by_id(one_of_each_family[(i + 1) % TENON_COUNT(one_of_each_family)]) : NULL;
        plan.inputs = inputs ? inputs : plan.types[0]->block_weights;
        try_matmul(&plan);
    }
}

Test(matmul, takes_any_number_of_outputs)
{
    static const uint32_t counts[] = {1, 5, 15, 16, 17, 256, 531};
    for (size_t i = 0; i < TENON_COUNT(counts); i++) {
        try_every_family((struct trial_plan){.outputs = counts[i], .rows = 1});
        try_every_family((struct trial_plan){.outputs = counts[i], .rows = 9});
    }
}

Test(matmul, takes_no_rows)
{
    try_every_family((struct trial_plan){.outputs = 17});
    try_every_family((struct trial_plan){.outputs = 17, .experts = 3, .choices = 2});
}

Test(matmul, takes_more_rows_than_one_pass_serves)
{
    try_every_family((struct trial_plan){.outputs = 17, .inputs = 512, .rows = 259});
}

Test(matmul, adds_a_bias_and_a_residual)
{
    struct trial_plan plan = {.outputs = 35, .rows = 5, .bias = true, .residual = true};
    try_every_family(plan);
    plan.in_place = true;
    try_every_family(plan);
}

Test(matmul, gates_one_type_by_another)
{
    try_every_family((struct trial_plan){.outputs = 35, .inputs = 256, .rows = 1, .gated = true, .bias = true});
    try_every_family((struct trial_plan){.outputs = 35, .inputs = 256, .rows = 9, .gated = true, .residual = true});
}

Test(matmul, routes_rows_to_experts)
{
    static const uint32_t row_counts[] = {1, 7, 110};
    for (size_t i = 0; i < TENON_COUNT(row_counts); i++) {
        struct trial_plan plan = {.outputs = 19, .inputs = 256, .rows = row_counts[i], .experts = 5, .choices = 3};
        plan.bias = plan.gated = true;
        try_every_family(plan);
        plan.gated = false;
        plan.x_per_choice = plan.residual = true;
        try_every_family(plan);
    }
}

static struct trial_plan mixed_plan(uint32_t rows)
{
    struct trial_plan plan = {.outputs = 70, .inputs = 512, .rows = rows, .bias = true};
    for (size_t i = 0; i < MATMUL_MOST_PRODUCTS; i++)
        plan.types[i] = tenon_type_by_id(one_of_each_family[(i + 1) % MATMUL_MOST_PRODUCTS]);
    return plan;
}

Test(matmul, shares_an_input_among_products_of_different_types)
{
    for (uint32_t rows = 1; rows <= 5; rows += 2) {
        struct trial_plan plan = mixed_plan(rows);
        plan.activations = ACTIVATIONS_EXACT;
        try_matmul(&plan);
    }
}

Test(matmul, gives_the_same_bits_on_any_number_of_threads)
{
    for (uint32_t i = 0; weight_type(i); i++) {
        const struct trial_plan plan = {.types = {weight_type(i)}, .outputs = 70, .inputs = 256, .rows = 9};
        struct trial alone;
        struct trial together;
        trial_make(&alone, &plan);
        trial_make(&together, &plan);
        trial_run(&alone, 1);
        trial_run(&together, 2 + i % 4);
        const void *expected = alone.matmul.products[0].result;
        const void *actual = together.matmul.products[0].result;
        cr_expect(memcmp(expected, actual, trial_result_count(&alone) * sizeof(float)) == 0, "%s", plan.types[0]->name);
        trial_free(&alone);
        trial_free(&together);
    }
}

/* Each row of a batch, against the same row alone. */
static void check_rows_alone(struct trial_plan plan)
{
    struct trial together;
    trial_make(&together, &plan);
    trial_run(&together, 1);
    const size_t rows = plan.rows;
    for (size_t row = 0; row < rows; row++) {
        float result[19];
        struct trial alone = together;
        alone.plan.rows = 1;
        alone.block_count = 0;
        alone.matmul.x += row * plan.inputs;
        alone.matmul.products[0].result = result;
        trial_run(&alone, 1);
        const void *expected = together.matmul.products[0].result + row * plan.outputs;
        const void *actual = result;
        cr_expect(memcmp(expected, actual, plan.outputs * sizeof(float)) == 0, "%s, row %zu", plan.types[0]->name, row);
        trial_free(&alone);
    }
    trial_free(&together);
}

Test(matmul, gives_a_row_the_same_bits_in_any_batch)
{
    const tenon_type *type = NULL;
    for (uint32_t i = 0; (type = weight_type(i)); i++) {
        const struct trial_plan plan = {.types = {type}, .outputs = 19, .inputs = awkward_inputs(type), .rows = 23};
        const struct matrix matrix = {type, 1, plan.outputs, plan.inputs, .isa = trial_isa()};
        if (matrix_choose_layout(&matrix) != MATRIX_AS_STORED)
            check_rows_alone(plan);
    }
    struct trial_plan floats = {.types = {tenon_type_by_id(TENON_TYPE_F32)}, .outputs = 8, .inputs = 601, .rows = 23};
    check_rows_alone(floats);
    floats.outputs = 19;
    floats.portable = true;
    check_rows_alone(floats);
}

static void check_spoilt_row(const tenon_type *type, uint32_t rows, float poison)
{
    const struct trial_plan plan = {.types = {type}, .outputs = 16, .inputs = 256, .rows = rows};
    struct trial trial;
    trial_make(&trial, &plan);
    trial.x[77] = poison;
    trial_run(&trial, 1);
    for (size_t i = 0; i < trial_result_count(&trial); i++) {
        const bool is_spoilt = !isfinite(trial.matmul.products[0].result[i]);
        if (is_spoilt != (i < plan.outputs))
            cr_assert_fail("%s with %g among %u rows: result %zu", type->name, poison, rows, i);
    }
    trial_free(&trial);
}

Test(matmul, passes_on_what_is_not_finite_and_only_to_its_own_row)
{
    for (uint32_t i = 0; weight_type(i); i++) {
        for (uint32_t rows = 1; rows <= 9; rows += 8) {
            check_spoilt_row(weight_type(i), rows, NAN);
            check_spoilt_row(weight_type(i), rows, -INFINITY);
        }
    }
}

Test(matmul, takes_activations_of_zero_and_next_to_it)
{
    for (uint32_t i = 0; weight_type(i); i++) {
        const struct trial_plan plan = {.types = {weight_type(i)}, .outputs = 16, .inputs = 256, .rows = 2};
        struct trial trial;
        trial_make(&trial, &plan);
        for (size_t column = 0; column < plan.inputs; column++) {
            trial.x[column] = 0;
            trial.x[plan.inputs + column] *= 1e-39F;
        }
        trial_run(&trial, 1);
        const float *result = trial.matmul.products[0].result;
        for (size_t output = 0; output < plan.outputs; output++)
            cr_assert(result[output] == 0 && fabsf(result[plan.outputs + output]) < 1e-34F, "%s", plan.types[0]->name);
        trial_free(&trial);
    }
}

static void decode_48(const void *blocks, uint64_t block_count, float *weights)
{
    for (size_t i = 0; i < block_count * 48; i++)
        weights[i] = (float)((const int8_t *)blocks)[i] / 64;
}

static void decode_720(const void *blocks, uint64_t block_count, float *weights)
{
    decode_48(blocks, block_count * 15, weights);
}

Test(matmul, takes_types_from_plugins_with_blocks_of_any_size)
{
    static const tenon_type types[] = {{sizeof(tenon_type), 70001, "small", 48, 48, decode_48},
                                       {sizeof(tenon_type), 70002, "large", 720, 720, decode_720}};
    for (uint32_t rows = 1; rows <= 9; rows += 8) {
        try_matmul(&(struct trial_plan){.types = {&types[0], &types[1]},
                                        .outputs = 19,
                                        .inputs = 1440,
                                        .rows = rows,
                                        .activations = ACTIVATIONS_EXACT});
    }
}

Test(matmul, packs_within_five_percent_of_the_file)
{
    const tenon_type *type = NULL;
    for (uint32_t i = 0; (type = weight_type(i)); i++) {
        struct matrix matrix = {type, 3, 1001, 1024, .isa = isa_detect()};
        matrix.layout = matrix_choose_layout(&matrix);
        const uint64_t stored = tenon_type_bytes(matrix.type, UINT64_C(3) * 1001 * 1024);
        cr_expect(matrix_bytes(&matrix) <= stored + stored / 20, "%s", matrix.type->name);
    }
}
