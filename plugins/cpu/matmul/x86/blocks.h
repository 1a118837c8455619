/* Reading half of the rows of a packed block, with AVX2. */
#ifndef TENON_CPU_MATMUL_X86_BLOCKS_H
#define TENON_CPU_MATMUL_X86_BLOCKS_H

#include "matmul/x86/avx2.h"

SPECIALISED size_t chunk_bytes(const struct format *format)
{
    return CHUNK_COLUMNS / format->block_columns * format_block_bytes(format);
}

/* Slices are counted from the start of a chunk. */
SPECIALISED const unsigned char *block_of_slice(const struct format *format, const unsigned char *chunk, size_t slice)
{
    return format->block_columns == SLICE_COLUMNS ? chunk + slice * format_block_bytes(format) : chunk;
}

SPECIALISED const unsigned char *lines_of_slice(const struct format *format, const unsigned char *chunk, size_t slice)
{
    const size_t within = format->block_columns == SLICE_COLUMNS ? 0 : slice;
    return block_of_slice(format, chunk, slice) + format_codes_at(format) + within * format_slice_bytes(format);
}

/* One vector reads the weights as a stream. A tile of them has time to fetch the whole of the next chunk. */
SPECIALISED void prefetch_for_slice(const struct format *format, const unsigned char *chunk, size_t slice,
                                    size_t vectors)
{
    const size_t share = chunk_bytes(format) / CHUNK_SLICES;
    prefetch(chunk + slice * share, share, vectors == 1 ? STREAM_AHEAD : chunk_bytes(format));
}

/* A field of each byte of a line, moved from bit `from` to bit `to`. */
SPECIALISED __m256i read_field(const unsigned char *line, size_t half, size_t bits, size_t from, size_t to)
{
    const __m256i bytes = load_256(line + half * sizeof bytes);
    if (bits == 8)
        return bytes;
    const __m256i field = _mm256_and_si256(bytes, _mm256_set1_epi8((char)(((1U << bits) - 1) << from)));
    return from > to ? _mm256_srli_epi16(field, (int)(from - to)) : _mm256_slli_epi16(field, (int)(to - from));
}

SPECIALISED __m256i read_bits(const unsigned char *lines, size_t bits, size_t to, size_t step, size_t half)
{
    const unsigned char *line = lines + step % bits * LINE_BYTES;
    if (bits != 6 || step < 6)
        return read_field(line, half, bits, step / bits * bits, to);
    const __m256i low =
        _mm256_or_si256(read_field(line, half, 2, 6, 0), read_field(line + 2 * LINE_BYTES, half, 2, 6, 2));
    return _mm256_or_si256(low, read_field(line + 4 * LINE_BYTES, half, 2, 6, 4));
}

SPECIALISED __m256i look_up(const int8_t table[16], __m256i indices)
{
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_128(table)), indices);
}

SPECIALISED __m256i read_codes(const struct format *format, const unsigned char *lines, size_t step, size_t half)
{
    /* MXFP4's levels, doubled to make them whole, around a centre of 16. */
    static const int8_t e2m1[16] = {16, 17, 18, 19, 20, 22, 24, 28, 16, 15, 14, 13, 12, 10, 8, 4};
    static const int8_t nonlinear[16] = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};

    const __m256i low = read_bits(lines, format->low_bits, 0, step, half);
    if (format->codebook != CODEBOOK_NONE)
        return look_up(format->codebook == CODEBOOK_E2M1 ? e2m1 : nonlinear, low);
    if (format->high_bits == 0)
        return low;
    const unsigned char *high_lines = lines + format->low_bits * LINE_BYTES;
    return _mm256_or_si256(low, read_bits(high_lines, format->high_bits, format->low_bits, step, half));
}

SPECIALISED __m256 read_f16(const unsigned char *numbers, size_t half)
{
    return _mm256_cvtph_ps(load_128(numbers + half * sizeof(__m128i)));
}

SPECIALISED __m256 read_scales(const struct format *format, const unsigned char *block, size_t half)
{
    if (format->scale_bytes == sizeof(uint16_t))
        return read_f16(block, half);
    /* 2^(e - 127), which is subnormal for an e of 0, and then halved since the levels are doubled. */
    const __m256i exponents = _mm256_cvtepu8_epi32(_mm_loadu_si64(block + half * HALF_ROWS));
    const __m256i powers = _mm256_max_epi32(_mm256_slli_epi32(exponents, 23), _mm256_set1_epi32(1 << 22));
    return _mm256_mul_ps(_mm256_castsi256_ps(powers), _mm256_set1_ps(0.5F));
}

/* A byte for each row. */
SPECIALISED const unsigned char *factors_of_group(const struct format *format, const unsigned char *block, size_t group)
{
    return block + format_factors_at(format) + group * PANEL_ROWS;
}

#endif
