/* The encoders, through the decoders, which are tested against outside vectors. */
#include <float.h>
#include <math.h>

#include <criterion/criterion.h>

#include "files/quantize/encoders.h"
#include "sdk/fault.h"
#include "sdk/types/finite.h"
#include "sdk/types/types.h"
#include "support/random.h"

#define LENGTH 16384

/* The root mean square error of llama.cpp b9222 (ggml_quantize_chunk) on the numbers of bell_curve(), over theirs. */
static const struct {
    const char *type;
    double error;
} peers[] = {
    {"Q8_0", 0.00523},   {"Q4_0", 0.08444},  {"Q4_1", 0.077},   {"Q5_0", 0.04186}, {"Q5_1", 0.0373},
    {"Q2_K", 0.294},     {"Q3_K", 0.1495},   {"Q4_K", 0.07063}, {"Q5_K", 0.03556}, {"Q6_K", 0.01734},
    {"IQ4_NL", 0.07529}, {"IQ4_XS", 0.0759}, {"MXFP4", 0.1147},
};

static float numbers[LENGTH];
static float decoded[LENGTH];
static uint8_t blocks[LENGTH * sizeof(float)];

static void bell_curve(float scale)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < LENGTH; i++) {
        int sum = 0;
        for (int term = 0; term < 12; term++)
            sum += (int)random_below(&seed, 2001) - 1000;
        numbers[i] = scale * ((float)sum / 2000);
    }
}

static bool round_trip(const char *name, const float *importance, uint64_t length)
{
    const tenon_type *type = tenon_type_by_name(name);
    encoder_for(type)(type, &(struct row){numbers, importance, length}, blocks);
    type->decode(blocks, length / type->block_weights, decoded);
    return tenon_blocks_are_finite(type, blocks, length / type->block_weights);
}

static double relative_error(size_t stride)
{
    double error = 0;
    double power = 0;
    for (size_t i = 0; i < LENGTH; i += stride) {
        error += pow(decoded[i] - numbers[i], 2);
        power += pow(numbers[i], 2);
    }
    return sqrt(error / power);
}

Test(encoders, none_loses_more_than_llama_cpps)
{
    bell_curve(1);
    for (size_t i = 0; i < TENON_COUNT(peers); i++) {
        cr_assert(round_trip(peers[i].type, NULL, LENGTH));
        cr_expect_leq(relative_error(1), peers[i].error, "%s: %g", peers[i].type, relative_error(1));
    }
}

Test(encoders, importance_moves_the_error_to_other_columns)
{
    static float importance[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        importance[i] = i % 8 == 0 ? 7.3F : 0.1F;
    bell_curve(0.02F);
    for (size_t i = 0; i < TENON_COUNT(peers); i++) {
        round_trip(peers[i].type, NULL, LENGTH);
        const double plain = relative_error(8);
        round_trip(peers[i].type, importance, LENGTH);
        cr_expect_lt(relative_error(8), plain, "%s", peers[i].type);
    }
}

Test(encoders, even_rows_come_back)
{
    static const float values[] = {0, 1, -0.25F, FLT_MIN, 1e-20F};
    for (size_t t = 0; t < TENON_COUNT(peers); t++) {
        for (size_t v = 0; v < TENON_COUNT(values); v++) {
            for (size_t i = 0; i < 256; i++)
                numbers[i] = values[v];
            cr_assert(round_trip(peers[t].type, NULL, 256), "%s, %g", peers[t].type, values[v]);
            for (size_t i = 0; i < 256; i++)
                cr_assert_float_eq(decoded[i], values[v], 2e-3 * fabsf(values[v]) + 2e-20, "%s: %g for %g",
                                   peers[t].type, decoded[i], values[v]);
        }
    }
}

Test(encoders, numbers_that_are_too_large_never_pass_as_others)
{
    for (int power = 0; power < 126; power += 5) {
        bell_curve(ldexpf(1, power));
        for (size_t t = 0; t < TENON_COUNT(peers); t++)
            cr_assert(!round_trip(peers[t].type, NULL, LENGTH) || relative_error(1) < 2 * peers[t].error, "%s at 2^%d",
                      peers[t].type, power);
    }
}

Test(encoders, a_short_row_is_the_start_of_a_long_one)
{
    static const char *const types[] = {"Q4_0", "Q5_1", "Q8_0", "IQ4_NL", "MXFP4"};
    bell_curve(1);
    for (size_t t = 0; t < TENON_COUNT(types); t++) {
        round_trip(types[t], NULL, 512);
        float whole[352];
        memcpy(whole, decoded, sizeof whole);
        const uint64_t bytes = tenon_type_bytes(tenon_type_by_name(types[t]), TENON_COUNT(whole));
        blocks[bytes] = 0xA5;
        round_trip(types[t], NULL, TENON_COUNT(whole));
        cr_assert_arr_eq(decoded, whole, sizeof whole, "%s", types[t]);
        cr_assert_eq(blocks[bytes], 0xA5);
    }
}

Test(encoders, mxfp4_keeps_its_own_numbers)
{
    bell_curve(3);
    round_trip("MXFP4", NULL, LENGTH);
    memcpy(numbers, decoded, sizeof numbers);
    round_trip("MXFP4", NULL, LENGTH);
    cr_assert_eq(relative_error(1), 0);
}

Test(encoders, bf16_rounds_ties_to_even)
{
    memcpy(numbers, (float[]){0x1.01p0F, 0x1.03p0F, -0x1.0101p0F}, 3 * sizeof(float));
    round_trip("BF16", NULL, 3);
    cr_assert_arr_eq(decoded, ((float[]){1, 0x1.04p0F, -0x1.02p0F}), 3 * sizeof(float));
}
