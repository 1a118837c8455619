/* The types with large codebooks, which no packed layout holds in as few bytes, times activations of 8 bits.
 *
 * They stay as stored, so here a vector runs along a row, and eight rows are summed across their lanes together. */
#include "matmul/entries.h"
#include "matmul/x86/avx2.h"

/* A slice of one row. The instruction that multiplies bytes wants one of them unsigned, so the weights' signs are
 * moved to the activations. */
struct slice {
    __m256i magnitudes;
    __m256i signs;
    __m256i factors;
};

/* A chunk of half of a panel. */
struct half {
    struct codebook_type type;
    __m256i levels;
    const uint8_t *blocks[HALF_ROWS];
    __m256 scales;
};

/* Blends of broadcast loads cost less than insertions, and far less than a gather on AMD's processors. */
SPECIALISED __m256i gather_octets(struct codebook_type type, const int indices[OCTETS])
{
    __m256i octets[OCTETS];
    UNROLLED
    for (size_t i = 0; i < OCTETS; i++)
        octets[i] = _mm256_set1_epi64x((int64_t)tenon_u64_at(digits_of(type, indices[i])));
    return _mm256_blend_epi32(_mm256_blend_epi32(octets[0], octets[1], 0x0C),
                              _mm256_blend_epi32(octets[2], octets[3], 0xC0), 0xF0);
}

SPECIALISED __m256i gather_quartets(struct codebook_type type, const int indices[2 * OCTETS])
{
    int32_t words[2 * OCTETS];
    UNROLLED
    for (size_t i = 0; i < 2 * OCTETS; i++)
        memcpy(&words[i], digits_of(type, indices[i]), sizeof words[i]);
    return _mm256_setr_epi32(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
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

SPECIALISED __m256i broadcast_odd(int number)
{
    static const int16_t odd_pairs[16][2] = {{1, 1},   {3, 3},   {5, 5},   {7, 7},   {9, 9},   {11, 11},
                                             {13, 13}, {15, 15}, {17, 17}, {19, 19}, {21, 21}, {23, 23},
                                             {25, 25}, {27, 27}, {29, 29}, {31, 31}};
    return broadcast_word(odd_pairs[number]);
}

SPECIALISED struct slice read_slice(const struct half *half, size_t row, size_t slice)
{
    struct entries entries;
    read_entries(half->type.id, half->blocks[row], slice, &entries);
    const __m256i digits = half->type.width == 8 ? gather_octets(half->type, entries.indices)
                                                 : gather_quartets(half->type, entries.indices);
    const __m256i levels = _mm256_shuffle_epi8(half->levels, digits);
    const __m256i signs = spread_signs(entries.signs);
    const __m256i factors =
        _mm256_blend_epi32(broadcast_odd(entries.factors[0]), broadcast_odd(entries.factors[1]), 0xF0);
    if (!is_ternary(half->type))
        return (struct slice){levels, signs, factors};
    const __m256i shifted = _mm256_add_epi8(levels, signs);
    return (struct slice){_mm256_abs_epi8(shifted), shifted, factors};
}

SPECIALISED sums32 add_slice(sums32 total, struct slice weights, __m256i x)
{
    const __m256i pairs = _mm256_maddubs_epi16(weights.magnitudes, _mm256_sign_epi8(x, weights.signs));
    return add_32(total, _mm256_madd_epi16(pairs, weights.factors));
}

/* Lane n of the result is the sum of the lanes of `totals[n]`. */
SPECIALISED __m256 sum_across(const __m256i totals[HALF_ROWS])
{
    const __m256i low =
        _mm256_hadd_epi32(_mm256_hadd_epi32(totals[0], totals[1]), _mm256_hadd_epi32(totals[2], totals[3]));
    const __m256i high =
        _mm256_hadd_epi32(_mm256_hadd_epi32(totals[4], totals[5]), _mm256_hadd_epi32(totals[6], totals[7]));
    return _mm256_cvtepi32_ps(
        _mm256_add_epi32(_mm256_blend_epi32(low, high, 0xF0), _mm256_permute2x128_si256(low, high, 0x21)));
}

/* `unpacked` is NULL to read the blocks themselves. */
SPECIALISED __m256 multiply_half(const struct half *half, struct slice (*unpacked)[CHUNK_SLICES],
                                 const struct super_chunk *x)
{
    __m256i totals[HALF_ROWS];
    ROLLED
    for (size_t row = 0; row < HALF_ROWS; row++) {
        sums32 total = {0};
        UNROLLED
        for (size_t slice = 0; slice < CHUNK_SLICES; slice++)
            total = add_slice(total, unpacked ? unpacked[row][slice] : read_slice(half, row, slice),
                              load_256(x->values + slice * SLICE_COLUMNS));
        totals[row] = (__m256i)total;
    }
    return _mm256_mul_ps(sum_across(totals), half->scales);
}

SPECIALISED void find_blocks(struct half *half, const struct stored_panel *panel, size_t first_row, size_t chunk)
{
    uint16_t scales[HALF_ROWS];
    for (size_t row = 0; row < HALF_ROWS; row++) {
        half->blocks[row] = find_block(panel, first_row + row, chunk, HALF_ROWS);
        scales[row] = read_block_scale(half->type.id, half->blocks[row]);
    }
    half->scales = _mm256_mul_ps(_mm256_cvtph_ps(load_128(scales)), _mm256_set1_ps(half->type.unit));
}

SPECIALISED void multiply_chunk(const struct half *half, const struct batch *batch, uint32_t chunk, size_t which,
                                struct panel_sums *sums)
{
    if (batch->count == 1) {
        const struct super_chunk *x = batch_chunk(batch, 0, chunk);
        add_product(sums, which, multiply_half(half, NULL, x), _mm256_set1_ps(x->scale));
        return;
    }
    struct slice unpacked[HALF_ROWS][CHUNK_SLICES];
    ROLLED
    for (size_t row = 0; row < HALF_ROWS; row++) {
        UNROLLED
        for (size_t slice = 0; slice < CHUNK_SLICES; slice++)
            unpacked[row][slice] = read_slice(half, row, slice);
    }
    for (uint32_t member = 0; member < batch->count; member++) {
        const struct super_chunk *x = batch_chunk(batch, member, chunk);
        add_product(&sums[member], which, multiply_half(half, unpacked, x), _mm256_set1_ps(x->scale));
    }
}

SPECIALISED void multiply(struct codebook_type type, const struct stored_panel *panel, const struct batch *batch,
                          struct panel_sums *sums)
{
    int8_t levels[16];
    read_levels(type, levels);
    struct half half = {.type = type, .levels = _mm256_broadcastsi128_si256(load_128(levels))};
    ROLLED
    for (size_t which = 0; which * HALF_ROWS < panel->rows; which++) {
        for (uint32_t chunk = 0; chunk < panel->columns / CHUNK_COLUMNS; chunk++) {
            find_blocks(&half, panel, which * HALF_ROWS, chunk);
            multiply_chunk(&half, batch, chunk, which, sums);
        }
    }
}

void multiply_codebooks_avx2(const struct stored_panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    switch (panel->type->id) {
        FOR_EVERY_CODEBOOK(multiply, panel, batch, sums);
    default:
        break;
    }
}
