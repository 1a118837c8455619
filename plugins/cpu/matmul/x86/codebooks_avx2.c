/* The types with large codebooks, which no packed layout holds in as few bytes, times activations of 8 bits.
 *
 * They stay as stored, so here a vector runs along a row, and eight rows are summed across their lanes together. */
#include "matmul/x86/codebooks.h"

struct codebook_type {
    uint32_t id;
    const tenon_codebook *book;
    float unit; /* of the integers that its weights are made of */
};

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

SPECIALISED bool is_ternary(uint32_t type_id)
{
    return type_id == TENON_TYPE_IQ1_S || type_id == TENON_TYPE_IQ1_M;
}

/* A table for a byte shuffle, which heeds only the low four bits of a digit: its value. Ternary levels count in
 * eighths, to make their shift whole. */
SPECIALISED __m256i levels_as_bytes(struct codebook_type type)
{
    const __m256 levels =
        _mm256_mul_ps(_mm256_loadu_ps(type.book->levels), _mm256_set1_ps(is_ternary(type.id) ? 8 : 1));
    const __m256i whole = _mm256_cvtps_epi32(levels);
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    return _mm256_broadcastsi128_si256(_mm_packs_epi16(words, words));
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
    const struct entries entries = read_entries(half->type.id, half->blocks[row], slice);
    const __m256i levels = _mm256_shuffle_epi8(half->levels, entries.digits);
    const __m256i signs = spread_signs(entries.signs);
    const __m256i factors =
        _mm256_blend_epi32(broadcast_odd(entries.factors[0]), broadcast_odd(entries.factors[1]), 0xF0);
    if (!is_ternary(half->type.id))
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
#pragma GCC unroll 1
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

/* The last row stands in for any that the panel lacks. */
SPECIALISED void find_blocks(struct half *half, const struct stored_panel *panel, size_t first_row, size_t chunk)
{
    const size_t block_bytes = panel->type->block_bytes;
    const size_t row_bytes = panel->columns / CHUNK_COLUMNS * block_bytes;
    uint16_t scales[HALF_ROWS];
    for (size_t row = 0; row < HALF_ROWS; row++) {
        half->blocks[row] = panel->data + tenon_min(first_row + row, panel->rows - 1) * row_bytes + chunk * block_bytes;
        scales[row] = read_block_scale(half->type.id, half->blocks[row]);
        prefetch(half->blocks[row], 2 * LINE_BYTES, HALF_ROWS * row_bytes);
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
#pragma GCC unroll 1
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
    struct half half = {.type = type, .levels = levels_as_bytes(type)};
#pragma GCC unroll 1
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
    case TENON_TYPE_IQ1_S:
        multiply((struct codebook_type){TENON_TYPE_IQ1_S, &tenon_iq1_codebook, 0.125F}, panel, batch, sums);
        break;
    case TENON_TYPE_IQ1_M:
        multiply((struct codebook_type){TENON_TYPE_IQ1_M, &tenon_iq1_codebook, 0.125F}, panel, batch, sums);
        break;
    case TENON_TYPE_IQ2_XXS:
        multiply((struct codebook_type){TENON_TYPE_IQ2_XXS, &tenon_iq2_xxs_codebook, 0.125F}, panel, batch, sums);
        break;
    case TENON_TYPE_IQ2_XS:
        multiply((struct codebook_type){TENON_TYPE_IQ2_XS, &tenon_iq2_xs_codebook, 0.125F}, panel, batch, sums);
        break;
    case TENON_TYPE_IQ2_S:
        multiply((struct codebook_type){TENON_TYPE_IQ2_S, &tenon_iq2_s_codebook, 0.125F}, panel, batch, sums);
        break;
    case TENON_TYPE_IQ3_XXS:
        multiply((struct codebook_type){TENON_TYPE_IQ3_XXS, &tenon_iq3_xxs_codebook, 0.25F}, panel, batch, sums);
        break;
    case TENON_TYPE_IQ3_S:
        multiply((struct codebook_type){TENON_TYPE_IQ3_S, &tenon_iq3_s_codebook, 1}, panel, batch, sums);
        break;
    default:
        break;
    }
}
