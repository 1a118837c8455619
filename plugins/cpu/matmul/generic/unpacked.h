/* A chunk of a panel, as the dot products take it. Several vectors share the work of unpacking it. */
#ifndef TENON_CPU_MATMUL_GENERIC_UNPACKED_H
#define TENON_CPU_MATMUL_GENERIC_UNPACKED_H

#include "matmul/generic/blocks.h"

#define MOST_GROUPS (CHUNK_COLUMNS / 16)

struct unpacked {
    vec_bytes codes[CHUNK_SLICES][SLICE_STEPS][PARTS];
    vec scales[MOST_GROUPS][PARTS];
    vec minimums[CHUNK_SLICES][PARTS]; /* one for each block */
    vec_ints minimum_factors[MOST_GROUPS / 2][PARTS];
};

/* What the multiplied codes exceed the weights' integers by. Unpacking has time to make that the handiest number. */
SPECIALISED uint32_t dot_centre(const struct format *format, bool is_unpacked)
{
    return format->family == FAMILY_WIDE || (is_unpacked && format->centre) ? DOT_CENTRE : format->centre;
}

SPECIALISED vec_bytes read_dot_codes(const struct format *format, bool is_unpacked, const unsigned char *lines,
                                     size_t step, size_t part)
{
    const uint8_t shift = (uint8_t)(dot_centre(format, is_unpacked) - format->centre);
    return (vec_bytes)((byte_lanes)read_codes(format, lines, step, part) + shift);
}

SPECIALISED vec read_minimums(const struct format *format, const unsigned char *chunk, size_t block, size_t part)
{
    return read_f16(chunk + block * format_block_bytes(format) + format_minimums_at(format), part);
}

/* Those of two neighbouring groups, in the halves of each lane. */
SPECIALISED vec_ints read_minimum_factor_pairs(const struct format *format, const unsigned char *block, size_t pair,
                                               size_t part)
{
    const bool are_nibbles = format->factors == FACTORS_NIBBLES;
    const unsigned char *bytes = factors_of_group(format, block, 2 * pair + (are_nibbles ? 0 : format_groups(format)));
    const vec_ints first = read_signed_bytes(bytes, part);
    const vec_ints second = read_signed_bytes(bytes + PANEL_ROWS, part);
    return are_nibbles ? (first >> 4 & 0x0F) | (second >> 4 & 0x0F) << 16 : first | second << 16;
}

SPECIALISED void multiply_step(const vec_bytes codes[PARTS], size_t step, const int8_t *values, size_t stride,
                               size_t vectors, vec_ints sums[][PARTS])
{
    UNROLLED
    for (size_t vector = 0; vector < vectors; vector++) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++)
            sums[vector][part] = dot_bytes(sums[vector][part], codes[part], values + vector * stride, step);
    }
}

/* An instruction set may keep a slice's codes in an order of its own. */
#ifndef HAS_OWN_UNPACKED_STEPS

SPECIALISED void arrange_steps(vec_bytes codes[SLICE_STEPS][PARTS])
{
    (void)codes;
}

SPECIALISED void multiply_unpacked_steps(const vec_bytes (*codes)[PARTS], size_t steps, const int8_t *values,
                                         size_t stride, size_t vectors, vec_ints sums[][PARTS])
{
    UNROLLED
    for (size_t step = 0; step < steps; step++)
        multiply_step(codes[step], step, values, stride, vectors, sums);
}

#endif

SPECIALISED void unpack_part(const struct format *format, const unsigned char *packed, size_t slice, size_t part,
                             struct unpacked *unpacked)
{
    const unsigned char *lines = lines_of_slice(format, packed, slice);
    const size_t groups = SLICE_COLUMNS / format->group_columns;
    UNROLLED
    for (size_t step = 0; step < SLICE_STEPS; step++)
        unpacked->codes[slice][step][part] = read_dot_codes(format, true, lines, step, part);
    UNROLLED
    for (size_t i = 0; i < groups; i++)
        unpacked->scales[slice * groups + i][part] = read_group_scales(format, packed, slice * groups + i, part);
    if (format->has_minimum && slice < CHUNK_COLUMNS / format->block_columns)
        unpacked->minimums[slice][part] = read_minimums(format, packed, slice, part);
    if (format->has_minimum && slice < format_groups(format) / 2)
        unpacked->minimum_factors[slice][part] = read_minimum_factor_pairs(format, packed, slice, part);
}

SPECIALISED void unpack_slice(const struct format *format, const unsigned char *packed, size_t slice,
                              struct unpacked *unpacked)
{
    UNROLLED
    for (size_t part = 0; part < PARTS; part++)
        unpack_part(format, packed, slice, part, unpacked);
    arrange_steps(unpacked->codes[slice]);
}

#endif
