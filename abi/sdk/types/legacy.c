/* Blocks of 32 weights with one scale. Low nibbles hold the first 16 weights, and high nibbles the rest. */
#include "sdk/types/blocks.h"
#include "sdk/types/families.h"

/* scale, nibbles[16] */
static void q4_0_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    for (int i = 0; i < 16; i++) {
        weights[i] = scale * (float)((block[2 + i] & 15) - 8);
        weights[16 + i] = scale * (float)((block[2 + i] >> 4) - 8);
    }
}

/* scale, least, nibbles[16] */
static void q4_1_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    const float least = tenon_f16_at(block + 2);
    for (int i = 0; i < 16; i++) {
        weights[i] = scale * (float)(block[4 + i] & 15) + least;
        weights[16 + i] = scale * (float)(block[4 + i] >> 4) + least;
    }
}

/* `packed` is fifth bits[4], nibbles[16]. */
static inline void unpack_five_bits(const uint8_t *restrict packed, uint8_t *restrict levels)
{
    /* A table rather than a shift by `i`, which baseline x86-64 cannot vectorise. */
    static const uint16_t bit[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const uint16_t first_fifths = tenon_u16_at(packed);
    const uint16_t last_fifths = tenon_u16_at(packed + 2);
    for (int i = 0; i < 16; i++) {
        levels[i] = (uint8_t)((packed[4 + i] & 15) | (first_fifths & bit[i] ? 16 : 0));
        levels[16 + i] = (uint8_t)((packed[4 + i] >> 4) | (last_fifths & bit[i] ? 16 : 0));
    }
}

/* scale, fifth bits[4], nibbles[16] */
static void q5_0_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    uint8_t levels[32];
    unpack_five_bits(block + 2, levels);
    for (int i = 0; i < 32; i++)
        weights[i] = scale * (float)(levels[i] - 16);
}

/* scale, least, fifth bits[4], nibbles[16] */
static void q5_1_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    const float least = tenon_f16_at(block + 2);
    uint8_t levels[32];
    unpack_five_bits(block + 4, levels);
    for (int i = 0; i < 32; i++)
        weights[i] = scale * (float)levels[i] + least;
}

/* scale, signed bytes[32] */
static void q8_0_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    for (int i = 0; i < 32; i++)
        weights[i] = scale * (float)(int8_t)block[2 + i];
}

static void decode_q4_0(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q4_0, q4_0_block, blocks, count, weights);
}

static void decode_q4_1(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q4_1, q4_1_block, blocks, count, weights);
}

static void decode_q5_0(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q5_0, q5_0_block, blocks, count, weights);
}

static void decode_q5_1(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q5_1, q5_1_block, blocks, count, weights);
}

static void decode_q8_0(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q8_0, q8_0_block, blocks, count, weights);
}

const tenon_type tenon_type_q4_0 = {sizeof(tenon_type), TENON_TYPE_Q4_0, "Q4_0", 32, 18, decode_q4_0};
const tenon_type tenon_type_q4_1 = {sizeof(tenon_type), TENON_TYPE_Q4_1, "Q4_1", 32, 20, decode_q4_1};
const tenon_type tenon_type_q5_0 = {sizeof(tenon_type), TENON_TYPE_Q5_0, "Q5_0", 32, 22, decode_q5_0};
const tenon_type tenon_type_q5_1 = {sizeof(tenon_type), TENON_TYPE_Q5_1, "Q5_1", 32, 24, decode_q5_1};
const tenon_type tenon_type_q8_0 = {sizeof(tenon_type), TENON_TYPE_Q8_0, "Q8_0", 32, 34, decode_q8_0};
