#include "matmul/fields.h"

#include <string.h>

#include "sdk/types/blocks.h"

/* Sets `count` codes to a field of `bits` bits, from bit `first`, of as many bytes. */
SPECIALISED void take_bits(uint8_t *restrict codes, const uint8_t *restrict bytes, size_t count, uint32_t first,
                           uint32_t bits)
{
    ROLLED
    for (size_t i = 0; i < count; i += sizeof(uint32_t)) {
        const uint32_t word = (tenon_u32_at(bytes + i) >> first) & EACH_BYTE((1U << bits) - 1);
        memcpy(codes + i, &word, sizeof word);
    }
}

/* The same for a slice's high bits, which go above `low_bits`. */
SPECIALISED void add_high_bits(uint8_t *restrict codes, const uint8_t *restrict bytes, uint32_t first, uint32_t bits,
                               uint32_t low_bits)
{
    uint8_t high[SLICE_COLUMNS];
    take_bits(high, bytes, SLICE_COLUMNS, first, bits);
    for (size_t i = 0; i < SLICE_COLUMNS; i++)
        codes[i] |= (uint8_t)(high[i] << low_bits);
}

/* A slice in 16 bytes, whose low halves come first. */
static inline void take_nibbles(uint8_t *restrict codes, const uint8_t *restrict bytes)
{
    take_bits(codes, bytes, 16, 0, 4);
    take_bits(codes + 16, bytes, 16, 4, 4);
}

static inline void add_fifth_bits(uint8_t *codes, uint32_t bits)
{
    for (size_t i = 0; i < SLICE_COLUMNS; i += STEP_COLUMNS) {
        /* The product has a copy of the four bits at every seventh place, so bit n of them lands in byte n. */
        const uint32_t spread = ((bits >> i & 0x0F) * 0x00204081U) & EACH_BYTE(1);
        const uint32_t word = tenon_u32_at(codes + i) | spread << 4;
        memcpy(codes + i, &word, sizeof word);
    }
}

/* IQ4_NL too. */
static void split_q4_0(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    take_nibbles(fields->codes, block + 2);
}

static void split_q4_1(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    fields->minimum = tenon_u16_at(block + 2);
    take_nibbles(fields->codes, block + 4);
}

static void split_q5_0(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    take_nibbles(fields->codes, block + 6);
    add_fifth_bits(fields->codes, tenon_u32_at(block + 2));
}

static void split_q5_1(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    fields->minimum = tenon_u16_at(block + 2);
    take_nibbles(fields->codes, block + 8);
    add_fifth_bits(fields->codes, tenon_u32_at(block + 4));
}

static void split_q8_0(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    memcpy(fields->codes, block + 2, SLICE_COLUMNS);
}

static void split_mxfp4(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = block[0];
    take_nibbles(fields->codes, block + 1);
}

static void split_mxfp4_paired(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = block[0];
    for (size_t i = 0; i < SLICE_COLUMNS / 2; i++) {
        fields->codes[2 * i] = block[1 + i] & 0x0F;
        fields->codes[2 * i + 1] = block[1 + i] >> 4;
    }
}

/* Each run of 32 bytes holds four slices. */
static inline void take_pairs_of_bits(uint8_t *restrict codes, const uint8_t *restrict bytes)
{
    for (uint32_t slice = 0; slice < 8; slice++)
        take_bits(codes + slice * SLICE_COLUMNS, bytes + slice / 4 * 32, SLICE_COLUMNS, slice % 4 * 2, 2);
}

static void split_q2_k(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block + 80);
    fields->minimum = tenon_u16_at(block + 82);
    memcpy(fields->factors, block, 16);
    take_pairs_of_bits(fields->codes, block + 16);
}

static void split_q3_k(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block + 108);
    for (int group = 0; group < 16; group++) {
        const int low = tenon_bit_field(block[96 + group % 8], group / 8 * 4, 4);
        const int high = tenon_bit_field(block[104 + group % 4], group / 4 * 2, 2);
        fields->factors[group] = (uint8_t)(low + 16 * high - 32);
    }
    take_pairs_of_bits(fields->codes, block + 32);
    for (uint32_t slice = 0; slice < 8; slice++)
        add_high_bits(fields->codes + slice * SLICE_COLUMNS, block, slice, 1, 2);
}

/* What Q4_K and Q5_K have in common. */
static inline void split_k_nibbles(const uint8_t *restrict block, size_t codes_at, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    fields->minimum = tenon_u16_at(block + 2);
    const uint32_t last_nibbles = tenon_u32_at(block + 12);
    for (size_t kind = 0; kind < 2; kind++) { /* the factors of the codes, then those of the minimums */
        const uint32_t word = tenon_u32_at(block + 4 + 4 * kind);
        const uint32_t factors[2] = {word & EACH_BYTE(0x3F),
                                     (last_nibbles >> 4 * kind & EACH_BYTE(0x0F)) | (word >> 2 & EACH_BYTE(0x30))};
        memcpy(fields->factors + 8 * kind, factors, sizeof factors);
    }
    for (uint32_t slice = 0; slice < 8; slice++)
        take_bits(fields->codes + slice * SLICE_COLUMNS, block + codes_at + slice / 2 * 32, 32, slice % 2 * 4, 4);
}

static void split_q4_k(const uint8_t *restrict block, struct fields *restrict fields)
{
    split_k_nibbles(block, 16, fields);
}

static void split_q5_k(const uint8_t *restrict block, struct fields *restrict fields)
{
    split_k_nibbles(block, 48, fields);
    for (uint32_t slice = 0; slice < 8; slice++)
        add_high_bits(fields->codes + slice * SLICE_COLUMNS, block + 16, slice, 1, 4);
}

static void split_q6_k(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block + 208);
    memcpy(fields->factors, block + 192, 16);
    for (uint32_t slice = 0; slice < 8; slice++) {
        uint8_t *codes = fields->codes + slice * SLICE_COLUMNS;
        take_bits(codes, block + slice / 4 * 64 + slice % 2 * 32, SLICE_COLUMNS, slice / 2 % 2 * 4, 4);
        add_high_bits(codes, block + 128 + slice / 4 * 32, slice % 4 * 2, 2, 4);
    }
}

static void split_iq4_xs(const uint8_t *restrict block, struct fields *restrict fields)
{
    fields->scale = tenon_u16_at(block);
    for (int slice = 0; slice < 8; slice++) {
        const int low = tenon_bit_field(tenon_u32_at(block + 4), 4 * slice, 4);
        const int high = tenon_bit_field(tenon_u16_at(block + 2), 2 * slice, 2);
        fields->factors[slice] = (uint8_t)(low + 16 * high - 32);
        take_nibbles(fields->codes + 32 * slice, block + 8 + 16 * slice);
    }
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
