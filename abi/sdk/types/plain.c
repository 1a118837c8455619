/* Types of one weight to a block. */
#include "sdk/types/blocks.h"
#include "sdk/types/families.h"

static void decode_f32(const void *blocks, uint64_t count, float *weights)
{
    if (count > 0)
        memcpy(weights, blocks, count * sizeof *weights);
}

static void decode_f64(const void *blocks, uint64_t count, float *weights)
{
    for (uint64_t i = 0; i < count; i++) {
        double wide;
        memcpy(&wide, (const uint8_t *)blocks + 8 * i, sizeof wide);
        weights[i] = (float)wide;
    }
}

static void decode_f16(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = tenon_f16_at(bytes + 2 * i);
}

static void decode_bf16(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = tenon_float_from_bf16(tenon_u16_at(bytes + 2 * i));
}

static void decode_u8(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = bytes[i];
}

static void decode_i8(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = (int8_t)bytes[i];
}

static void decode_i16(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = (int16_t)tenon_u16_at(bytes + 2 * i);
}

static void decode_i32(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = (float)(int32_t)tenon_u32_at(bytes + 4 * i);
}

static void decode_i64(const void *blocks, uint64_t count, float *weights)
{
    const uint8_t *bytes = blocks;
    for (uint64_t i = 0; i < count; i++)
        weights[i] = (float)(int64_t)tenon_u64_at(bytes + 8 * i);
}

const tenon_type tenon_type_f32 = {sizeof(tenon_type), TENON_TYPE_F32, "F32", 1, 4, decode_f32};
const tenon_type tenon_type_f16 = {sizeof(tenon_type), TENON_TYPE_F16, "F16", 1, 2, decode_f16};
const tenon_type tenon_type_bf16 = {sizeof(tenon_type), TENON_TYPE_BF16, "BF16", 1, 2, decode_bf16};
const tenon_type tenon_type_f64 = {sizeof(tenon_type), TENON_TYPE_F64, "F64", 1, 8, decode_f64};
const tenon_type tenon_type_u8 = {sizeof(tenon_type), TENON_TYPE_U8, "U8", 1, 1, decode_u8};
const tenon_type tenon_type_i8 = {sizeof(tenon_type), TENON_TYPE_I8, "I8", 1, 1, decode_i8};
const tenon_type tenon_type_i16 = {sizeof(tenon_type), TENON_TYPE_I16, "I16", 1, 2, decode_i16};
const tenon_type tenon_type_i32 = {sizeof(tenon_type), TENON_TYPE_I32, "I32", 1, 4, decode_i32};
const tenon_type tenon_type_i64 = {sizeof(tenon_type), TENON_TYPE_I64, "I64", 1, 8, decode_i64};
