/* Reading the blocks of the types that take their weights from large codebooks. sdk/types/i_quants.c describes them. */
#ifndef TENON_CPU_MATMUL_ENTRIES_H
#define TENON_CPU_MATMUL_ENTRIES_H

#include "matmul/prefetch.h"
#include "sdk/types/blocks.h"
#include "sdk/types/codebooks.h"

#define OCTETS 4U

struct codebook_type {
    uint32_t id;
    const tenon_codebook *book;
    uint32_t width; /* the book's, as a constant */
    float unit;     /* of the integers that the weights are made of */
};

/* Calls a SPECIALISED function with a constant struct codebook_type. */
#define FOR_CODEBOOK(id, book, width, unit, function, ...)                                                             \
    case id:                                                                                                           \
        function((struct codebook_type){id, &(book), width, unit}, __VA_ARGS__);                                       \
        break

#define FOR_EVERY_CODEBOOK(function, ...)                                                                              \
    FOR_CODEBOOK(TENON_TYPE_IQ1_S, tenon_iq1_codebook, 8, 0.125F, function, __VA_ARGS__);                              \
    FOR_CODEBOOK(TENON_TYPE_IQ1_M, tenon_iq1_codebook, 8, 0.125F, function, __VA_ARGS__);                              \
    FOR_CODEBOOK(TENON_TYPE_IQ2_XXS, tenon_iq2_xxs_codebook, 8, 0.125F, function, __VA_ARGS__);                        \
    FOR_CODEBOOK(TENON_TYPE_IQ2_XS, tenon_iq2_xs_codebook, 8, 0.125F, function, __VA_ARGS__);                          \
    FOR_CODEBOOK(TENON_TYPE_IQ2_S, tenon_iq2_s_codebook, 8, 0.125F, function, __VA_ARGS__);                            \
    FOR_CODEBOOK(TENON_TYPE_IQ3_XXS, tenon_iq3_xxs_codebook, 4, 0.25F, function, __VA_ARGS__);                         \
    FOR_CODEBOOK(TENON_TYPE_IQ3_S, tenon_iq3_s_codebook, 4, 1, function, __VA_ARGS__)

/* A slice of one row. */
struct entries {
    int indices[2 * OCTETS]; /* into the codebook: as many as fill the slice */
    uint32_t signs;          /* a bit for each weight */
    int factors[2];          /* for each half: n stands for 2n + 1 */
};

/* These add a shift to their levels, and their signs are the shift's. */
SPECIALISED bool is_ternary(struct codebook_type type)
{
    return type.id == TENON_TYPE_IQ1_S || type.id == TENON_TYPE_IQ1_M;
}

/* A character for each weight, whose low four bits choose its level. */
SPECIALISED const uint8_t *digits_of(struct codebook_type type, int index)
{
    return (const uint8_t *)type.book->entries + (size_t)index * (type.width + 1);
}

/* Ternary levels count in eighths, to make their shift whole. */
SPECIALISED void read_levels(struct codebook_type type, int8_t levels[16])
{
    for (size_t i = 0; i < 8; i++)
        levels[i] = levels[i + 8] = (int8_t)(type.book->levels[i] * (is_ternary(type) ? 8.0F : 1.0F));
}

/* Gives each byte of seven signs the eighth that makes their number even. */
SPECIALISED uint32_t with_parity(uint32_t signs)
{
    uint32_t folded = signs ^ signs << 4;
    folded ^= folded << 2;
    folded ^= folded << 1;
    return signs | (folded & 0x80808080U);
}

SPECIALISED void set_factors(struct entries *entries, int first, int second)
{
    entries->factors[0] = first;
    entries->factors[1] = second;
}

/* From a word of four fields of seven signs, and a factor. */
SPECIALISED void read_signs_and_factor(uint32_t word, struct entries *entries)
{
    const uint32_t pairs = (word & 0x3FFF) | (word << 2 & 0x3FFF0000);
    entries->signs = with_parity((pairs & 0x007F007F) | (pairs << 1 & 0x7F007F00));
    set_factors(entries, tenon_bit_field(word, 28, 4), tenon_bit_field(word, 28, 4));
}

SPECIALISED void read_iq2_xxs(const uint8_t *block, size_t slice, struct entries *entries)
{
    const uint8_t *bytes = block + 2 + 8 * slice;
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries->indices[i] = bytes[i];
    read_signs_and_factor(tenon_u32_at(bytes + 4), entries);
}

SPECIALISED void read_iq2_xs(const uint8_t *block, size_t slice, struct entries *entries)
{
    uint32_t signs = 0;
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++) {
        const uint32_t word = tenon_u16_at(block + 2 + 8 * slice + 2 * i);
        entries->indices[i] = tenon_bit_field(word, 0, 9);
        signs |= word >> 9 << 8 * i;
    }
    entries->signs = with_parity(signs);
    set_factors(entries, block[66 + slice] & 0x0F, block[66 + slice] >> 4);
}

SPECIALISED void read_iq2_s(const uint8_t *block, size_t slice, struct entries *entries)
{
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries->indices[i] = block[2 + 4 * slice + i] + 256 * tenon_bit_field(block[66 + slice], 2 * (int)i, 2);
    entries->signs = tenon_u32_at(block + 34 + 4 * slice);
    set_factors(entries, block[74 + slice] & 0x0F, block[74 + slice] >> 4);
}

SPECIALISED void read_iq3_xxs(const uint8_t *block, size_t slice, struct entries *entries)
{
    UNROLLED
    for (size_t i = 0; i < 2 * OCTETS; i++)
        entries->indices[i] = block[2 + 8 * slice + i];
    read_signs_and_factor(tenon_u32_at(block + 66 + 4 * slice), entries);
}

SPECIALISED void read_iq3_s(const uint8_t *block, size_t slice, struct entries *entries)
{
    UNROLLED
    for (size_t i = 0; i < 2 * OCTETS; i++)
        entries->indices[i] = block[2 + 8 * slice + i] + 256 * tenon_bit_field(block[66 + slice], (int)i, 1);
    entries->signs = tenon_u32_at(block + 74 + 4 * slice);
    const int factor = tenon_bit_field(tenon_u32_at(block + 106), 4 * (int)slice, 4);
    set_factors(entries, factor, factor);
}

SPECIALISED void read_iq1_s(const uint8_t *block, size_t slice, struct entries *entries)
{
    const uint32_t word = tenon_u16_at(block + 34 + 2 * slice);
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries->indices[i] = block[2 + 4 * slice + i] + 256 * tenon_bit_field(word, 3 * (int)i, 3);
    entries->signs = 0 - (word >> 15);
    set_factors(entries, tenon_bit_field(word, 12, 3), tenon_bit_field(word, 12, 3));
}

SPECIALISED void read_iq1_m(const uint8_t *block, size_t slice, struct entries *entries)
{
    const uint32_t nibbles = tenon_u16_at(block + 32 + 2 * slice);
    uint32_t signs = 0;
    UNROLLED
    for (int i = 0; i < 4; i++) {
        entries->indices[i] = block[4 * slice + (size_t)i] + 256 * tenon_bit_field(nibbles, 4 * i, 3);
        signs |= (uint32_t)(0xFF * tenon_bit_field(nibbles, 4 * i + 3, 1)) << 8 * i;
    }
    entries->signs = signs;
    const uint32_t factors = (uint32_t)tenon_u16_at(block + 48 + slice / 2 * 2) >> slice % 2 * 6;
    set_factors(entries, tenon_bit_field(factors, 0, 3), tenon_bit_field(factors, 3, 3));
}

/* Returned by value, the entries would go through memory, and stall the loads that follow. */
SPECIALISED void read_entries(uint32_t type_id, const uint8_t *block, size_t slice, struct entries *entries)
{
    if (type_id == TENON_TYPE_IQ2_XXS)
        read_iq2_xxs(block, slice, entries);
    else if (type_id == TENON_TYPE_IQ2_XS)
        read_iq2_xs(block, slice, entries);
    else if (type_id == TENON_TYPE_IQ2_S)
        read_iq2_s(block, slice, entries);
    else if (type_id == TENON_TYPE_IQ3_XXS)
        read_iq3_xxs(block, slice, entries);
    else if (type_id == TENON_TYPE_IQ3_S)
        read_iq3_s(block, slice, entries);
    else if (type_id == TENON_TYPE_IQ1_S)
        read_iq1_s(block, slice, entries);
    else
        read_iq1_m(block, slice, entries);
}

/* The block's scale, as an F16. */
SPECIALISED uint16_t read_block_scale(uint32_t type_id, const uint8_t *block)
{
    if (type_id != TENON_TYPE_IQ1_M)
        return tenon_u16_at(block);
    int scale = 0;
    UNROLLED
    for (int i = 0; i < 4; i++)
        scale |= block[49 + 2 * i] >> 4 << 4 * i;
    return (uint16_t)scale;
}

/* The last row stands in for any that the panel lacks. Also asks for the block that lies `rows_ahead` further on. */
SPECIALISED const uint8_t *find_block(const struct stored_panel *panel, size_t row, size_t chunk, size_t rows_ahead)
{
    const size_t block_bytes = panel->type->block_bytes;
    const size_t row_bytes = panel->columns / CHUNK_COLUMNS * block_bytes;
    const uint8_t *block = panel->data + tenon_min(row, panel->rows - 1) * row_bytes + chunk * block_bytes;
    prefetch_ahead(block, 2 * LINE_BYTES, rows_ahead * row_bytes);
    return block;
}

#endif
