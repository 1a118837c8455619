/* A chunk of a panel times a few vectors, where one instruction adds four products of bytes to each lane.
 *
 * A group's products are summed as integers, and then scaled into a total of floats. Every size of tile does the same
 * arithmetic, from packed or unpacked weights, so a vector's result does not depend on its company. */
#ifndef TENON_CPU_MATMUL_GENERIC_TILE_H
#define TENON_CPU_MATMUL_GENERIC_TILE_H

#include "matmul/generic/unpacked.h"

struct dot_tile {
    const struct format *format;
    bool is_unpacked;
    bool unpacks; /* each slice just before it multiplies it, while the multipliers are busy with the last */
    size_t vectors;

    const unsigned char *packed;
    struct unpacked *unpacked;
    size_t slices;
    const void *x; /* a chunk of each vector */
};

SPECIALISED const struct small_chunk *small_x(const struct dot_tile *tile)
{
    return tile->x;
}

SPECIALISED const struct super_chunk *super_x(const struct dot_tile *tile)
{
    return tile->x;
}

SPECIALISED bool is_super(const struct dot_tile *tile)
{
    return tile->format->family == FAMILY_SUPER;
}

SPECIALISED size_t x_stride(const struct dot_tile *tile)
{
    return is_super(tile) ? sizeof(struct super_chunk) : sizeof(struct small_chunk);
}

/* A group's sums start from minus what the centre will add to them. */
SPECIALISED vec_ints start_sums(const struct dot_tile *tile, size_t vector, size_t group)
{
    const uint32_t centre = dot_centre(tile->format, tile->is_unpacked);
    if (centre == 0)
        return splat_int(0);
    const int32_t *offsets = is_super(tile) ? super_x(tile)[vector].offsets : small_x(tile)[vector].offsets;
    return splat_int(offsets[group]) >> __builtin_ctz(OFFSET_CENTRE / centre);
}

SPECIALISED void sum_group(const struct dot_tile *tile, size_t slice, size_t first_step, size_t group,
                           vec_ints sums[][PARTS])
{
    const struct format *format = tile->format;
    const size_t steps = format->group_columns / STEP_COLUMNS;
    const int8_t *values = (const int8_t *)tile->x + group * format->group_columns; /* they start both forms */
    UNROLLED
    for (size_t i = 0; i < tile->vectors * PARTS; i++)
        sums[i / PARTS][i % PARTS] = start_sums(tile, i / PARTS, group);
    if (tile->is_unpacked) {
        const struct unpacked *unpacked = tile->unpacked;
        multiply_unpacked_steps(unpacked->codes[slice] + first_step, steps, values, x_stride(tile), tile->vectors,
                                sums);
        return;
    }
    const unsigned char *lines = lines_of_slice(format, tile->packed, slice);
    UNROLLED
    for (size_t step = 0; step < steps; step++) {
        vec_bytes codes[PARTS];
        UNROLLED
        for (size_t part = 0; part < PARTS; part++)
            codes[part] = read_dot_codes(format, false, lines, first_step + step, part);
        multiply_step(codes, step, values, x_stride(tile), tile->vectors, sums);
    }
}

SPECIALISED vec minimums_of(const struct dot_tile *tile, size_t block, size_t part)
{
    if (tile->is_unpacked)
        return tile->unpacked->minimums[block][part];
    return read_minimums(tile->format, tile->packed, block, part);
}

SPECIALISED void scale_group(const struct dot_tile *tile, size_t group, size_t part, vec_ints sums[][PARTS],
                             vec totals[][PARTS])
{
    const vec scales = tile->is_unpacked ? tile->unpacked->scales[group][part]
                                         : read_group_scales(tile->format, tile->packed, group, part);
    UNROLLED
    for (size_t vector = 0; vector < tile->vectors; vector++) {
        vec *total = &totals[vector][part];
        if (is_super(tile)) {
            *total = vec_multiply_add(to_floats(sums[vector][part]), scales, *total);
            continue;
        }
        const struct small_chunk *x = &small_x(tile)[vector];
        *total = vec_multiply_add(to_floats(sums[vector][part]), scales * x->scales[group], *total);
        if (tile->format->has_minimum)
            *total = vec_multiply_add(minimums_of(tile, group, part), vec_splat(x->scaled_sums[group]), *total);
    }
}

SPECIALISED void multiply_slice(const struct dot_tile *tile, size_t slice, vec totals[][PARTS])
{
    const size_t groups = SLICE_COLUMNS / tile->format->group_columns;
    UNROLLED
    for (size_t i = 0; i < groups; i++) {
        vec_ints sums[DOT_TILE_VECTORS][PARTS];
        sum_group(tile, slice, i * SLICE_STEPS / groups, slice * groups + i, sums);
        UNROLLED
        for (size_t part = 0; part < PARTS; part++)
            scale_group(tile, slice * groups + i, part, sums, totals);
    }
}

/* Takes off each group's minimum times the sum of its activations, two groups at a time. */
SPECIALISED void subtract_minimums(const struct dot_tile *tile, size_t part, vec totals[][PARTS])
{
    const struct format *format = tile->format;
    vec_ints sums[DOT_TILE_VECTORS] = {0};
    UNROLLED
    for (size_t pair = 0; pair < format_groups(format) / 2; pair++) {
        const vec_ints factors = tile->is_unpacked ? tile->unpacked->minimum_factors[pair][part]
                                                   : read_minimum_factor_pairs(format, tile->packed, pair, part);
        UNROLLED
        for (size_t vector = 0; vector < tile->vectors; vector++) {
            const struct super_chunk *x = &super_x(tile)[vector];
            const int16_t *negated = format->group_columns == 16 ? x->negated_sums_of_16 : x->negated_sums_of_32;
            sums[vector] = dot_pairs(sums[vector], factors, negated + 2 * pair);
        }
    }
    UNROLLED
    for (size_t vector = 0; vector < tile->vectors; vector++)
        totals[vector][part] =
            vec_multiply_add(to_floats(sums[vector]), minimums_of(tile, 0, part), totals[vector][part]);
}

/* Weights to ask for, a few lines with each slice, so that memory works while the multipliers do. */
struct lookahead {
    const unsigned char *next;
    size_t lines;
    bool fetches_activations; /* a small batch stays in the first-level cache */
};

SPECIALISED void fetch_ahead(const struct dot_tile *tile, size_t slice, struct lookahead *lookahead)
{
    if (!tile->is_unpacked) {
        prefetch_for_slice(tile->format, tile->packed, slice, 1);
        return;
    }
    ROLLED
    for (size_t line = 0; line < lookahead->lines; line++, lookahead->next += LINE_BYTES)
        __builtin_prefetch(lookahead->next);
    if (tile->vectors == DOT_TILE_VECTORS && lookahead->fetches_activations)
        prefetch_next_tile(tile->x, DOT_TILE_VECTORS * x_stride(tile), slice);
}

SPECIALISED void multiply_dot_tile(const struct dot_tile *tile, struct lookahead *lookahead, struct panel_sums *sums)
{
    vec totals[DOT_TILE_VECTORS][PARTS];
    UNROLLED
    for (size_t i = 0; i < tile->vectors * PARTS; i++)
        totals[i / PARTS][i % PARTS] = vec_splat(0);
    ROLLED
    for (size_t slice = 0; slice < tile->slices; slice++) {
        fetch_ahead(tile, slice, lookahead);
        if (tile->unpacks)
            unpack_slice(tile->format, tile->packed, slice, tile->unpacked);
        multiply_slice(tile, slice, totals);
    }

    UNROLLED
    for (size_t part = 0; part < PARTS; part++) {
        if (is_super(tile) && tile->format->has_minimum)
            subtract_minimums(tile, part, totals);
        UNROLLED
        for (size_t vector = 0; vector < tile->vectors; vector++) {
            float *rows = sums[vector].rows + part * LANES;
            const vec scale = vec_splat(is_super(tile) ? super_x(tile)[vector].scale : 1);
            vec_store(rows, vec_multiply_add(totals[vector][part], scale, vec_load(rows)));
        }
    }
}

#endif
