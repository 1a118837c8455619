#include "sdk/gpu/split.h"

#include "sdk/fault.h"
#include "sdk/gpu/formats.h"
#include "sdk/types/blocks.h"

#define EACH_BYTE 0x01010101U

/* The same field of each of `count` words' bytes, at the bottom of the bytes. */
static inline void take_fields(uint32_t *fields, const uint8_t *bytes, uint32_t count, uint32_t first, uint32_t bits)
{
    for (uint32_t i = 0; i < count; i++)
        fields[i] = tenon_u32_at(bytes + 4 * i) >> first & ((1U << bits) - 1) * EACH_BYTE;
}

/* A group's fields, four to a word, go side by side in `bits` words. */
static inline void squeeze(uint32_t *words, const uint32_t *fields, uint32_t bits)
{
    const uint32_t per_word = 8 / bits;
    for (uint32_t word = 0; word < bits; word++) {
        words[word] = 0;
        for (uint32_t i = 0; i < per_word; i++)
            words[word] |= fields[word * per_word + i] << i * bits;
    }
}

/* From 32 bytes that hold a field for each weight. */
static inline void split_plane(uint32_t *words, const uint8_t *bytes, uint32_t first, uint32_t bits)
{
    uint32_t fields[8];
    take_fields(fields, bytes, 8, first, bits);
    squeeze(words, fields, bits);
}

/* From 16 bytes whose low halves come first. */
static inline void split_nibbles(uint32_t *words, const uint8_t *bytes)
{
    uint32_t fields[8];
    take_fields(fields, bytes, 4, 0, 4);
    take_fields(fields + 4, bytes, 4, 4, 4);
    squeeze(words, fields, 4);
}

/* Nibbles that index a table stay in the weights' order, since a byte permutation takes four such at once. */
static inline void split_indices(uint32_t *words, const uint8_t *bytes)
{
    for (uint32_t word = 0; word < 4; word++) {
        uint64_t spread = tenon_u64_at(bytes + word % 2 * 8) >> word / 2 * 4 & UINT64_C(0x0F0F0F0F0F0F0F0F);
        spread = (spread | spread >> 4) & UINT64_C(0x00FF00FF00FF00FF);
        spread = (spread | spread >> 8) & UINT64_C(0x0000FFFF0000FFFF);
        words[word] = (uint32_t)(spread | spread >> 16);
    }
}

static inline uint32_t split_fifth_bits(uint32_t bits)
{
    uint32_t word = 0;
    for (uint32_t i = 0; i < 8; i++)
        word |= ((bits >> 4 * i & 15) * 0x00204081U & EACH_BYTE) << i;
    return word;
}

static void split_q4_0(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = tenon_u16_at(block);
    split_nibbles(group->low, block + 2);
}

static void split_q4_1(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = tenon_u32_at(block);
    split_nibbles(group->low, block + 4);
}

static void split_q5_0(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = tenon_u16_at(block);
    group->high[0] = split_fifth_bits(tenon_u32_at(block + 2));
    split_nibbles(group->low, block + 6);
}

static void split_q5_1(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = tenon_u32_at(block);
    group->high[0] = split_fifth_bits(tenon_u32_at(block + 4));
    split_nibbles(group->low, block + 8);
}

static void split_q8_0(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = tenon_u16_at(block);
    memcpy(group->low, block + 2, GPU_GROUP);
}

static void split_q2_k(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u32_at(block + 80);
    group->scale = tenon_u16_at(block + 2 * index);
    split_plane(group->low, block + 16 + index / 4 * 32, index % 4 * 2, 2);
}

static uint32_t q3_k_factor(const uint8_t *block, uint32_t run)
{
    const uint32_t low = (uint32_t)block[96 + run % 8] >> run / 8 * 4 & 15U;
    const uint32_t high = (uint32_t)block[104 + run % 4] >> run / 4 * 2 & 3U;
    return (uint8_t)(low + 16 * high - 32);
}

static void split_q3_k(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u16_at(block + 108);
    group->scale = q3_k_factor(block, 2 * index) | q3_k_factor(block, 2 * index + 1) << 8;
    split_plane(group->high, block, index, 1);
    split_plane(group->low, block + 32 + index / 4 * 32, index % 4 * 2, 2);
}

/* The factors of the step and of the minimum, a byte each. */
static uint32_t line_factors(const uint8_t *packed, uint32_t index)
{
    if (index < 4)
        return (packed[index] & 63U) | (packed[4 + index] & 63U) << 8;
    const uint32_t step = (packed[4 + index] & 15U) + 16U * (packed[index - 4] >> 6);
    const uint32_t minimum = (packed[4 + index] >> 4) + 16U * (packed[index] >> 6);
    return step | minimum << 8;
}

static void split_q4_k(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u32_at(block);
    group->scale = line_factors(block + 4, index);
    split_plane(group->low, block + 16 + index / 2 * 32, index % 2 * 4, 4);
}

static void split_q5_k(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u32_at(block);
    group->scale = line_factors(block + 4, index);
    split_plane(group->high, block + 16, index, 1);
    split_plane(group->low, block + 48 + index / 2 * 32, index % 2 * 4, 4);
}

static void split_q6_k(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u16_at(block + 208);
    group->scale = tenon_u16_at(block + 192 + 2 * index);
    split_plane(group->high, block + 128 + index / 4 * 32, index % 4 * 2, 2);
    split_plane(group->low, block + index / 4 * 64 + index % 2 * 32, index / 2 % 2 * 4, 4);
}

static void split_iq4_nl(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = tenon_u16_at(block);
    split_indices(group->low, block + 2);
}

static void split_iq4_xs(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    const uint32_t high = (uint32_t)tenon_u16_at(block + 2) >> 2 * index & 3U;
    const uint32_t low = tenon_u32_at(block + 4) >> 4 * index & 15U;
    group->super = tenon_u16_at(block);
    group->scale = low + 16 * high - 32;
    split_indices(group->low, block + 8 + 16 * index);
}

static void split_mxfp4(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = block[0];
    split_indices(group->low, block + 1);
}

static void split_mxfp4_paired(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    (void)index;
    group->scale = block[0];
    memcpy(group->low, block + 1, GPU_GROUP / 2);
}

static void split_iq1_s(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u16_at(block);
    group->scale = tenon_u16_at(block + 34 + 2 * index);
    group->low[0] = tenon_u32_at(block + 2 + 4 * index);
}

static void split_iq1_m(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = 0;
    for (uint32_t word = 0; word < 4; word++)
        group->super |= (uint32_t)(block[49 + 2 * word] >> 4) << 4 * word;
    group->scale = (uint32_t)tenon_u16_at(block + 48 + index / 2 * 2) >> index % 2 * 6 & 63U;
    group->high[0] = tenon_u16_at(block + 32 + 2 * index);
    group->low[0] = tenon_u32_at(block + 4 * index);
}

static void split_iq2_xxs(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u16_at(block);
    memcpy(group->low, block + 2 + 8 * index, 8);
}

static void split_iq2_xs(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    split_iq2_xxs(block, index, group);
    group->scale = block[66 + index];
}

static void split_iq2_s(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    group->super = tenon_u16_at(block);
    group->scale = block[74 + index];
    group->high[0] = block[66 + index];
    group->low[0] = tenon_u32_at(block + 2 + 4 * index);
    group->low[1] = tenon_u32_at(block + 34 + 4 * index);
}

static void split_iq3_xxs(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    split_iq2_xxs(block, index, group);
    group->high[0] = tenon_u32_at(block + 66 + 4 * index);
}

static void split_iq3_s(const uint8_t *block, uint32_t index, tenon_gpu_group *group)
{
    split_iq2_xxs(block, index, group);
    group->scale = block[66 + index] | (tenon_u32_at(block + 106) >> 4 * index & 15U) << 8;
    group->high[0] = tenon_u32_at(block + 74 + 4 * index);
}

static const tenon_gpu_packing packings[] = {
    {TENON_TYPE_F32, GPU_F32, NULL, NULL},
    {TENON_TYPE_F16, GPU_F16, NULL, NULL},
    {TENON_TYPE_BF16, GPU_BF16, NULL, NULL},
    {TENON_TYPE_Q4_0, GPU_Q4_0, split_q4_0, NULL},
    {TENON_TYPE_Q4_1, GPU_Q4_1, split_q4_1, NULL},
    {TENON_TYPE_Q5_0, GPU_Q5_0, split_q5_0, NULL},
    {TENON_TYPE_Q5_1, GPU_Q5_1, split_q5_1, NULL},
    {TENON_TYPE_Q8_0, GPU_Q8_0, split_q8_0, NULL},
    {TENON_TYPE_Q2_K, GPU_Q2_K, split_q2_k, NULL},
    {TENON_TYPE_Q3_K, GPU_Q3_K, split_q3_k, NULL},
    {TENON_TYPE_Q4_K, GPU_Q4_K, split_q4_k, NULL},
    {TENON_TYPE_Q5_K, GPU_Q5_K, split_q5_k, NULL},
    {TENON_TYPE_Q6_K, GPU_Q6_K, split_q6_k, NULL},
    {TENON_TYPE_IQ4_NL, GPU_IQ4_NL, split_iq4_nl, NULL},
    {TENON_TYPE_IQ4_XS, GPU_IQ4_XS, split_iq4_xs, NULL},
    {TENON_TYPE_MXFP4, GPU_MXFP4, split_mxfp4, NULL},
    {TENON_TYPE_MXFP4_PAIRED, GPU_MXFP4, split_mxfp4_paired, NULL},
    {TENON_TYPE_IQ1_S, GPU_IQ1_S, split_iq1_s, &tenon_iq1_codebook},
    {TENON_TYPE_IQ1_M, GPU_IQ1_M, split_iq1_m, &tenon_iq1_codebook},
    {TENON_TYPE_IQ2_XXS, GPU_IQ2_XXS, split_iq2_xxs, &tenon_iq2_xxs_codebook},
    {TENON_TYPE_IQ2_XS, GPU_IQ2_XS, split_iq2_xs, &tenon_iq2_xs_codebook},
    {TENON_TYPE_IQ2_S, GPU_IQ2_S, split_iq2_s, &tenon_iq2_s_codebook},
    {TENON_TYPE_IQ3_XXS, GPU_IQ3_XXS, split_iq3_xxs, &tenon_iq3_xxs_codebook},
    {TENON_TYPE_IQ3_S, GPU_IQ3_S, split_iq3_s, &tenon_iq3_s_codebook},
};

const tenon_gpu_packing *tenon_gpu_packing_of(const tenon_type *type)
{
    for (size_t i = 0; i < TENON_COUNT(packings); i++) {
        if (packings[i].type_id == type->id)
            return &packings[i];
    }
    return NULL;
}
