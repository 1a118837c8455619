/* The types with large codebooks stay as stored, since no packed layout holds them in as few bytes. A chunk of their
 * rows is unpacked to look like one of Q6_K: signed weights, with a scale for every 16. */
#ifndef TENON_CPU_MATMUL_GENERIC_CODEBOOKS_H
#define TENON_CPU_MATMUL_GENERIC_CODEBOOKS_H

#include "matmul/entries.h"
#include "matmul/generic/dots.h"

/* A slice with its rows side by side. */
struct gathered_slice {
    _Alignas(LINE_BYTES) unsigned char digits[SLICE_STEPS][LINE_BYTES];
    uint32_t signs[PANEL_ROWS];
    int32_t factors[2][PANEL_ROWS];
};

SPECIALISED void gather_row(struct codebook_type type, const uint8_t *block, size_t index, size_t row,
                            struct gathered_slice *slice)
{
    struct entries entries;
    read_entries(type.id, block, index, &entries);
    UNROLLED
    for (size_t step = 0; step < SLICE_STEPS; step++) {
        const size_t column = step * STEP_COLUMNS;
        const uint8_t *digits = digits_of(type, entries.indices[column / type.width]) + column % type.width;
        memcpy(slice->digits[step] + row * STEP_COLUMNS, digits, STEP_COLUMNS);
    }
    slice->signs[row] = entries.signs;
    slice->factors[0][row] = entries.factors[0];
    slice->factors[1][row] = entries.factors[1];
}

/* A byte of all ones for each of a step's four signs that is set. */
SPECIALISED byte_lanes spread_signs(vec_bits signs, size_t step)
{
    const vec_bits four = signs >> (uint32_t)(step * STEP_COLUMNS) & 0x0F;
    return (byte_lanes)((byte_lanes)(four * EACH_BYTE(1) & 0x08040201) != 0);
}

SPECIALISED void unpack_gathered(struct codebook_type type, const int8_t *levels, const struct gathered_slice *gathered,
                                 vec_bytes codes[SLICE_STEPS][PARTS])
{
    UNROLLED
    for (size_t part = 0; part < PARTS; part++) {
        const vec_bits signs = read_words((const unsigned char *)gathered->signs, part);
        UNROLLED
        for (size_t step = 0; step < SLICE_STEPS; step++) {
            const vec_bits digits = read_words(gathered->digits[step], part) & EACH_BYTE(0x0F);
            const byte_lanes level = (byte_lanes)look_up(levels, (vec_bytes)digits);
            const byte_lanes negative = spread_signs(signs, step);
            const byte_lanes weights = is_ternary(type) ? level + (negative | 1) : (level ^ negative) - negative;
            codes[step][part] = (vec_bytes)(weights + DOT_CENTRE);
        }
    }
    arrange_steps(codes);
}

SPECIALISED void unpack_codebook_chunk(struct codebook_type type, const struct stored_panel *panel, size_t chunk,
                                       struct unpacked *unpacked)
{
    struct gathered_slice gathered[CHUNK_SLICES];
    uint16_t block_scales[PANEL_ROWS];
    ROLLED
    for (size_t row = 0; row < PANEL_ROWS; row++) {
        const uint8_t *block = find_block(panel, row, chunk, PANEL_ROWS);
        block_scales[row] = read_block_scale(type.id, block);
        ROLLED
        for (size_t slice = 0; slice < CHUNK_SLICES; slice++)
            gather_row(type, block, slice, row, &gathered[slice]);
    }

    int8_t levels[16];
    read_levels(type, levels);
    ROLLED
    for (size_t slice = 0; slice < CHUNK_SLICES; slice++)
        unpack_gathered(type, levels, &gathered[slice], unpacked->codes[slice]);
    for (size_t part = 0; part < PARTS; part++) {
        const vec scales = vec_load_f16(block_scales + part * LANES) * type.unit;
        for (size_t group = 0; group < MOST_GROUPS; group++) {
            const vec_bits factors = read_words((const unsigned char *)gathered[group / 2].factors[group % 2], part);
            unpacked->scales[group][part] = scales * to_floats((vec_ints)(2 * factors + 1));
        }
    }
}

static void multiply_codebooks(const struct stored_panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    struct unpacked unpacked;
    const struct lookahead lookahead = {.fetches_activations = true};
    for (uint32_t chunk = 0; chunk < panel->columns / CHUNK_COLUMNS; chunk++) {
        switch (panel->type->id) {
            FOR_EVERY_CODEBOOK(unpack_codebook_chunk, panel, chunk, &unpacked);
        default:
            return;
        }
        const struct chunk_batch vectors = {batch_chunk(batch, 0, chunk), batch->count, sums};
        multiply_unpacked(&formats[LAYOUT_Q6_K], &unpacked, CHUNK_SLICES, &lookahead, &vectors);
    }
}

#endif
