/* Types whose nibbles choose among 16 unevenly spaced levels. */
#include "sdk/types/blocks.h"
#include "sdk/types/families.h"
#include "sdk/types/levels.h"

/* The four-bit floats, doubled to make them integers. */
static const float fp4_levels[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

/* Low nibbles hold the first 16 weights, and high nibbles the rest. */
static inline void look_up_group(const float *levels, float step, const uint8_t *nibbles, float *weights)
{
    for (int i = 0; i < 16; i++) {
        weights[i] = step * levels[nibbles[i] & 15];
        weights[16 + i] = step * levels[nibbles[i] >> 4];
    }
}

/* scale, nibbles[16] */
static void iq4_nl_block(const uint8_t *restrict block, float *restrict weights)
{
    look_up_group(tenon_iq4_levels, tenon_f16_at(block), block + 2, weights);
}

/* scale, the high two and the low four bits of eight group scales, nibbles[128] */
static void iq4_xs_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    for (int group = 0; group < 8; group++) {
        const int high = tenon_bit_field(tenon_u16_at(block + 2), 2 * group, 2);
        const int low = tenon_bit_field(tenon_u32_at(block + 4), 4 * group, 4);
        look_up_group(tenon_iq4_levels, scale * (float)(low + 16 * high - 32), block + 8 + 16 * group,
                      weights + 32 * group);
    }
}

/* exponent, nibbles[16] */
static void mxfp4_block(const uint8_t *restrict block, float *restrict weights)
{
    look_up_group(fp4_levels, tenon_fp4_step(block[0]), block + 1, weights);
}

/* exponent, pairs of neighbours[16] */
static void mxfp4_paired_block(const uint8_t *restrict block, float *restrict weights)
{
    const float step = tenon_fp4_step(block[0]);
    for (int pair = 0; pair < 16; pair++) {
        weights[2 * pair] = step * fp4_levels[block[1 + pair] & 15];
        weights[2 * pair + 1] = step * fp4_levels[block[1 + pair] >> 4];
    }
}

static void decode_iq4_nl(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq4_nl, iq4_nl_block, blocks, count, weights);
}

static void decode_iq4_xs(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq4_xs, iq4_xs_block, blocks, count, weights);
}

static void decode_mxfp4(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_mxfp4, mxfp4_block, blocks, count, weights);
}

static void decode_mxfp4_paired(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_mxfp4_paired, mxfp4_paired_block, blocks, count, weights);
}

const tenon_type tenon_type_iq4_nl = {sizeof(tenon_type), TENON_TYPE_IQ4_NL, "IQ4_NL", 32, 18, decode_iq4_nl};
const tenon_type tenon_type_iq4_xs = {sizeof(tenon_type), TENON_TYPE_IQ4_XS, "IQ4_XS", 256, 136, decode_iq4_xs};
const tenon_type tenon_type_mxfp4 = {sizeof(tenon_type), TENON_TYPE_MXFP4, "MXFP4", 32, 17, decode_mxfp4};
const tenon_type tenon_type_mxfp4_paired = {sizeof(tenon_type), TENON_TYPE_MXFP4_PAIRED, "MXFP4_PAIRED", 32, 17,
                                            decode_mxfp4_paired};
