/* Reading the blocks of the types that take their weights from large codebooks, with AVX2.
 * sdk/types/i_quants.c describes them. */
#ifndef TENON_CPU_MATMUL_X86_CODEBOOKS_H
#define TENON_CPU_MATMUL_X86_CODEBOOKS_H

#include "matmul/x86/avx2.h"
#include "sdk/types/codebooks.h"

#define OCTETS 4U

/* A slice of one row, before its codebook's levels and its signs are applied. */
struct entries {
    __m256i digits;
    uint32_t signs; /* a bit for each weight */
    int factors[2]; /* for each half: n stands for 2n + 1 */
};

/* Blends of broadcast loads cost less than insertions, and far less than a gather on AMD's processors. */
SPECIALISED __m256i gather_octets(const tenon_codebook *book, const int entries[OCTETS])
{
    __m256i octets[OCTETS];
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        octets[i] = _mm256_set1_epi64x((int64_t)tenon_u64_at((const uint8_t *)book->entries + (size_t)entries[i] * 9));
    return _mm256_blend_epi32(_mm256_blend_epi32(octets[0], octets[1], 0x0C),
                              _mm256_blend_epi32(octets[2], octets[3], 0xC0), 0xF0);
}

SPECIALISED __m256i gather_quartets(const tenon_codebook *book, const uint8_t *low_bytes, uint32_t ninth_bits)
{
    int32_t words[2 * OCTETS];
    UNROLLED
    for (int i = 0; i < 8; i++) {
        const size_t entry = low_bytes[i] + 256 * (size_t)tenon_bit_field(ninth_bits, i, 1);
        memcpy(&words[i], book->entries + entry * 5, sizeof words[i]);
    }
    return _mm256_setr_epi32(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
}

/* Gives each byte of seven signs the eighth that makes their number even. */
SPECIALISED uint32_t with_parity(uint32_t signs)
{
    uint32_t folded = signs ^ signs << 4;
    folded ^= folded << 2;
    folded ^= folded << 1;
    return signs | (folded & 0x80808080U);
}

/* From a word of four fields of seven signs, and a factor. */
SPECIALISED struct entries with_signs_and_factor(__m256i digits, uint32_t word)
{
    const uint32_t pairs = (word & 0x3FFF) | (word << 2 & 0x3FFF0000);
    const uint32_t bytes = (pairs & 0x007F007F) | (pairs << 1 & 0x7F007F00);
    const int factor = tenon_bit_field(word, 28, 4);
    return (struct entries){digits, with_parity(bytes), {factor, factor}};
}

SPECIALISED struct entries read_iq2_xxs(const uint8_t *block, size_t slice)
{
    const uint8_t *bytes = block + 2 + 8 * slice;
    const __m256i digits = gather_octets(&tenon_iq2_xxs_codebook, (int[]){bytes[0], bytes[1], bytes[2], bytes[3]});
    return with_signs_and_factor(digits, tenon_u32_at(bytes + 4));
}

SPECIALISED struct entries with_two_factors(__m256i digits, uint32_t signs, uint8_t nibbles)
{
    return (struct entries){digits, signs, {nibbles & 0x0F, nibbles >> 4}};
}

SPECIALISED struct entries read_iq2_xs(const uint8_t *block, size_t slice)
{
    int entries[OCTETS];
    uint32_t signs = 0;
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++) {
        const uint32_t word = tenon_u16_at(block + 2 + 8 * slice + 2 * i);
        entries[i] = tenon_bit_field(word, 0, 9);
        signs |= word >> 9 << 8 * i;
    }
    return with_two_factors(gather_octets(&tenon_iq2_xs_codebook, entries), with_parity(signs), block[66 + slice]);
}

SPECIALISED struct entries read_iq2_s(const uint8_t *block, size_t slice)
{
    int entries[OCTETS];
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries[i] = block[2 + 4 * slice + i] + 256 * tenon_bit_field(block[66 + slice], 2 * (int)i, 2);
    return with_two_factors(gather_octets(&tenon_iq2_s_codebook, entries), tenon_u32_at(block + 34 + 4 * slice),
                            block[74 + slice]);
}

SPECIALISED struct entries read_iq3_xxs(const uint8_t *block, size_t slice)
{
    return with_signs_and_factor(gather_quartets(&tenon_iq3_xxs_codebook, block + 2 + 8 * slice, 0),
                                 tenon_u32_at(block + 66 + 4 * slice));
}

SPECIALISED struct entries read_iq3_s(const uint8_t *block, size_t slice)
{
    const __m256i digits = gather_quartets(&tenon_iq3_s_codebook, block + 2 + 8 * slice, block[66 + slice]);
    const int factor = tenon_bit_field(tenon_u32_at(block + 106), 4 * (int)slice, 4);
    return (struct entries){digits, tenon_u32_at(block + 74 + 4 * slice), {factor, factor}};
}

/* The signs of the ternary types are those of their shift. */
SPECIALISED struct entries read_iq1_s(const uint8_t *block, size_t slice)
{
    const uint32_t word = tenon_u16_at(block + 34 + 2 * slice);
    int entries[OCTETS];
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries[i] = block[2 + 4 * slice + i] + 256 * tenon_bit_field(word, 3 * (int)i, 3);
    const int factor = tenon_bit_field(word, 12, 3);
    return (struct entries){gather_octets(&tenon_iq1_codebook, entries), 0 - (word >> 15), {factor, factor}};
}

SPECIALISED struct entries read_iq1_m(const uint8_t *block, size_t slice)
{
    const uint32_t nibbles = tenon_u16_at(block + 32 + 2 * slice);
    int entries[OCTETS];
    uint32_t signs = 0;
    UNROLLED
    for (int i = 0; i < 4; i++) {
        entries[i] = block[4 * slice + (size_t)i] + 256 * tenon_bit_field(nibbles, 4 * i, 3);
        signs |= (uint32_t)(0xFF * tenon_bit_field(nibbles, 4 * i + 3, 1)) << 8 * i;
    }
    const uint32_t factors = (uint32_t)tenon_u16_at(block + 48 + slice / 2 * 2) >> slice % 2 * 6;
    return (struct entries){gather_octets(&tenon_iq1_codebook, entries),
                            signs,
                            {tenon_bit_field(factors, 0, 3), tenon_bit_field(factors, 3, 3)}};
}

SPECIALISED struct entries read_entries(uint32_t type_id, const uint8_t *block, size_t slice)
{
    switch (type_id) {
    case TENON_TYPE_IQ2_XXS:
        return read_iq2_xxs(block, slice);
    case TENON_TYPE_IQ2_XS:
        return read_iq2_xs(block, slice);
    case TENON_TYPE_IQ2_S:
        return read_iq2_s(block, slice);
    case TENON_TYPE_IQ3_XXS:
        return read_iq3_xxs(block, slice);
    case TENON_TYPE_IQ3_S:
        return read_iq3_s(block, slice);
    case TENON_TYPE_IQ1_S:
        return read_iq1_s(block, slice);
    default:
        return read_iq1_m(block, slice);
    }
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

#endif
