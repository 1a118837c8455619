#include <inttypes.h>
#include <math.h>

#include <criterion/criterion.h>

#include "sdk/os/memory.h"
#include "sdk/types/half.h"
#include "sdk/types/types.h"
#include "support/paths.h"
#include "support/random.h"

#define BLOCK_COUNT 2048
#define TYPES_IN_VECTORS 23

/* The same as make_vectors.py's. The blocks start at an odd address. */
static uint64_t checksum_of_random_blocks(const tenon_type *type)
{
    uint8_t *room = tenon_allocate(1, 1 + BLOCK_COUNT * type->block_bytes);
    float *weights = tenon_allocate(BLOCK_COUNT * type->block_weights, sizeof *weights);
    uint64_t seed = type->id;
    for (uint32_t i = 0; i < BLOCK_COUNT * type->block_bytes; i++)
        room[1 + i] = (uint8_t)random_bits(&seed);
    type->decode(room + 1, BLOCK_COUNT, weights);

    uint64_t state = UINT64_C(0xCBF29CE484222325);
    for (uint32_t i = 0; i < BLOCK_COUNT * type->block_weights; i++) {
        const uint32_t word = isnan(weights[i]) ? 0x7FC00000 : tenon_bits_from_float(weights[i] + 0.0F);
        state = (state ^ word) * UINT64_C(0x100000001B3);
    }
    tenon_free(room);
    tenon_free(weights);
    return state;
}

Test(types, decode_as_the_gguf_package_does)
{
    char *text = read_whole_file(source_file("tests/abi/sdk/types/vectors.txt"), NULL);
    int checked = 0;
    for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"), checked++) {
        const tenon_type *type = tenon_type_by_name(format_text("%.*s", (int)strcspn(line, " "), line));
        cr_assert_not_null(type, "%s", line);
        cr_expect_str_eq(format_text("%s %u %u %u %016" PRIx64, type->name, type->id, type->block_weights,
                                     type->block_bytes, checksum_of_random_blocks(type)),
                         line);
    }
    cr_assert_eq(checked, TYPES_IN_VECTORS);
}

Test(types, paired_mxfp4_holds_the_same_weights_in_another_order)
{
    uint64_t seed = 1;
    for (int exponent = 0; exponent < 256; exponent++) {
        uint8_t split[17] = {(uint8_t)exponent};
        uint8_t paired[17] = {(uint8_t)exponent};
        for (int i = 0; i < 32; i++) {
            const uint32_t nibble = random_below(&seed, 16);
            split[1 + i % 16] |= (uint8_t)(nibble << (4 * (i / 16)));
            paired[1 + i / 2] |= (uint8_t)(nibble << (4 * (i % 2)));
        }
        float expected[32];
        float weights[32];
        tenon_type_by_id(TENON_TYPE_MXFP4)->decode(split, 1, expected);
        tenon_type_by_id(TENON_TYPE_MXFP4_PAIRED)->decode(paired, 1, weights);
        for (int i = 0; i < 32; i++)
            cr_assert_eq(weights[i], expected[i]);
    }
}

static float second_weight(uint32_t id, const void *blocks)
{
    float weights[2];
    tenon_type_by_id(id)->decode(blocks, 2, weights);
    return weights[1];
}

Test(types, integers_and_doubles_become_floats)
{
    cr_assert_eq(second_weight(TENON_TYPE_U8, (uint8_t[]){1, 200}), 200);
    cr_assert_eq(second_weight(TENON_TYPE_I8, (int8_t[]){1, -128}), -128);
    cr_assert_eq(second_weight(TENON_TYPE_I16, (int16_t[]){1, -30000}), -30000);
    cr_assert_eq(second_weight(TENON_TYPE_I32, (int32_t[]){1, -100000}), -100000);
    cr_assert_eq(second_weight(TENON_TYPE_I64, (int64_t[]){1, INT64_MIN}), -0x1p63F);
    cr_assert_eq(second_weight(TENON_TYPE_F64, (double[]){1, -0.1}), -0.1F);
}

Test(types, are_found_by_id_and_by_name)
{
    for (uint32_t index = 0; tenon_type_at(index); index++) {
        const tenon_type *type = tenon_type_at(index);
        cr_assert_eq(tenon_type_by_id(type->id), type);
        cr_assert_eq(tenon_type_by_name(type->name), type);
    }
    cr_assert_eq(tenon_type_by_name("q4_K")->id, TENON_TYPE_Q4_K);
    cr_assert_null(tenon_type_by_name("Q4"));
    cr_assert_null(tenon_type_by_name("Q4_K_M"));
    cr_assert_null(tenon_type_by_id(5));
}

Test(types, sizes_saturate)
{
    const tenon_type *small = tenon_type_by_id(TENON_TYPE_IQ1_S);
    cr_assert_eq(tenon_type_bytes(small, 512), 100);
    cr_assert_eq(tenon_type_bytes(small, UINT64_MAX), UINT64_MAX);
    cr_assert_eq(tenon_type_bytes(tenon_type_by_id(TENON_TYPE_F32), UINT64_C(1) << 62), UINT64_MAX);
}
