#include "matmul/fields.h"

SPECIALISED void take_bits(quad *steps, const quad *words, size_t count, uint32_t first, uint32_t bits)
{
    UNROLLED
    for (size_t i = 0; i < count; i++)
        steps[i] = quad_bits(words[i], first, bits);
}

/* A slice's high bits, which go above `low_bits`. */
SPECIALISED void add_high_bits(quad *steps, const quad *words, uint32_t first, uint32_t bits, uint32_t low_bits)
{
    UNROLLED
    for (size_t i = 0; i < SLICE_STEPS; i++)
        steps[i] |= quad_bits(words[i], first, bits) << low_bits;
}

/* A slice in 16 bytes, whose low halves come first. */
SPECIALISED void take_nibbles(quad *steps, const struct quad_blocks *blocks, size_t at)
{
    quad words[4];
    quad_words_at(blocks, at, 4, words);
    take_bits(steps, words, 4, 0, 4);
    take_bits(steps + 4, words, 4, 4, 4);
}

/* Each of the four lowest fields of `bits` bits gets a byte of its own. */
SPECIALISED quad spread_fields(quad words, uint32_t bits)
{
    quad spread = {0};
    UNROLLED
    for (uint32_t i = 0; i < 4; i++)
        spread |= (words >> i * bits & ((1U << bits) - 1)) << 8 * i;
    return spread;
}

SPECIALISED void add_fifth_bits(quad *steps, quad bits)
{
    UNROLLED
    for (uint32_t i = 0; i < SLICE_STEPS; i++)
        steps[i] |= spread_fields(bits >> i * STEP_COLUMNS, 1) << 4;
}

/* Six bits that stand for -32 to 31, as signed bytes. */
SPECIALISED quad signed_factors(quad low_bits, quad high_bits)
{
    return (quad)((quad_bytes)(low_bits | high_bits << 4) - 32);
}

/* IQ4_NL too. */
static void split_q4_0(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    take_nibbles(fields->steps[0], blocks, 2);
}

static void split_q4_1(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    take_nibbles(fields->steps[0], blocks, 4);
}

static void split_q5_0(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    take_nibbles(fields->steps[0], blocks, 6);
    add_fifth_bits(fields->steps[0], quad_word_at(blocks, 2));
}

static void split_q5_1(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    take_nibbles(fields->steps[0], blocks, 8);
    add_fifth_bits(fields->steps[0], quad_word_at(blocks, 4));
}

static void split_q8_0(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    quad_words_at(blocks, 2, SLICE_STEPS, fields->steps[0]);
}

static void split_mxfp4(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    take_nibbles(fields->steps[0], blocks, 1);
}

static void split_mxfp4_paired(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    quad words[4];
    quad_words_at(blocks, 1, 4, words);
    UNROLLED
    for (uint32_t i = 0; i < SLICE_STEPS; i++)
        fields->steps[0][i] = spread_fields(words[i / 2] >> i % 2 * 16, 4);
}

/* Each run of 32 bytes holds 8 / bits slices, the first in its lowest bits. */
SPECIALISED void take_runs(struct fields *fields, const struct quad_blocks *blocks, size_t at, uint32_t bits)
{
    const uint32_t slices = 8 / bits;
    ROLLED
    for (size_t run = 0; run < bits; run++) {
        quad words[SLICE_STEPS];
        quad_words_at(blocks, at + run * SLICE_COLUMNS, SLICE_STEPS, words);
        UNROLLED
        for (uint32_t slice = 0; slice < slices; slice++)
            take_bits(fields->steps[run * slices + slice], words, SLICE_STEPS, slice * bits, bits);
    }
}

/* Bit n of 32 bytes is the top bit of slice n. */
SPECIALISED void add_top_bits(struct fields *fields, const struct quad_blocks *blocks, size_t at, uint32_t low_bits)
{
    quad words[SLICE_STEPS];
    quad_words_at(blocks, at, SLICE_STEPS, words);
    ROLLED
    for (uint32_t slice = 0; slice < 8; slice++)
        add_high_bits(fields->steps[slice], words, slice, 1, low_bits);
}

static void split_q2_k(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 80);
    quad_words_at(blocks, 0, 4, fields->factors);
    take_runs(fields, blocks, 16, 2);
}

static void split_q3_k(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 106) >> 16;
    const quad high_bits = quad_word_at(blocks, 104);
    for (uint32_t i = 0; i < 4; i++) {
        const quad low_bits = quad_word_at(blocks, 96 + i % 2 * 4);
        fields->factors[i] = signed_factors(quad_bits(low_bits, i / 2 * 4, 4), quad_bits(high_bits, i * 2, 2));
    }
    take_runs(fields, blocks, 32, 2);
    add_top_bits(fields, blocks, 0, 2);
}

/* What Q4_K and Q5_K have in common. */
SPECIALISED void split_k_nibbles(const struct quad_blocks *blocks, size_t codes_at, struct fields *fields)
{
    quad head[4];
    quad_words_at(blocks, 0, 4, head);
    fields->scales = head[0];
    for (uint32_t kind = 0; kind < 2; kind++) { /* the factors of the codes, then those of the minimums */
        fields->factors[2 * kind] = quad_bits(head[1 + kind], 0, 6);
        fields->factors[2 * kind + 1] = quad_bits(head[3], 4 * kind, 4) | quad_bits(head[1 + kind], 6, 2) << 4;
    }
    take_runs(fields, blocks, codes_at, 4);
}

static void split_q4_k(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    split_k_nibbles(blocks, 16, fields);
}

static void split_q5_k(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    split_k_nibbles(blocks, 48, fields);
    add_top_bits(fields, blocks, 16, 4);
}

/* Each half of a block has 64 bytes of low bits and 32 of high ones, for four slices. */
static void split_q6_k(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 206) >> 16;
    quad_words_at(blocks, 192, 4, fields->factors);
    ROLLED
    for (size_t half = 0; half < 2; half++) {
        quad low_bits[2 * SLICE_STEPS];
        quad high_bits[SLICE_STEPS];
        quad_words_at(blocks, half * 64, 2 * SLICE_STEPS, low_bits);
        quad_words_at(blocks, 128 + half * 32, SLICE_STEPS, high_bits);
        UNROLLED
        for (uint32_t slice = 0; slice < 4; slice++) {
            quad *steps = fields->steps[half * 4 + slice];
            take_bits(steps, low_bits + slice % 2 * SLICE_STEPS, SLICE_STEPS, slice / 2 * 4, 4);
            add_high_bits(steps, high_bits, slice * 2, 2, 4);
        }
    }
}

static void split_iq4_xs(const struct quad_blocks *restrict blocks, struct fields *restrict fields)
{
    fields->scales = quad_word_at(blocks, 0);
    const quad low_bits = quad_word_at(blocks, 4);
    const quad high_bits = fields->scales >> 16;
    for (uint32_t i = 0; i < 2; i++)
        fields->factors[i] = signed_factors(spread_fields(low_bits >> 16 * i, 4), spread_fields(high_bits >> 8 * i, 2));
    for (size_t slice = 0; slice < 8; slice++)
        take_nibbles(fields->steps[slice], blocks, 8 + 16 * slice);
}

static const struct packing packings[] = {
    {TENON_TYPE_F32, LAYOUT_F32, NULL},
    {TENON_TYPE_F16, LAYOUT_F16, NULL},
    {TENON_TYPE_BF16, LAYOUT_BF16, NULL},
    {TENON_TYPE_Q4_0, LAYOUT_Q4_0, split_q4_0},
    {TENON_TYPE_Q4_1, LAYOUT_Q4_1, split_q4_1},
    {TENON_TYPE_Q5_0, LAYOUT_Q5_0, split_q5_0},
    {TENON_TYPE_Q5_1, LAYOUT_Q5_1, split_q5_1},
    {TENON_TYPE_MXFP4, LAYOUT_MXFP4, split_mxfp4},
    {TENON_TYPE_MXFP4_PAIRED, LAYOUT_MXFP4, split_mxfp4_paired},
    {TENON_TYPE_Q2_K, LAYOUT_Q2_K, split_q2_k},
    {TENON_TYPE_Q3_K, LAYOUT_Q3_K, split_q3_k},
    {TENON_TYPE_Q4_K, LAYOUT_Q4_K, split_q4_k},
    {TENON_TYPE_Q5_K, LAYOUT_Q5_K, split_q5_k},
    {TENON_TYPE_Q6_K, LAYOUT_Q6_K, split_q6_k},
    {TENON_TYPE_Q8_0, LAYOUT_Q8_0, split_q8_0},
    {TENON_TYPE_IQ4_NL, LAYOUT_IQ4_NL, split_q4_0},
    {TENON_TYPE_IQ4_XS, LAYOUT_IQ4_XS, split_iq4_xs},
};

const struct packing *packing_for(const tenon_type *type)
{
    for (size_t i = 0; i < sizeof packings / sizeof *packings; i++) {
        if (packings[i].type_id == type->id)
            return &packings[i];
    }
    return NULL;
}
