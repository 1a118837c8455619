/* The list of encoders, and those that only round. */
#include "files/quantize/encoders.h"

static void encode_f32(const tenon_type *type, const struct row *row, uint8_t *blocks)
{
    memcpy(blocks, row->numbers, row->length * type->block_bytes);
}

WIDENED static void encode_f16(const tenon_type *type, const struct row *row, uint8_t *blocks)
{
    (void)type;
    const struct row own = *row; /* which no store can change */
    for (uint64_t i = 0; i < own.length; i++)
        put_f16(blocks + i * sizeof(uint16_t), own.numbers[i]);
}

/* To the nearest, ties to even. */
WIDENED static void encode_bf16(const tenon_type *type, const struct row *row, uint8_t *blocks)
{
    (void)type;
    const struct row own = *row;
    for (uint64_t i = 0; i < own.length; i++) {
        const uint32_t bits = tenon_bits_from_float(own.numbers[i]);
        const uint16_t half = (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
        memcpy(blocks + i * sizeof half, &half, sizeof half);
    }
}

row_encoder *encoder_for(const tenon_type *type)
{
    switch (type->id) {
    case TENON_TYPE_F32:
        return encode_f32;
    case TENON_TYPE_F16:
        return encode_f16;
    case TENON_TYPE_BF16:
        return encode_bf16;
    case TENON_TYPE_Q8_0:
    case TENON_TYPE_Q4_0:
    case TENON_TYPE_Q4_1:
    case TENON_TYPE_Q5_0:
    case TENON_TYPE_Q5_1:
    case TENON_TYPE_IQ4_NL:
        return encode_small_blocks;
    case TENON_TYPE_MXFP4:
        return encode_mxfp4;
    case TENON_TYPE_Q2_K:
    case TENON_TYPE_Q3_K:
    case TENON_TYPE_Q4_K:
    case TENON_TYPE_Q5_K:
    case TENON_TYPE_Q6_K:
    case TENON_TYPE_IQ4_XS:
        return encode_super_blocks;
    default:
        return NULL;
    }
}
