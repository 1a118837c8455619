/* Finding the parts of a chunk of a packed panel. */
#ifndef TENON_CPU_MATMUL_PANEL_H
#define TENON_CPU_MATMUL_PANEL_H

#include "matmul/kernels.h"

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

/* A byte for each row. */
SPECIALISED const unsigned char *factors_of_group(const struct format *format, const unsigned char *block, size_t group)
{
    return block + format_factors_at(format) + group * PANEL_ROWS;
}

#endif
