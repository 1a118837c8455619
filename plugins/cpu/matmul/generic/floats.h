/* FAMILY_FLOAT: weights widened to F32, with activations and sums in F32. Every size of tile adds up the same runs of
 * columns in the same order, so a vector's result does not depend on its company. */
#ifndef TENON_CPU_MATMUL_GENERIC_FLOATS_H
#define TENON_CPU_MATMUL_GENERIC_FLOATS_H

#include "matmul/generic/blocks.h"

/* As many as leave registers for a column of weights and an activation. */
#define FLOAT_TILE_VECTORS (PARTS == 1 ? 8U : 6U)

#define CHUNK_RUNS (CHUNK_COLUMNS / FLOAT_RUN_COLUMNS)

struct column {
    vec parts[PARTS];
};

/* layout.h says why the halves of a panel share their words. */
SPECIALISED vec read_bf16(const unsigned char *column, size_t part)
{
#if LANES == PANEL_ROWS
    typedef uint32_t half_words __attribute__((vector_size(sizeof(vec) / 2)));
    half_words half;
    memcpy(&half, column, sizeof half);
    const vec_bits words = __builtin_shufflevector(half, half, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);
    (void)part;
    return (vec)(words << (vec_bits){16, 16, 16, 16, 16, 16, 16, 16} & 0xFFFF0000);
#else
    const vec_bits words = read_words(column, part % (PARTS / 2));
    return (vec)(part < PARTS / 2 ? words << 16 : words & 0xFFFF0000);
#endif
}

SPECIALISED struct column read_column(enum layout layout, const unsigned char *packed, size_t index)
{
    const unsigned char *bytes = packed + index * format_block_bytes(&formats[layout]);
    struct column column;
    UNROLLED
    for (size_t part = 0; part < PARTS; part++) {
        if (layout == LAYOUT_F32)
            column.parts[part] = (vec)read_words(bytes, part);
        else
            column.parts[part] = layout == LAYOUT_F16 ? read_f16(bytes, part) : read_bf16(bytes, part);
    }
    return column;
}

SPECIALISED void accumulate(struct column *total, struct column weights, float x)
{
    UNROLLED
    for (size_t part = 0; part < PARTS; part++)
        total->parts[part] = vec_multiply_add(weights.parts[part], vec_splat(x), total->parts[part]);
}

SPECIALISED void add_column(struct panel_sums *sums, struct column total)
{
    UNROLLED
    for (size_t part = 0; part < PARTS; part++)
        vec_store(sums->rows + part * LANES, vec_load(sums->rows + part * LANES) + total.parts[part]);
}

/* One vector alone needs several sums in flight to hide their latency, so it takes a chunk's runs side by side. */
SPECIALISED void multiply_whole_chunk(enum layout layout, const unsigned char *packed, const float *x,
                                      struct panel_sums *sums)
{
    const size_t share = CHUNK_RUNS * format_block_bytes(&formats[layout]);
    struct column totals[CHUNK_RUNS] = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < FLOAT_RUN_COLUMNS; i++) {
        prefetch_ahead(packed + i * share, share, chunk_bytes(&formats[layout]));
        UNROLLED
        for (size_t run = 0; run < CHUNK_RUNS; run++) {
            const size_t column = run * FLOAT_RUN_COLUMNS + i;
            accumulate(&totals[run], read_column(layout, packed, column), x[column]);
        }
    }
    UNROLLED
    for (size_t run = 0; run < CHUNK_RUNS; run++)
        add_column(sums, totals[run]);
}

/* A chunk of weights, and the packed one after it. */
struct float_chunk {
    const unsigned char *weights;
    size_t columns;
    const unsigned char *next;
    size_t next_column_bytes;
};

SPECIALISED void multiply_float_tile(enum layout layout, const struct float_chunk *chunk, size_t vectors,
                                     const float *x, size_t stride, struct panel_sums *sums)
{
    for (size_t first = 0; first < chunk->columns; first += FLOAT_RUN_COLUMNS) {
        const size_t end = tenon_min(first + FLOAT_RUN_COLUMNS, chunk->columns);
        struct column totals[FLOAT_TILE_VECTORS];
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector++)
            totals[vector] = (struct column){0};
#pragma GCC unroll 2
        for (size_t column = first; column < end; column++) {
            const struct column weights = read_column(layout, chunk->weights, column);
            __builtin_prefetch(chunk->next + column * chunk->next_column_bytes);
            UNROLLED
            for (size_t vector = 0; vector < vectors; vector++)
                accumulate(&totals[vector], weights, x[vector * stride + column]);
        }
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector++)
            add_column(&sums[vector], totals[vector]);
    }
}

/* Takes as many tiles of `vectors` as there are from `member` on, and returns the first vector that is left over. */
SPECIALISED uint32_t multiply_float_tiles(const struct float_chunk *widened, uint32_t vectors,
                                          const struct batch *batch, uint32_t chunk, uint32_t member,
                                          struct panel_sums *sums)
{
    const size_t stride = batch->vector_stride / sizeof(float);
    for (; member + vectors <= batch->count; member += vectors)
        multiply_float_tile(LAYOUT_F32, widened, vectors, batch_chunk(batch, member, chunk), stride, &sums[member]);
    return member;
}

static uint32_t multiply_widened(struct float_chunk widened, const struct batch *batch, uint32_t chunk,
                                 struct panel_sums *sums)
{
    const uint32_t done = multiply_float_tiles(&widened, FLOAT_TILE_VECTORS, batch, chunk, 0, sums);
    return multiply_float_tiles(&widened, 4, batch, chunk, done, sums);
}

SPECIALISED void multiply_float_layout(enum layout layout, const struct panel *panel, const struct batch *batch,
                                       struct panel_sums *sums)
{
    const size_t column_bytes = format_block_bytes(&formats[layout]);
    for (uint32_t chunk = 0; chunk < panel_chunks(panel); chunk++) {
        const unsigned char *weights = panel->data + chunk * chunk_bytes(&formats[layout]);
        const size_t columns = chunk_columns(panel, chunk);
        const struct float_chunk packed = {weights, columns, weights + columns * column_bytes, column_bytes};
        uint32_t member = 0;
        if (batch->count >= 4) {
            struct column buffer[CHUNK_COLUMNS];
            for (size_t column = 0; layout != LAYOUT_F32 && column < columns; column++)
                buffer[column] = read_column(layout, weights, column);
            struct float_chunk widened = packed;
            widened.weights = layout == LAYOUT_F32 ? weights : (const unsigned char *)buffer;
            member = multiply_widened(widened, batch, chunk, sums);
        }
        for (; member < batch->count; member++) {
            const void *x = batch_chunk(batch, member, chunk);
            if (columns == CHUNK_COLUMNS)
                multiply_whole_chunk(layout, weights, x, &sums[member]);
            else
                multiply_float_tile(layout, &packed, 1, x, 0, &sums[member]);
        }
    }
}

static void multiply_floats(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    switch (panel->layout) {
        FOR_LAYOUT(LAYOUT_F32, multiply_float_layout, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_F16, multiply_float_layout, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_BF16, multiply_float_layout, panel, batch, sums);
    default:
        break;
    }
}

#endif
