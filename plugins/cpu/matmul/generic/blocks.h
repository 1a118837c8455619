/* Reading a packed block. A vector has a lane for each of LANES rows, so a panel is PARTS vectors high.
 *
 * Like every file of this folder, it follows an integers_*.h, which defines the vectors. */
#ifndef TENON_CPU_MATMUL_GENERIC_BLOCKS_H
#define TENON_CPU_MATMUL_GENERIC_BLOCKS_H

#include <string.h>

#include "matmul/panel.h"
#include "matmul/prefetch.h"

#define PARTS (PANEL_ROWS / LANES)

typedef uint8_t byte_lanes __attribute__((vector_size(sizeof(vec))));

SPECIALISED vec_ints splat_int(int32_t number)
{
    return (vec_ints){0} + number;
}

SPECIALISED vec to_floats(vec_ints numbers)
{
    return __builtin_convertvector(numbers, vec);
}

SPECIALISED vec_bits read_words(const unsigned char *line, size_t part)
{
    vec_bits words;
    memcpy(&words, line + part * sizeof words, sizeof words);
    return words;
}

/* A field of each byte of a line, moved from bit `from` to bit `to`. */
SPECIALISED vec_bits read_field(const unsigned char *line, size_t part, uint32_t bits, uint32_t from, uint32_t to)
{
    const vec_bits words = read_words(line, part);
    const vec_bits moved = from > to ? words >> (from - to) : words << (to - from);
    return moved & EACH_BYTE(((1U << bits) - 1) << to);
}

SPECIALISED vec_bits read_bits(const unsigned char *lines, uint32_t bits, uint32_t to, size_t step, size_t part)
{
    const unsigned char *line = lines + step % bits * LINE_BYTES;
    if (bits != 6 || step < 6)
        return read_field(line, part, bits, (uint32_t)step / bits * bits, to);
    return read_field(line, part, 2, 6, 0) | read_field(line + 2 * LINE_BYTES, part, 2, 6, 2) |
           read_field(line + 4 * LINE_BYTES, part, 2, 6, 4);
}

/* Each weight's integer, plus the format's centre. */
SPECIALISED vec_bytes read_codes(const struct format *format, const unsigned char *lines, size_t step, size_t part)
{
    /* MXFP4's levels, doubled to make them whole, around a centre of 16. */
    static const int8_t e2m1[16] = {16, 17, 18, 19, 20, 22, 24, 28, 16, 15, 14, 13, 12, 10, 8, 4};
    static const int8_t nonlinear[16] = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};

    const vec_bits low = read_bits(lines, format->low_bits, 0, step, part);
    if (format->codebook != CODEBOOK_NONE)
        return look_up(format->codebook == CODEBOOK_E2M1 ? e2m1 : nonlinear, (vec_bytes)low);
    if (format->high_bits == 0)
        return (vec_bytes)low;
    const unsigned char *high_lines = lines + format->low_bits * LINE_BYTES;
    return (vec_bytes)(low | read_bits(high_lines, format->high_bits, format->low_bits, step, part));
}

SPECIALISED vec read_f16(const unsigned char *numbers, size_t part)
{
    return vec_load_f16((const uint16_t *)numbers + part * LANES);
}

SPECIALISED vec_ints read_signed_bytes(const unsigned char *bytes, size_t part)
{
    return vec_load_bytes((const int8_t *)bytes + part * LANES);
}

SPECIALISED vec read_scales(const struct format *format, const unsigned char *block, size_t part)
{
    if (format->scale_bytes == sizeof(uint16_t))
        return read_f16(block, part);
    /* 2^(e - 127), which is subnormal for an e of 0, and then halved since the levels are doubled. */
    const vec powers = (vec)((vec_bits)(read_signed_bytes(block, part) & 0xFF) << 23);
    return vec_max(powers, vec_splat(0x1p-127F)) * 0.5F;
}

/* The block's scale times the factor of a group in it. Groups are counted from the start of a chunk. */
SPECIALISED vec read_group_scales(const struct format *format, const unsigned char *chunk, size_t group, size_t part)
{
    if (format->factors == FACTORS_NONE)
        return read_scales(format, block_of_slice(format, chunk, group), part);
    const vec_ints factors = read_signed_bytes(factors_of_group(format, chunk, group), part);
    return read_scales(format, chunk, part) * to_floats(format->factors == FACTORS_NIBBLES ? factors & 0x0F : factors);
}

#endif
