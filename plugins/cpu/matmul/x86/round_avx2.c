/* Rounding activations to each family's integers. */
#include "matmul/x86/avx2.h"

#include "matmul/generic/round.h"

/* Sixteen values as 16 bits. Their steps come in the order 0, 2, 1, 3. */
SPECIALISED __m256i round_to_words(const float *x, __m256 inverse)
{
    return _mm256_packs_epi32(_mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(x), inverse)),
                              _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(x + 8), inverse)));
}

/* Stores a slice as bytes. Each half of the result starts with two sums for that half of the slice: of the first
 * two values of its steps, and of the last two. Both are negated. */
SPECIALISED __m256i round_to_bytes(const float *x, __m256 inverse, int8_t *values)
{
    const __m256i shuffled = _mm256_packs_epi16(round_to_words(x, inverse), round_to_words(x + 16, inverse));
    const __m256i bytes = _mm256_permutevar8x32_epi32(shuffled, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    _mm256_storeu_si256((void *)values, bytes);

    const __m256i four = _mm256_maddubs_epi16(_mm256_set1_epi8(1), bytes);
    const __m256i two = _mm256_add_epi16(four, _mm256_unpackhi_epi64(four, four));
    return _mm256_sub_epi16(_mm256_setzero_si256(), _mm256_add_epi16(two, _mm256_srli_epi64(two, 32)));
}

/* Stores the centring, and returns the two sums added up. */
SPECIALISED int16_t store_centring(__m128i sums, int centre, int16_t centring[2])
{
    _mm_storeu_si32(centring, _mm_slli_epi16(sums, __builtin_ctz((unsigned)centre)));
    return (int16_t)_mm_cvtsi128_si32(_mm_add_epi16(sums, _mm_srli_epi32(sums, 16)));
}

void round_small_avx2(const float *x, uint32_t count, void *chunk)
{
    struct small_chunk *rounded = chunk;
    for (size_t slice = 0; slice < count / SLICE_COLUMNS; slice++, x += SLICE_COLUMNS) {
        const struct scaling scaling = find_scaling(x, SLICE_COLUMNS, BYTE_LIMIT);
        const __m256i halves = round_to_bytes(x, scaling.inverse, rounded->values + slice * SLICE_COLUMNS);
        const __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
        const int16_t negated_sum = store_centring(sums, SMALL_CENTRE, rounded->centring[slice]);
        rounded->scales[slice] = scaling.scale;
        rounded->scaled_sums[slice] = scaling.scale * (float)-negated_sum;
    }
}

void round_super_avx2(const float *x, uint32_t count, void *chunk)
{
    struct super_chunk *rounded = chunk;
    const struct scaling scaling = find_scaling(x, count, BYTE_LIMIT);
    rounded->scale = scaling.scale;
    for (size_t slice = 0; slice < CHUNK_SLICES; slice++, x += SLICE_COLUMNS) {
        const __m256i halves = round_to_bytes(x, scaling.inverse, rounded->values + slice * SLICE_COLUMNS);
        int16_t *sums = rounded->negated_sums_of_16 + 2 * slice;
        sums[0] = store_centring(_mm256_castsi256_si128(halves), SUPER_CENTRE, rounded->centring[2 * slice]);
        sums[1] = store_centring(_mm256_extracti128_si256(halves, 1), SUPER_CENTRE, rounded->centring[2 * slice + 1]);
        rounded->negated_sums_of_32[slice] = (int16_t)(sums[0] + sums[1]);
    }
}

void round_wide_avx2(const float *x, uint32_t count, void *chunk)
{
    const __m128i evens_first = _mm_setr_epi8(0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15);
    struct wide_chunk *rounded = chunk;
    for (size_t slice = 0; slice < count / SLICE_COLUMNS; slice++) {
        const struct scaling scaling = find_scaling(x + slice * SLICE_COLUMNS, SLICE_COLUMNS, WIDE_LIMIT);
        __m256i eight = _mm256_setzero_si256();
        for (size_t first = slice * SLICE_COLUMNS; first < (slice + 1) * SLICE_COLUMNS; first += 16) {
            const __m256i words =
                _mm256_permute4x64_epi64(round_to_words(x + first, scaling.inverse), _MM_SHUFFLE(3, 1, 2, 0));
            _mm256_storeu_si256((void *)(rounded->values + first),
                                _mm256_shuffle_epi8(words, _mm256_broadcastsi128_si256(evens_first)));
            eight = _mm256_sub_epi32(eight, _mm256_madd_epi16(words, _mm256_srli_epi32(words, 16)));
        }
        rounded->pair_products[slice] = ints_sum((vec_ints)eight);
        rounded->scales[slice] = scaling.scale;
    }
}
