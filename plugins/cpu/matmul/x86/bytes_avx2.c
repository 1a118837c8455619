/* FAMILY_SMALL and FAMILY_SUPER: unsigned codes times activations of 8 bits.
 *
 * One multiplication does a step for eight rows, and leaves two 16-bit sums for each. Those are added up for as long
 * as the true sum is sure to fit, and only then widened. On the way they may wrap, which does no harm. */
#include "matmul/x86/avx2.h"

/* Eight sums, two of weights, one of activations and one for a product leave four registers spare. */
#define TILE_VECTORS 4U

struct unpacked {
    __m256i codes[CHUNK_SLICES][SLICE_STEPS][HALVES];
};

/* A chunk of a panel, and of each of a few vectors. */
struct tile {
    const struct format *format;
    const unsigned char *packed;
    bool is_unpacked;
    const struct unpacked *unpacked;
    size_t vectors;
    const void *x; /* their chunks */
    struct panel_sums *sums;
};

SPECIALISED const struct small_chunk *small_x(const struct tile *tile, size_t vector)
{
    return (const struct small_chunk *)tile->x + vector;
}

SPECIALISED const struct super_chunk *super_x(const struct tile *tile, size_t vector)
{
    return (const struct super_chunk *)tile->x + vector;
}

/* A run of 8 steps puts 16 products in a sum, so its codes must be within 16 of their centre. Codes of 6 bits are
 * within 32 of theirs, and take runs of 4. */
SPECIALISED size_t run_steps(const struct format *format)
{
    const bool is_small = format->low_bits + format->high_bits <= (format->centre ? 5 : 4);
    return is_small && format->group_columns == SLICE_COLUMNS ? SLICE_STEPS : SLICE_STEPS / 2;
}

SPECIALISED const int8_t *values_of(const struct tile *tile, size_t vector)
{
    return tile->format->family == FAMILY_SMALL ? small_x(tile, vector)->values : super_x(tile, vector)->values;
}

/* What taking the centre from each code takes from a run's sums. */
SPECIALISED sums16 centring(const struct tile *tile, size_t vector, size_t slice, size_t first_step)
{
    const uint32_t centre = tile->format->centre;
    if (centre == 0)
        return (sums16){0};
    if (tile->format->family == FAMILY_SMALL) {
        const struct small_chunk *x = small_x(tile, vector);
        return (sums16)_mm256_slli_epi16(broadcast_word(x->centring[slice]), __builtin_ctz(centre / SMALL_CENTRE));
    }
    const struct super_chunk *x = super_x(tile, vector);
    const __m256i sums = broadcast_word(x->centring[2 * slice + first_step / 4]);
    return (sums16)_mm256_srai_epi16(sums, __builtin_ctz(SUPER_CENTRE / centre));
}

SPECIALISED void multiply_run(const struct tile *tile, size_t slice, size_t first_step, sums16 pairs[][HALVES])
{
    const struct format *format = tile->format;
    const unsigned char *lines = lines_of_slice(format, tile->packed, slice);
    UNROLLED
    for (size_t vector = 0; vector < tile->vectors; vector++)
        pairs[vector][0] = pairs[vector][1] = centring(tile, vector, slice, first_step);

    UNROLLED
    for (size_t done = 0; done < run_steps(format); done++) {
        const size_t step = first_step + done;
        __m256i codes[HALVES];
        UNROLLED
        for (size_t half = 0; half < HALVES; half++)
            codes[half] =
                tile->is_unpacked ? tile->unpacked->codes[slice][step][half] : read_codes(format, lines, step, half);
        UNROLLED
        for (size_t vector = 0; vector < tile->vectors; vector++) {
            const __m256i x = broadcast_word(values_of(tile, vector) + slice * SLICE_COLUMNS + step * STEP_COLUMNS);
            UNROLLED
            for (size_t half = 0; half < HALVES; half++)
                pairs[vector][half] = add_16(pairs[vector][half], _mm256_maddubs_epi16(codes[half], x));
        }
    }
}

/* A group's factors, each twice over as 16 bits; ones for a format that has none. */
SPECIALISED __m256i read_factors(const struct format *format, const unsigned char *block, size_t group, size_t half)
{
    if (format->factors == FACTORS_NONE)
        return _mm256_set1_epi16(1);
    const __m256i bytes = _mm256_broadcastsi128_si256(load_128(factors_of_group(format, block, group)));
    const __m256i rows = _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(half ? 8 : 0));
    const __m256i twice = _mm256_or_si256(rows, _mm256_slli_epi32(rows, 16));
    if (format->factors == FACTORS_SIGNED)
        return _mm256_srai_epi16(_mm256_shuffle_epi8(bytes, _mm256_slli_epi16(twice, 8)), 8);
    const __m256i factors = _mm256_shuffle_epi8(bytes, _mm256_or_si256(twice, _mm256_set1_epi16(INT16_MIN)));
    return format->factors == FACTORS_NIBBLES ? _mm256_and_si256(factors, _mm256_set1_epi16(0x0F)) : factors;
}

/* Adds a slice's products, times their factors, to 32-bit totals. */
SPECIALISED void multiply_slice(const struct tile *tile, size_t slice, sums32 totals[][HALVES])
{
    const struct format *format = tile->format;
    prefetch_for_slice(format, tile->packed, slice, tile->is_unpacked ? tile->vectors : 1);
    if (tile->is_unpacked)
        prefetch_next_tile(tile->x, tile->vectors * form_bytes[format->family], slice);
    UNROLLED
    for (size_t step = 0; step < SLICE_STEPS; step += run_steps(format)) {
        sums16 pairs[TILE_VECTORS][HALVES];
        multiply_run(tile, slice, step, pairs);
        const size_t group = format->group_columns == SLICE_COLUMNS ? slice : 2 * slice + step / 4;
        UNROLLED
        for (size_t half = 0; half < HALVES; half++) {
            const __m256i factors = read_factors(format, tile->packed, group, half);
            UNROLLED
            for (size_t vector = 0; vector < tile->vectors; vector++)
                totals[vector][half] += (sums32)_mm256_madd_epi16((__m256i)pairs[vector][half], factors);
        }
    }
}

SPECIALISED void clear_totals(const struct tile *tile, sums32 totals[][HALVES])
{
    UNROLLED
    for (size_t vector = 0; vector < tile->vectors; vector++)
        totals[vector][0] = totals[vector][1] = (sums32){0};
}

SPECIALISED void multiply_small_slice(const struct tile *tile, size_t slice)
{
    const struct format *format = tile->format;
    const unsigned char *block = block_of_slice(format, tile->packed, slice);
    sums32 totals[TILE_VECTORS][HALVES];
    clear_totals(tile, totals);
    multiply_slice(tile, slice, totals);

    const __m256 scales[HALVES] = {read_scales(format, block, 0), read_scales(format, block, 1)};
    UNROLLED
    for (size_t vector = 0; vector < tile->vectors; vector++) {
        const struct small_chunk *x = small_x(tile, vector);
        const __m256 x_scale = _mm256_set1_ps(x->scales[slice]);
        UNROLLED
        for (size_t half = 0; half < HALVES; half++) {
            const __m256 total = _mm256_cvtepi32_ps((__m256i)totals[vector][half]);
            add_product(&tile->sums[vector], half, total, _mm256_mul_ps(scales[half], x_scale));
            if (format->has_minimum)
                add_product(&tile->sums[vector], half, read_f16(block + format_minimums_at(format), half),
                            _mm256_set1_ps(x->scaled_sums[slice]));
        }
    }
}

/* The factors of the minimums of a group and the next, side by side as 16 bits. */
SPECIALISED __m256i read_minimum_factors(const struct format *format, const unsigned char *block, size_t group,
                                         size_t half)
{
    const bool are_nibbles = format->factors == FACTORS_NIBBLES;
    const unsigned char *bytes = factors_of_group(format, block, group + (are_nibbles ? 0 : format_groups(format)));
    const __m128i first = load_128(bytes);
    const __m128i second = load_128(bytes + PANEL_ROWS);
    const __m256i both =
        _mm256_cvtepu8_epi16(half ? _mm_unpackhi_epi8(first, second) : _mm_unpacklo_epi8(first, second));
    return are_nibbles ? _mm256_srli_epi16(both, 4) : both;
}

/* Each group's minimum times the sum of its activations, negated. */
SPECIALISED void multiply_minimums(const struct tile *tile, sums32 totals[][HALVES])
{
    const struct format *format = tile->format;
    UNROLLED
    for (size_t group = 0; group < format_groups(format); group += 2) {
        const __m256i factors[HALVES] = {read_minimum_factors(format, tile->packed, group, 0),
                                         read_minimum_factors(format, tile->packed, group, 1)};
        UNROLLED
        for (size_t vector = 0; vector < tile->vectors; vector++) {
            const struct super_chunk *x = super_x(tile, vector);
            const __m256i sums =
                broadcast_word((format->group_columns == 16 ? x->negated_sums_of_16 : x->negated_sums_of_32) + group);
            UNROLLED
            for (size_t half = 0; half < HALVES; half++)
                totals[vector][half] = add_32(totals[vector][half], _mm256_madd_epi16(factors[half], sums));
        }
    }
}

SPECIALISED void add_super_totals(const struct tile *tile, sums32 totals[][HALVES], const unsigned char *f16_scales)
{
    const __m256 scales[HALVES] = {read_f16(f16_scales, 0), read_f16(f16_scales, 1)};
    UNROLLED
    for (size_t vector = 0; vector < tile->vectors; vector++) {
        const __m256 x_scale = _mm256_set1_ps(super_x(tile, vector)->scale);
        UNROLLED
        for (size_t half = 0; half < HALVES; half++)
            add_product(&tile->sums[vector], half, _mm256_cvtepi32_ps((__m256i)totals[vector][half]),
                        _mm256_mul_ps(scales[half], x_scale));
    }
}

SPECIALISED void multiply_super_block(const struct tile *tile)
{
    sums32 totals[TILE_VECTORS][HALVES];
    clear_totals(tile, totals);
    ROLLED
    for (size_t slice = 0; slice < CHUNK_SLICES; slice++)
        multiply_slice(tile, slice, totals);
    add_super_totals(tile, totals, tile->packed);

    if (tile->format->has_minimum) {
        clear_totals(tile, totals);
        multiply_minimums(tile, totals);
        add_super_totals(tile, totals, tile->packed + format_minimums_at(tile->format));
    }
}

SPECIALISED void multiply_tile(const struct tile *tile, size_t slices)
{
    if (tile->format->family == FAMILY_SUPER) {
        multiply_super_block(tile);
        return;
    }
    ROLLED
    for (size_t slice = 0; slice < slices; slice++) {
        multiply_small_slice(tile, slice);
        if (tile->vectors > 1)
            leave_in_memory();
    }
}

SPECIALISED void unpack(const struct format *format, const unsigned char *packed, size_t slices,
                        struct unpacked *unpacked)
{
    ROLLED
    for (size_t slice = 0; slice < slices; slice++) {
        const unsigned char *lines = lines_of_slice(format, packed, slice);
        UNROLLED
        for (size_t step = 0; step < SLICE_STEPS; step++) {
            unpacked->codes[slice][step][0] = read_codes(format, lines, step, 0);
            unpacked->codes[slice][step][1] = read_codes(format, lines, step, 1);
        }
    }
}

/* Up to a tile of vectors, straight from the packed bits. */
SPECIALISED void multiply_packed(struct tile tile, size_t vectors, size_t slices)
{
    UNROLLED
    for (tile.vectors = 1; tile.vectors <= TILE_VECTORS; tile.vectors++) {
        if (tile.vectors == vectors)
            multiply_tile(&tile, slices);
    }
}

/* A single tile does not unpack first, since memory would stand idle meanwhile. */
SPECIALISED void multiply(enum layout layout, const struct panel *panel, const struct batch *batch,
                          struct panel_sums *sums)
{
    const struct format *format = &formats[layout];
    const uint32_t tiled = batch->count > TILE_VECTORS ? batch->count / TILE_VECTORS * TILE_VECTORS : 0;
    for (uint32_t chunk = 0; chunk < panel_chunks(panel); chunk++) {
        const unsigned char *packed = panel->data + chunk * chunk_bytes(format);
        const size_t slices = chunk_columns(panel, chunk) / SLICE_COLUMNS;
        struct unpacked unpacked;
        if (tiled > 0)
            unpack(format, packed, slices, &unpacked);
        for (uint32_t member = 0; member < tiled; member += TILE_VECTORS) {
            const void *x = batch_chunk(batch, member, chunk);
            multiply_tile(&(struct tile){format, packed, true, &unpacked, TILE_VECTORS, x, &sums[member]}, slices);
        }
        const struct tile rest = {format, packed, .x = batch_chunk(batch, tiled, chunk), .sums = &sums[tiled]};
        multiply_packed(rest, batch->count - tiled, slices);
    }
}

void multiply_bytes_avx2(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    switch (panel->layout) {
        FOR_LAYOUT(LAYOUT_Q4_0, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q4_1, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q5_0, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q5_1, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_MXFP4, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q2_K, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q3_K, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q4_K, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q5_K, multiply, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q6_K, multiply, panel, batch, sums);
    default:
        break;
    }
}
