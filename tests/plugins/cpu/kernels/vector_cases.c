/* The cases of struct kernels. */
#include <float.h>
#include <math.h>

#include "harness.h"
#include "kernels/kernels.h"
#include "sdk/fault.h"
#include "sdk/types/half.h"
#include "support/random.h"

#define EXACT 0
#define ROUNDING 1e-6
#define SUMMING 1e-5

enum { ADD, MULTIPLY };
enum { OFFSET, SCALE, ADD_SCALED };
enum { HALVES, ADJACENT };
enum { F32_ROWS = 0, F16_ROWS = 8 }; /* plus the number of rows to time */
enum { Q8_ROWS = 0, Q4_ROWS = 8, OF_VALUES = 16, WIDENED = 32 };

/* For kernels whose sums may cancel, or overflow in one order and not in another. */
static float *tame_floats(struct trial *trial, size_t count)
{
    float *floats = trial_floats(trial, count);
    for (size_t i = 0; i < count; i++)
        floats[i] = isfinite(floats[i]) ? fmaxf(-1, fminf(floats[i], 1)) : floats[i];
    return floats;
}

static void with_array(struct trial *trial)
{
    const struct kernels *kernels = kernels_for(trial->isa);
    void (*const choices[])(float *, const float *, const float *, size_t) = {kernels->add, kernels->multiply};
    const size_t count = trial_size(trial, 70, 1024);
    const float *a = trial_floats(trial, count);
    const float *b = trial_floats(trial, count);
    float *result = tame_floats(trial, count);
    while (trial_repeat(trial, count))
        choices[trial->variant](result, a, b, count);
    trial_result(trial, result, count, EXACT, 0);
}

static void with_number(struct trial *trial)
{
    const struct kernels *kernels = kernels_for(trial->isa);
    void (*const choices[])(float *, const float *, float, size_t) = {kernels->offset, kernels->scale,
                                                                      kernels->add_scaled};
    const size_t count = trial_size(trial, 70, 1024);
    const float *x = trial_floats(trial, count);
    const float number = *trial_floats(trial, 1);
    float *result = tame_floats(trial, count);
    while (trial_repeat(trial, count))
        choices[trial->variant](result, x, number, count);
    trial_result(trial, result, count, trial->variant == ADD_SCALED ? ROUNDING : EXACT, 1);
}

static void clamp(struct trial *trial)
{
    const size_t count = trial_size(trial, 70, 1024);
    const float *x = trial_floats(trial, count);
    float *result = trial_floats(trial, count);
    while (trial_repeat(trial, count))
        kernels_for(trial->isa)->clamp(result, x, -0.5F, 0.25F, count);
    trial_result(trial, result, count, EXACT, 0);
}

static void sum_all(struct trial *trial)
{
    const size_t count = trial_size(trial, 200, 1024);
    const float *x = tame_floats(trial, count);
    float sum = 0;
    while (trial_repeat(trial, count))
        sum = kernels_for(trial->isa)->sum(x, count);
    trial_result(trial, &sum, 1, ROUNDING, 4);
}

static void sum_squares(struct trial *trial)
{
    const size_t count = trial_size(trial, 200, 1024);
    const float *x = trial_floats(trial, count);
    float sum = 0;
    while (trial_repeat(trial, count))
        sum = kernels_for(trial->isa)->sum_squares(x, count);
    trial_result(trial, &sum, 1, ROUNDING, FLT_MIN);
}

static void rms_norm(struct trial *trial)
{
    const size_t count = trial_size(trial, 200, 128);
    const float *x = trial_floats(trial, count);
    const float *weight = trial_size(trial, 2, 2) == 2 ? tame_floats(trial, count) : NULL;
    float *result = trial_floats(trial, count);
    while (trial_repeat(trial, count))
        kernels_for(trial->isa)->rms_norm(result, x, weight, 1e-6F, count);
    trial_result(trial, result, count, ROUNDING, FLT_MIN);
}

static void activate(struct trial *trial)
{
    const struct activation activation = {.kind = trial->variant, .limit = 7, .alpha = 1.702F};
    const size_t count = trial_size(trial, 150, 1024);
    float *x = trial_floats(trial, count);
    const float *up = tame_floats(trial, count);
    float *result = trial_floats(trial, count);
    for (size_t i = 0; i < count; i += 2)
        x[i] *= 10;
    while (trial_repeat(trial, count))
        kernels_for(trial->isa)->activate(&activation, result, x, up, count);
    trial_result(trial, result, count, ROUNDING, 0.1);
}

static void rotate(struct trial *trial)
{
    const struct kernels *kernels = kernels_for(trial->isa);
    const size_t pairs = trial_size(trial, 40, 64);
    const float *x = trial_floats(trial, 2 * pairs);
    const float *turns = tame_floats(trial, 2 * pairs);
    float *result = trial_floats(trial, 2 * pairs);
    while (trial_repeat(trial, 2 * pairs))
        (trial->variant == HALVES ? kernels->rotate_halves : kernels->rotate_adjacent)(result, x, turns, pairs);
    trial_result(trial, result, 2 * pairs, EXACT, 0);
}

static void narrow(struct trial *trial)
{
    const size_t stride = trial->variant;
    const size_t count = trial_size(trial, 70, 128);
    const size_t length = (count - 1) * stride + 1;
    const float *x = trial_floats(trial, count);
    uint16_t *halves = trial_allocate(trial, length * sizeof *halves);
    while (trial_repeat(trial, count))
        kernels_for(trial->isa)->narrow(halves, stride, x, count);
    for (size_t i = 0; i < length; i++)
        trial_result(trial, &(float){tenon_float_from_f16(halves[i])}, 1, EXACT, 0);
}

static void widen(struct trial *trial)
{
    const size_t count = KERNEL_WIDTH * trial_size(trial, 5, 256);
    uint16_t *halves = trial_allocate(trial, count * sizeof *halves);
    float *result = trial_floats(trial, count);
    for (size_t i = 0; i < count; i++)
        halves[i] = (uint16_t)random_bits(&trial->seed);
    while (trial_repeat(trial, count))
        kernels_for(trial->isa)->widen(result, halves, count);
    trial_result(trial, result, count, EXACT, 0);
}

static const void *make_right(struct trial *trial, bool f16, size_t count)
{
    const float *floats = tame_floats(trial, count);
    if (!f16)
        return floats;
    uint16_t *halves = trial_allocate(trial, count * sizeof *halves);
    for (size_t i = 0; i < count; i++)
        halves[i] = tenon_f16_from_float(i % 5 == 0 && trial->extreme ? floats[i] * 1e-4F : floats[i]);
    return halves;
}

static void multiply_tile(struct trial *trial)
{
    struct tile_product product = {.right_is_f16 = trial->variant >= F16_ROWS};
    product.rows = trial_size(trial, TILE_MOST_ROWS, trial->variant % F16_ROWS);
    product.columns = KERNEL_WIDTH * trial_size(trial, 11, 2);
    product.depth = trial_size(trial, 40, 128);
    product.accumulates = trial_size(trial, 2, 1) == 2;
    product.result_stride = product.columns + trial_size(trial, 3, 96);
    product.left_stride = product.depth + trial_size(trial, 3, 1) - 1;
    product.right_stride = product.columns + trial_size(trial, 3, 1) - 1;
    product.result = tame_floats(trial, product.rows * product.result_stride);
    product.left = tame_floats(trial, product.rows * product.left_stride);
    product.right = make_right(trial, product.right_is_f16, product.depth * product.right_stride);
    product.upcoming = product.right;

    while (trial_repeat(trial, (uint64_t)product.rows * product.columns * product.depth))
        kernels_for(trial->isa)->multiply_tile(&product);
    trial_result(trial, product.result, product.rows * product.result_stride, ROUNDING, 4);
}

static void round_block(struct trial *trial)
{
    const enum level_bits bits = trial->variant;
    const size_t stride = trial_size(trial, 2, 2) == 2 ? SQUARE_SIDE : 1;
    const size_t count = trial_size(trial, SQUARE_SIDE, SQUARE_SIDE);
    const size_t length = (level_bytes(bits) - 1) * stride + 1;
    const float *x = trial_floats(trial, count);
    int8_t *levels = trial_allocate(trial, length);
    uint16_t scale = 0;
    while (trial_repeat(trial, count))
        scale = kernels_for(trial->isa)->round_block(levels, stride, x, count, bits);
    trial_result(trial, &(float){tenon_float_from_f16(scale)}, 1, EXACT, 0);
    for (size_t i = 0; i < length; i++)
        trial_result(trial, &(float){levels[i]}, 1, EXACT, 0);
}

/* The numbers that they stand for lie between -1 and 1. */
static const char *make_squares(struct trial *trial, enum level_bits bits, size_t count)
{
    char *squares = trial_allocate(trial, count * square_bytes(bits));
    for (size_t i = 0; i < count * square_bytes(bits); i++)
        squares[i] = (char)random_bits(&trial->seed);
    for (size_t square = 0; square < count; square++) {
        const float *scales = tame_floats(trial, SQUARE_SIDE);
        uint16_t *halves = (void *)(squares + square * square_bytes(bits));
        for (size_t i = 0; i < SQUARE_SIDE; i++)
            halves[i] = tenon_f16_from_float(isinf(scales[i]) ? 0 : scales[i] / (bits == LEVELS_8 ? 128.0F : 8.0F));
    }
    return squares;
}

static void multiply_squares(struct trial *trial)
{
    const struct kernels *kernels = kernels_for(trial->isa);
    const bool values = trial->variant & OF_VALUES;
    struct square_run squares = {.bits = trial->variant & Q4_ROWS ? LEVELS_4 : LEVELS_8, .are_keys = !values};
    squares.count = trial_size(trial, 3, 4);
    squares.data = make_squares(trial, squares.bits, squares.count);

    struct square_product product = {.squares = squares, .upcoming = squares.data};
    const size_t size = squares.count * SQUARE_SIDE;
    product.rows = trial_size(trial, TILE_MOST_ROWS, trial->variant % Q4_ROWS);
    product.end_token = trial_size(trial, SQUARE_SIDE, SQUARE_SIDE);
    product.first_token = trial_size(trial, product.end_token, 1) - 1;
    product.result_stride = (values ? size : SQUARE_SIDE) + trial_size(trial, 3, 1) - 1;
    product.left_stride = (values ? SQUARE_SIDE : size) + trial_size(trial, 3, 1) - 1;
    product.result = tame_floats(trial, product.rows * product.result_stride);
    product.left = tame_floats(trial, product.rows * product.left_stride);
    if (trial->variant & WIDENED) {
        char *wide = trial_allocate(trial, squares.count * square_bytes(LEVELS_32));
        kernels->widen_squares(wide, &squares, squares.data);
        product.squares.data = wide;
        product.squares.bits = LEVELS_32;
    }

    while (trial_repeat(trial, product.rows * size * SQUARE_SIDE))
        kernels->multiply_squares(&product);
    trial_result(trial, product.result, product.rows * product.result_stride, ROUNDING, 4);
}

static void exponentiate(struct trial *trial)
{
    const size_t count = KERNEL_WIDTH * trial_size(trial, 8, 8);
    float *scores = trial_floats(trial, count);
    for (size_t i = 0; i < count; i++)
        scores[i] = isnan(scores[i]) ? -INFINITY : scores[i] * 30;
    float peak = trial_size(trial, 2, 1) == 1 ? -FLT_MAX : 29;
    float total = 0;
    while (trial_repeat(trial, count)) {
        peak = trial->timed ? 0 : peak;
        total = kernels_for(trial->isa)->exponentiate(scores, count, &peak);
    }
    trial_result(trial, &peak, 1, EXACT, 0);
    trial_result(trial, &total, 1, ROUNDING, 1e-30);
    trial_result(trial, scores, count, ROUNDING, 1e-30);
}

static void convolve(struct trial *trial)
{
    const float *rows[5];
    struct convolution convolution = {.rows = rows, .tap_count = trial_size(trial, TENON_COUNT(rows), 4)};
    convolution.channels = trial_size(trial, 70, 512);
    convolution.taps = tame_floats(trial, convolution.tap_count * convolution.channels);
    convolution.upcoming_row = convolution.upcoming_result = convolution.result =
        trial_floats(trial, convolution.channels);
    for (size_t tap = 0; tap < convolution.tap_count; tap++)
        rows[tap] = tame_floats(trial, convolution.channels);

    while (trial_repeat(trial, convolution.tap_count * convolution.channels))
        kernels_for(trial->isa)->convolve(&convolution);
    trial_result(trial, convolution.result, convolution.channels, ROUNDING, 1);
}

static void sweep_delta(struct trial *trial)
{
    struct delta_sweep sweep = {.depth = trial_size(trial, 40, 128), .token_count = trial_size(trial, 4, 16)};
    sweep.width = trial_size(trial, 2, 1) == 1 ? DELTA_STRIP : trial_size(trial, DELTA_STRIP, 0);
    sweep.value_stride = sweep.width + trial_size(trial, 3, 1) - 1;
    sweep.result_stride = sweep.width + trial_size(trial, 3, 1) - 1;
    const size_t cells = sweep.depth * sweep.width;
    sweep.after = tame_floats(trial, cells);
    sweep.upcoming = sweep.before = trial_size(trial, 2, 1) == 1 ? tame_floats(trial, cells) : sweep.after;
    sweep.queries = tame_floats(trial, sweep.token_count * sweep.depth);
    sweep.keys = tame_floats(trial, sweep.token_count * sweep.depth);
    sweep.values = tame_floats(trial, sweep.token_count * sweep.value_stride);
    sweep.results = tame_floats(trial, sweep.token_count * sweep.result_stride);
    struct delta_token *tokens = trial_allocate(trial, sweep.token_count * sizeof *tokens);
    for (size_t i = 0; i < sweep.token_count; i++)
        tokens[i] = (struct delta_token){0.75F, 1 / (float)sweep.depth, random_signed(&trial->seed), 0.3F};
    sweep.tokens = tokens;

    while (trial_repeat(trial, 3 * cells * sweep.token_count))
        kernels_for(trial->isa)->sweep_delta(&sweep);
    trial_result(trial, sweep.after, cells, ROUNDING, 1);
    trial_result(trial, sweep.results, sweep.token_count * sweep.result_stride, SUMMING, 1);
}

const struct kernel_case vector_cases[] = {
    {"add", with_array, ADD},
    {"multiply", with_array, MULTIPLY},
    {"offset", with_number, OFFSET},
    {"scale", with_number, SCALE},
    {"add_scaled", with_number, ADD_SCALED},
    {"clamp", clamp, 0},
    {"sum", sum_all, 0},
    {"sum_squares", sum_squares, 0},
    {"rms_norm", rms_norm, 0},
    {"activate sigmoid", activate, ACTIVATION_SIGMOID},
    {"activate silu", activate, ACTIVATION_SILU},
    {"activate gelu", activate, ACTIVATION_GELU},
    {"activate softcap", activate, ACTIVATION_SOFTCAP},
    {"activate swiglu", activate, ACTIVATION_SWIGLU},
    {"activate geglu", activate, ACTIVATION_GEGLU},
    {"activate clamped_swiglu", activate, ACTIVATION_CLAMPED_SWIGLU},
    {"rotate_halves", rotate, HALVES},
    {"rotate_adjacent", rotate, ADJACENT},
    {"narrow values", narrow, 1},
    {"narrow keys", narrow, 32},
    {"widen", widen, 0},
    {"multiply_tile f32, 6 rows", multiply_tile, F32_ROWS + 6},
    {"multiply_tile f16, 6 rows", multiply_tile, F16_ROWS + 6},
    {"multiply_tile f16, 4 rows", multiply_tile, F16_ROWS + 4},
    {"multiply_tile f16, 2 rows", multiply_tile, F16_ROWS + 2},
    {"round_block q8_0", round_block, LEVELS_8},
    {"round_block q4_0", round_block, LEVELS_4},
    {"multiply_squares q8_0 keys, wide", multiply_squares, WIDENED + Q8_ROWS + 6},
    {"multiply_squares q8_0 keys, 4 rows", multiply_squares, Q8_ROWS + 4},
    {"multiply_squares q8_0 keys, 2 rows", multiply_squares, Q8_ROWS + 2},
    {"multiply_squares q4_0 keys, wide", multiply_squares, WIDENED + Q4_ROWS + 6},
    {"multiply_squares q4_0 keys, 4 rows", multiply_squares, Q4_ROWS + 4},
    {"multiply_squares q4_0 keys, 2 rows", multiply_squares, Q4_ROWS + 2},
    {"multiply_squares q8_0 values, wide", multiply_squares, WIDENED + OF_VALUES + Q8_ROWS + 6},
    {"multiply_squares q8_0 values, 4 rows", multiply_squares, OF_VALUES + Q8_ROWS + 4},
    {"multiply_squares q8_0 values, 2 rows", multiply_squares, OF_VALUES + Q8_ROWS + 2},
    {"multiply_squares q4_0 values, wide", multiply_squares, WIDENED + OF_VALUES + Q4_ROWS + 6},
    {"multiply_squares q4_0 values, 4 rows", multiply_squares, OF_VALUES + Q4_ROWS + 4},
    {"multiply_squares q4_0 values, 2 rows", multiply_squares, OF_VALUES + Q4_ROWS + 2},
    {"exponentiate", exponentiate, 0},
    {"convolve", convolve, 0},
    {"sweep_delta", sweep_delta, 0},
    {0},
};
