/* FAMILY_WIDE: signed bytes times activations of 12 bits, in 16-bit lanes.
 *
 * Two products of full bytes can overflow 16 bits, so these weights would take two multiplications for each step.
 * A tile gets by with one, through Winograd's identity for an even column e and the odd one o after it:
 *
 *     we xe + wo xo = (we + xo)(wo + xe) - we wo - xe xo
 *
 * The last two terms belong to the weights alone and to the activations alone, and are worked out once. */
#include "matmul/x86/avx2.h"

/* Eight sums, four of weights, two of activations and two for their sums fill the registers. */
#define TILE_VECTORS 4U

/* Two columns for each row. */
struct step {
    __m256i even;
    __m256i odd;
};

struct unpacked_slice {
    struct step steps[SLICE_STEPS][HALVES];
    __m256i pair_products[HALVES]; /* negated, like the activations' */
    __m256 scales[HALVES];
};

SPECIALISED struct step broadcast_step(const struct wide_chunk *x, size_t slice, size_t step)
{
    const int16_t *values = x->values + slice * SLICE_COLUMNS + step * STEP_COLUMNS;
    return (struct step){broadcast_word(values), broadcast_word(values + 2)};
}

SPECIALISED void add_scaled(struct panel_sums *sums, size_t half, __m256i total, __m256 scales, float x_scale)
{
    add_product(sums, half, _mm256_cvtepi32_ps(total), _mm256_mul_ps(scales, _mm256_set1_ps(x_scale)));
}

/* For one vector, straight from the packed weights. They stay in the high bytes of their lanes, which saves shifts. */
SPECIALISED void multiply_one(const struct format *format, const unsigned char *packed, size_t slice,
                              const struct wide_chunk *x, struct panel_sums *sums)
{
    const unsigned char *lines = lines_of_slice(format, packed, slice);
    sums32 totals[HALVES] = {0};
    prefetch_for_slice(format, packed, slice, 1);
    UNROLLED
    for (size_t step = 0; step < SLICE_STEPS; step++) {
        const struct step values = broadcast_step(x, slice, step);
        UNROLLED
        for (size_t half = 0; half < HALVES; half++) {
            const __m256i codes = read_codes(format, lines, step, half);
            const __m256i even = _mm256_madd_epi16(_mm256_slli_epi16(codes, 8), values.even);
            const __m256i odd = _mm256_madd_epi16(_mm256_and_si256(codes, _mm256_set1_epi16(-256)), values.odd);
            totals[half] = add_32(totals[half], _mm256_add_epi32(even, odd));
        }
    }
    UNROLLED
    for (size_t half = 0; half < HALVES; half++)
        add_scaled(sums, half, _mm256_srai_epi32((__m256i)totals[half], 8),
                   read_group_scales(format, packed, slice, half), x->scales[slice]);
}

SPECIALISED void unpack(const struct format *format, const unsigned char *packed, size_t slice,
                        struct unpacked_slice *unpacked)
{
    const unsigned char *lines = lines_of_slice(format, packed, slice);
    UNROLLED
    for (size_t half = 0; half < HALVES; half++) {
        __m256i products = _mm256_setzero_si256();
        UNROLLED
        for (size_t step = 0; step < SLICE_STEPS; step++) {
            const __m256i codes = read_codes(format, lines, step, half);
            const struct step weights = {_mm256_srai_epi16(_mm256_slli_epi16(codes, 8), 8),
                                         _mm256_srai_epi16(codes, 8)};
            unpacked->steps[step][half] = weights;
            products = _mm256_sub_epi32(products, _mm256_madd_epi16(weights.even, weights.odd));
        }
        unpacked->pair_products[half] = products;
        unpacked->scales[half] = read_group_scales(format, packed, slice, half);
    }
}

SPECIALISED void multiply_tile(const struct unpacked_slice *unpacked, size_t slice, const struct wide_chunk *x,
                               struct panel_sums *sums)
{
    sums32 totals[TILE_VECTORS][HALVES];
    UNROLLED
    for (size_t vector = 0; vector < TILE_VECTORS; vector++) {
        UNROLLED
        for (size_t half = 0; half < HALVES; half++)
            totals[vector][half] = (sums32)_mm256_add_epi32(unpacked->pair_products[half],
                                                            broadcast_word(&x[vector].pair_products[slice]));
    }
    UNROLLED
    for (size_t step = 0; step < SLICE_STEPS; step++) {
        const struct step *weights = unpacked->steps[step];
        UNROLLED
        for (size_t vector = 0; vector < TILE_VECTORS; vector++) {
            const struct step values = broadcast_step(&x[vector], slice, step);
            UNROLLED
            for (size_t half = 0; half < HALVES; half++) {
                const __m256i product = _mm256_madd_epi16(_mm256_add_epi16(weights[half].even, values.odd),
                                                          _mm256_add_epi16(weights[half].odd, values.even));
                totals[vector][half] = add_32(totals[vector][half], product);
            }
        }
    }
    UNROLLED
    for (size_t vector = 0; vector < TILE_VECTORS; vector++) {
        const float x_scale = x[vector].scales[slice];
        UNROLLED
        for (size_t half = 0; half < HALVES; half++)
            add_scaled(&sums[vector], half, (__m256i)totals[vector][half], unpacked->scales[half], x_scale);
    }
}

SPECIALISED void multiply(enum layout layout, const struct panel *panel, const struct batch *batch,
                          struct panel_sums *sums)
{
    const struct format *format = &formats[layout];
    const uint32_t tiled = batch->count / TILE_VECTORS * TILE_VECTORS;
    for (uint32_t chunk = 0; chunk < panel_chunks(panel); chunk++) {
        const unsigned char *packed = panel->data + chunk * chunk_bytes(format);
        const size_t slices = chunk_columns(panel, chunk) / SLICE_COLUMNS;
        struct unpacked_slice unpacked[CHUNK_SLICES];
        for (size_t slice = 0; tiled > 0 && slice < slices; slice++)
            unpack(format, packed, slice, &unpacked[slice]);
        for (uint32_t member = 0; member < tiled; member += TILE_VECTORS) {
            const struct wide_chunk *x = batch_chunk(batch, member, chunk);
            ROLLED
            for (size_t slice = 0; slice < slices; slice++) {
                prefetch_for_slice(format, packed, slice, TILE_VECTORS);
                prefetch_next_tile(x, TILE_VECTORS * sizeof *x, slice);
                multiply_tile(&unpacked[slice], slice, x, &sums[member]);
                leave_in_memory();
            }
        }
        for (uint32_t member = tiled; member < batch->count; member++) {
            const struct wide_chunk *x = batch_chunk(batch, member, chunk);
            ROLLED
            for (size_t slice = 0; slice < slices; slice++)
                multiply_one(format, packed, slice, x, &sums[member]);
        }
    }
}

void multiply_wide_avx2(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    switch (panel->layout) {
        FOR_LAYOUT(LAYOUT_Q8_0, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_IQ4_NL, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_IQ4_XS, multiply, panel, batch, sums);
    default:
        break;
    }
}
