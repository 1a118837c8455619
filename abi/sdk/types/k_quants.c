/* Blocks of 256 weights, in runs of 16 or groups of 32 whose own scales are quantised too. */
#include "sdk/types/blocks.h"
#include "sdk/types/families.h"

/* Two-bit fields lie in planes: 32 bytes hold four groups, the first in the lowest bits. */
static inline int two_bits(const uint8_t *planes, int run, int i)
{
    return tenon_bit_field(planes[32 * (run / 8) + 16 * (run % 2) + i], 2 * (run / 2 % 4), 2);
}

/* run scales and minima[16], two-bit planes[64], scale, scale of the minima */
static void q2_k_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block + 80);
    const float minimum_scale = tenon_f16_at(block + 82);
    for (int run = 0; run < 16; run++) {
        const float step = scale * (float)(block[run] & 15);
        const float minimum = minimum_scale * (float)(block[run] >> 4);
        for (int i = 0; i < 16; i++)
            weights[16 * run + i] = step * (float)two_bits(block + 16, run, i) - minimum;
    }
}

/* third bits[32], two-bit planes[64], six-bit run scales[12], scale */
static void q3_k_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block + 108);
    for (int run = 0; run < 16; run++) {
        const int low = tenon_bit_field(block[96 + run % 8], 4 * (run / 8), 4);
        const int high = tenon_bit_field(block[104 + run % 4], 2 * (run / 4), 2);
        const float step = scale * (float)(low + 16 * high - 32);
        for (int i = 0; i < 16; i++) {
            const int third = tenon_bit_field(block[16 * (run % 2) + i], run / 2, 1);
            weights[16 * run + i] = step * (float)(two_bits(block + 32, run, i) + 4 * third - 4);
        }
    }
}

struct line {
    float step;
    float minimum;
};

/* Q4_K and Q5_K begin alike: scale, scale of the minima, then six bits of each for eight groups in 12 bytes.
 * The last four groups borrow the top two bits of the first eight bytes. */
static inline struct line group_line(const uint8_t *block, int group)
{
    const uint8_t *packed = block + 4;
    int step = packed[group] & 63;
    int minimum = packed[4 + group] & 63;
    if (group >= 4) {
        step = (packed[4 + group] & 15) + 16 * (packed[group - 4] >> 6);
        minimum = (packed[4 + group] >> 4) + 16 * (packed[group] >> 6);
    }
    return (struct line){tenon_f16_at(block) * (float)step, tenon_f16_at(block + 2) * (float)minimum};
}

/* 32 bytes hold two groups, the first in the low nibbles. */
static inline int four_bits(const uint8_t *planes, int group, int i)
{
    return tenon_bit_field(planes[32 * (group / 2) + i], 4 * (group % 2), 4);
}

/* scales[16], nibbles[128] */
static void q4_k_block(const uint8_t *restrict block, float *restrict weights)
{
    for (int group = 0; group < 8; group++) {
        const struct line line = group_line(block, group);
        for (int i = 0; i < 32; i++)
            weights[32 * group + i] = line.step * (float)four_bits(block + 16, group, i) - line.minimum;
    }
}

/* scales[16], fifth bits[32], nibbles[128] */
static void q5_k_block(const uint8_t *restrict block, float *restrict weights)
{
    for (int group = 0; group < 8; group++) {
        const struct line line = group_line(block, group);
        for (int i = 0; i < 32; i++) {
            const int level = four_bits(block + 48, group, i) + 16 * tenon_bit_field(block[16 + i], group, 1);
            weights[32 * group + i] = line.step * (float)level - line.minimum;
        }
    }
}

/* nibbles[128], two-bit planes[64], signed run scales[16], scale */
static void q6_k_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block + 208);
    for (int run = 0; run < 16; run++) {
        const float step = scale * (float)(int8_t)block[192 + run];
        const uint8_t *nibbles = block + 64 * (run / 8) + 16 * (run % 4);
        for (int i = 0; i < 16; i++) {
            const int low = tenon_bit_field(nibbles[i], 4 * (run / 4 % 2), 4);
            weights[16 * run + i] = step * (float)(low + 16 * two_bits(block + 128, run, i) - 32);
        }
    }
}

static void decode_q2_k(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q2_k, q2_k_block, blocks, count, weights);
}

static void decode_q3_k(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q3_k, q3_k_block, blocks, count, weights);
}

static void decode_q4_k(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q4_k, q4_k_block, blocks, count, weights);
}

static void decode_q5_k(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q5_k, q5_k_block, blocks, count, weights);
}

static void decode_q6_k(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_q6_k, q6_k_block, blocks, count, weights);
}

const tenon_type tenon_type_q2_k = {sizeof(tenon_type), TENON_TYPE_Q2_K, "Q2_K", 256, 84, decode_q2_k};
const tenon_type tenon_type_q3_k = {sizeof(tenon_type), TENON_TYPE_Q3_K, "Q3_K", 256, 110, decode_q3_k};
const tenon_type tenon_type_q4_k = {sizeof(tenon_type), TENON_TYPE_Q4_K, "Q4_K", 256, 144, decode_q4_k};
const tenon_type tenon_type_q5_k = {sizeof(tenon_type), TENON_TYPE_Q5_K, "Q5_K", 256, 176, decode_q5_k};
const tenon_type tenon_type_q6_k = {sizeof(tenon_type), TENON_TYPE_Q6_K, "Q6_K", 256, 210, decode_q6_k};
