/* Blocks of 256 weights, as 32 octets that come from a codebook. Four octets make a group. */
#include "sdk/types/blocks.h"
#include "sdk/types/codebooks.h"
#include "sdk/types/families.h"

static inline float odd(int number)
{
    return (float)(2 * number + 1);
}

/* Seven signs are stored. The eighth makes the number of negative weights even. */
static inline int with_parity(int signs)
{
    return signs | __builtin_parity((unsigned)signs) << 7;
}

/* Writes one entry of `book`, negated where `signs` has a bit. */
static inline void write_entry(const tenon_codebook *book, int entry, float step, int signs, float *weights)
{
    for (int i = 0; i < book->width; i++) {
        const uint32_t magnitude = tenon_bits_from_float(step * tenon_codebook_level(book, entry, i));
        weights[i] = tenon_float_from_bits(magnitude ^ (uint32_t)(signs >> i) << 31);
    }
}

/* scale; for each group: entries[4], then a word of four sign fields and the group's scale */
static void iq2_xxs_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block) * 0.125F;
    for (int octet = 0; octet < 32; octet++) {
        const uint8_t *group = block + 2 + 8 * (octet / 4);
        const uint32_t word = tenon_u32_at(group + 4);
        const float step = scale * odd(tenon_bit_field(word, 28, 4));
        const int signs = with_parity(tenon_bit_field(word, 7 * (octet % 4), 7));
        write_entry(&tenon_iq2_xxs_codebook, group[octet % 4], step, signs, weights + 8 * octet);
    }
}

/* A nibble scales two octets. */
static inline float octet_pair_scale(const uint8_t *nibbles, int octet)
{
    return odd(tenon_bit_field(nibbles[octet / 4], 4 * (octet / 2 % 2), 4));
}

/* scale, 32 words of an entry and its signs, scales[8] */
static void iq2_xs_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block) * 0.125F;
    for (int octet = 0; octet < 32; octet++) {
        const uint16_t word = tenon_u16_at(block + 2 + 2 * octet);
        const float step = scale * octet_pair_scale(block + 66, octet);
        write_entry(&tenon_iq2_xs_codebook, word & 511, step, with_parity(word >> 9), weights + 8 * octet);
    }
}

/* scale, entries[32], signs[32], the entries' high bits[8], scales[8] */
static void iq2_s_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block) * 0.125F;
    for (int octet = 0; octet < 32; octet++) {
        const int entry = block[2 + octet] + 256 * tenon_bit_field(block[66 + octet / 4], 2 * (octet % 4), 2);
        const float step = scale * octet_pair_scale(block + 74, octet);
        write_entry(&tenon_iq2_s_codebook, entry, step, block[34 + octet], weights + 8 * octet);
    }
}

/* scale, entries of four weights[64]; for each group, a word of four sign fields and the group's scale */
static void iq3_xxs_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block) * 0.25F;
    for (int octet = 0; octet < 32; octet++) {
        const uint32_t word = tenon_u32_at(block + 66 + 4 * (octet / 4));
        const float step = scale * odd(tenon_bit_field(word, 28, 4));
        const int signs = with_parity(tenon_bit_field(word, 7 * (octet % 4), 7));
        write_entry(&tenon_iq3_xxs_codebook, block[2 + 2 * octet], step, signs, weights + 8 * octet);
        write_entry(&tenon_iq3_xxs_codebook, block[3 + 2 * octet], step, signs >> 4, weights + 8 * octet + 4);
    }
}

/* scale, entries of four weights[64], their high bits[8], signs[32], group scales[4] */
static void iq3_s_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    for (int quartet = 0; quartet < 64; quartet++) {
        const int group = quartet / 8;
        const int entry = block[2 + quartet] + 256 * tenon_bit_field(block[66 + group], quartet % 8, 1);
        const int signs = tenon_bit_field(block[74 + quartet / 2], 4 * (quartet % 2), 4);
        const float step = scale * odd(tenon_bit_field(tenon_u32_at(block + 106), 4 * group, 4));
        write_entry(&tenon_iq3_s_codebook, entry, step, signs, weights + 4 * quartet);
    }
}

/* The ternary types have no signs, but shift a whole octet up or down. */
static inline void write_ternary(int entry, float step, int shifts_down, float *weights)
{
    const float shift = shifts_down ? -0.125F : 0.125F;
    for (int i = 0; i < 8; i++)
        weights[i] = step * (tenon_codebook_level(&tenon_iq1_codebook, entry, i) + shift);
}

/* scale, entries[32]; for each group, a word of its entries' high bits, its scale and its shift */
static void iq1_s_block(const uint8_t *restrict block, float *restrict weights)
{
    const float scale = tenon_f16_at(block);
    for (int octet = 0; octet < 32; octet++) {
        const uint16_t word = tenon_u16_at(block + 34 + 2 * (octet / 4));
        const int entry = block[2 + octet] + 256 * tenon_bit_field(word, 3 * (octet % 4), 3);
        write_ternary(entry, scale * odd(tenon_bit_field(word, 12, 3)), word >> 15, weights + 8 * octet);
    }
}

/* entries[32], a nibble of high bits and shift for each[16], four words of four scales */
static void iq1_m_block(const uint8_t *restrict block, float *restrict weights)
{
    /* The block's scale is spread over the top nibbles of the four words. */
    int scale_bits = 0;
    for (int word = 0; word < 4; word++)
        scale_bits |= (block[49 + 2 * word] >> 4) << (4 * word);
    const float scale = tenon_float_from_f16((uint16_t)scale_bits);

    for (int octet = 0; octet < 32; octet++) {
        const int nibble = tenon_bit_field(block[32 + octet / 2], 4 * (octet % 2), 4);
        const uint16_t scales = tenon_u16_at(block + 48 + 2 * (octet / 8));
        const float step = scale * odd(tenon_bit_field(scales, 3 * (octet / 2 % 4), 3));
        write_ternary(block[octet] + 256 * (nibble & 7), step, nibble >> 3, weights + 8 * octet);
    }
}

static void decode_iq2_xxs(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq2_xxs, iq2_xxs_block, blocks, count, weights);
}

static void decode_iq2_xs(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq2_xs, iq2_xs_block, blocks, count, weights);
}

static void decode_iq2_s(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq2_s, iq2_s_block, blocks, count, weights);
}

static void decode_iq3_xxs(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq3_xxs, iq3_xxs_block, blocks, count, weights);
}

static void decode_iq3_s(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq3_s, iq3_s_block, blocks, count, weights);
}

static void decode_iq1_s(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq1_s, iq1_s_block, blocks, count, weights);
}

static void decode_iq1_m(const void *blocks, uint64_t count, float *weights)
{
    tenon_decode_blocks(&tenon_type_iq1_m, iq1_m_block, blocks, count, weights);
}

const tenon_type tenon_type_iq2_xxs = {sizeof(tenon_type), TENON_TYPE_IQ2_XXS, "IQ2_XXS", 256, 66, decode_iq2_xxs};
const tenon_type tenon_type_iq2_xs = {sizeof(tenon_type), TENON_TYPE_IQ2_XS, "IQ2_XS", 256, 74, decode_iq2_xs};
const tenon_type tenon_type_iq2_s = {sizeof(tenon_type), TENON_TYPE_IQ2_S, "IQ2_S", 256, 82, decode_iq2_s};
const tenon_type tenon_type_iq3_xxs = {sizeof(tenon_type), TENON_TYPE_IQ3_XXS, "IQ3_XXS", 256, 98, decode_iq3_xxs};
const tenon_type tenon_type_iq3_s = {sizeof(tenon_type), TENON_TYPE_IQ3_S, "IQ3_S", 256, 110, decode_iq3_s};
const tenon_type tenon_type_iq1_s = {sizeof(tenon_type), TENON_TYPE_IQ1_S, "IQ1_S", 256, 50, decode_iq1_s};
const tenon_type tenon_type_iq1_m = {sizeof(tenon_type), TENON_TYPE_IQ1_M, "IQ1_M", 256, 56, decode_iq1_m};
