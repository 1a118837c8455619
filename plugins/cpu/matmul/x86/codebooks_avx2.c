/* Decoders for the types whose weights come from large codebooks, which no packed layout holds in as few bytes.
 * They give the same values as the types' own decoders, in sdk/types/i_quants.c, which describes the blocks. */
#include "matmul/x86/avx2.h"
#include "sdk/types/codebooks.h"

#define OCTETS 4U

/* A slice before its codebook's levels and its signs are applied. */
struct entries {
    __m256i digits;
    uint32_t signs;  /* a bit for each weight */
    float scales[2]; /* for each half */
};

SPECIALISED float f16_at(const uint8_t *bytes)
{
    return _cvtsh_ss(tenon_u16_at(bytes));
}

SPECIALISED float odd(int number)
{
    static const float odd_numbers[16] = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31};
    return odd_numbers[number];
}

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

/* From a word of four fields of seven signs, and a scale. */
SPECIALISED struct entries with_signs_and_scale(__m256i digits, uint32_t word, float block_scale)
{
    const uint32_t pairs = (word & 0x3FFF) | (word << 2 & 0x3FFF0000);
    const uint32_t bytes = (pairs & 0x007F007F) | (pairs << 1 & 0x7F007F00);
    const float scale = block_scale * odd(tenon_bit_field(word, 28, 4));
    return (struct entries){digits, with_parity(bytes), {scale, scale}};
}

SPECIALISED struct entries read_iq2_xxs(const uint8_t *block, size_t slice)
{
    const uint8_t *bytes = block + 2 + 8 * slice;
    const __m256i digits = gather_octets(&tenon_iq2_xxs_codebook, (int[]){bytes[0], bytes[1], bytes[2], bytes[3]});
    return with_signs_and_scale(digits, tenon_u32_at(bytes + 4), f16_at(block) * 0.125F);
}

SPECIALISED struct entries with_two_scales(__m256i digits, uint32_t signs, uint8_t nibbles, float block_scale)
{
    return (struct entries){digits, signs, {block_scale * odd(nibbles & 0x0F), block_scale * odd(nibbles >> 4)}};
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
    return with_two_scales(gather_octets(&tenon_iq2_xs_codebook, entries), with_parity(signs), block[66 + slice],
                           f16_at(block) * 0.125F);
}

SPECIALISED struct entries read_iq2_s(const uint8_t *block, size_t slice)
{
    int entries[OCTETS];
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries[i] = block[2 + 4 * slice + i] + 256 * tenon_bit_field(block[66 + slice], 2 * (int)i, 2);
    return with_two_scales(gather_octets(&tenon_iq2_s_codebook, entries), tenon_u32_at(block + 34 + 4 * slice),
                           block[74 + slice], f16_at(block) * 0.125F);
}

SPECIALISED struct entries read_iq3_xxs(const uint8_t *block, size_t slice)
{
    return with_signs_and_scale(gather_quartets(&tenon_iq3_xxs_codebook, block + 2 + 8 * slice, 0),
                                tenon_u32_at(block + 66 + 4 * slice), f16_at(block) * 0.25F);
}

SPECIALISED struct entries read_iq3_s(const uint8_t *block, size_t slice)
{
    const __m256i digits = gather_quartets(&tenon_iq3_s_codebook, block + 2 + 8 * slice, block[66 + slice]);
    const float scale = f16_at(block) * odd(tenon_bit_field(tenon_u32_at(block + 106), 4 * (int)slice, 4));
    return (struct entries){digits, tenon_u32_at(block + 74 + 4 * slice), {scale, scale}};
}

/* The ternary types count in eighths, and their signs are those of the shift. */
SPECIALISED struct entries read_iq1_s(const uint8_t *block, size_t slice)
{
    const uint32_t word = tenon_u16_at(block + 34 + 2 * slice);
    int entries[OCTETS];
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        entries[i] = block[2 + 4 * slice + i] + 256 * tenon_bit_field(word, 3 * (int)i, 3);
    const float scale = f16_at(block) * 0.125F * odd(tenon_bit_field(word, 12, 3));
    return (struct entries){gather_octets(&tenon_iq1_codebook, entries), 0 - (word >> 15), {scale, scale}};
}

SPECIALISED struct entries read_iq1_m(const uint8_t *block, size_t slice)
{
    const uint32_t nibbles = tenon_u16_at(block + 32 + 2 * slice);
    int entries[OCTETS];
    uint32_t signs = 0;
    int scale_bits = 0;
    UNROLLED
    for (int i = 0; i < 4; i++) {
        entries[i] = block[4 * slice + (size_t)i] + 256 * tenon_bit_field(nibbles, 4 * i, 3);
        signs |= (uint32_t)(0xFF * tenon_bit_field(nibbles, 4 * i + 3, 1)) << 8 * i;
        scale_bits |= block[49 + 2 * i] >> 4 << 4 * i;
    }
    const float scale = _cvtsh_ss((uint16_t)scale_bits) * 0.125F;
    const uint32_t factors = (uint32_t)tenon_u16_at(block + 48 + slice / 2 * 2) >> slice % 2 * 6;
    return (struct entries){gather_octets(&tenon_iq1_codebook, entries),
                            signs,
                            {scale * odd(tenon_bit_field(factors, 0, 3)), scale * odd(tenon_bit_field(factors, 3, 3))}};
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

/* A byte of -1 for each bit that is set, and of 1 for each that is not. */
SPECIALISED __m256i spread_signs(uint32_t signs)
{
    const int64_t each = 0x0101010101010101;
    const __m256i bits = _mm256_set1_epi64x((int64_t)UINT64_C(0x8040201008040201));
    const __m256i bytes =
        _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)signs), _mm256_setr_epi64x(0, each, 2 * each, 3 * each));
    return _mm256_or_si256(_mm256_cmpeq_epi8(_mm256_and_si256(bytes, bits), bits), _mm256_set1_epi8(1));
}

/* A table for a byte shuffle, which heeds only the low four bits of a digit: its value. */
SPECIALISED __m256i levels_as_bytes(const tenon_codebook *book, float unit)
{
    const __m256i levels = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(book->levels), _mm256_set1_ps(unit)));
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(levels), _mm256_extracti128_si256(levels, 1));
    return _mm256_broadcastsi128_si256(_mm_packs_epi16(words, words));
}

SPECIALISED void decode(uint32_t type_id, const tenon_codebook *book, size_t block_bytes, const uint8_t *block,
                        uint64_t count, float *weights)
{
    const bool is_ternary = type_id == TENON_TYPE_IQ1_S || type_id == TENON_TYPE_IQ1_M;
    const __m256i levels = levels_as_bytes(book, is_ternary ? 8 : 1);
    for (; count > 0; count--, block += block_bytes, weights += SUPER_COLUMNS) {
        _Alignas(32) int8_t codes[SUPER_COLUMNS];
        float scales[SUPER_COLUMNS / 16];
        prefetch(block, block_bytes, STREAM_AHEAD);
        UNROLLED
        for (size_t slice = 0; slice < CHUNK_SLICES; slice++) {
            const struct entries entries = read_entries(type_id, block, slice);
            const __m256i plain = _mm256_shuffle_epi8(levels, entries.digits);
            const __m256i signs = spread_signs(entries.signs);
            _mm256_store_si256((void *)(codes + slice * SLICE_COLUMNS),
                               is_ternary ? _mm256_add_epi8(plain, signs) : _mm256_sign_epi8(plain, signs));
            scales[2 * slice] = entries.scales[0];
            scales[2 * slice + 1] = entries.scales[1];
        }
        leave_in_memory();
        UNROLLED
        for (size_t i = 0; i < SUPER_COLUMNS; i += 8) {
            const __m256 octet = _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadu_si64(codes + i)));
            _mm256_storeu_ps(weights + i, _mm256_mul_ps(octet, _mm256_set1_ps(scales[i / 16])));
        }
    }
}

void decode_avx2(const tenon_type *type, const void *blocks, uint64_t count, float *weights)
{
    switch (type->id) {
    case TENON_TYPE_IQ2_XXS:
        decode(TENON_TYPE_IQ2_XXS, &tenon_iq2_xxs_codebook, 66, blocks, count, weights);
        break;
    case TENON_TYPE_IQ2_XS:
        decode(TENON_TYPE_IQ2_XS, &tenon_iq2_xs_codebook, 74, blocks, count, weights);
        break;
    case TENON_TYPE_IQ2_S:
        decode(TENON_TYPE_IQ2_S, &tenon_iq2_s_codebook, 82, blocks, count, weights);
        break;
    case TENON_TYPE_IQ3_XXS:
        decode(TENON_TYPE_IQ3_XXS, &tenon_iq3_xxs_codebook, 98, blocks, count, weights);
        break;
    case TENON_TYPE_IQ3_S:
        decode(TENON_TYPE_IQ3_S, &tenon_iq3_s_codebook, 110, blocks, count, weights);
        break;
    case TENON_TYPE_IQ1_S:
        decode(TENON_TYPE_IQ1_S, &tenon_iq1_codebook, 50, blocks, count, weights);
        break;
    case TENON_TYPE_IQ1_M:
        decode(TENON_TYPE_IQ1_M, &tenon_iq1_codebook, 56, blocks, count, weights);
        break;
    default:
        type->decode(blocks, count, weights);
    }
}
