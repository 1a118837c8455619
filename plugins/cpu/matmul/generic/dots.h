/* Every quantised layout times activations of 8 bits, in tiles of dot products. FAMILY_WIDE needs nothing special
 * here, and reads the activations of FAMILY_SMALL. */
#ifndef TENON_CPU_MATMUL_GENERIC_DOTS_H
#define TENON_CPU_MATMUL_GENERIC_DOTS_H

#include "matmul/generic/tile.h"

/* A chunk of each of a batch's vectors, and their sums. */
struct chunk_batch {
    const unsigned char *x;
    size_t count;
    struct panel_sums *sums;
};

/* Takes a tile off the front of the batch. */
SPECIALISED void take_tile(struct dot_tile tile, size_t vectors, struct lookahead *lookahead, struct chunk_batch *batch)
{
    tile.vectors = vectors;
    tile.x = batch->x;
    multiply_dot_tile(&tile, lookahead, batch->sums);
    batch->x += vectors * x_stride(&tile);
    batch->sums += vectors;
    batch->count -= vectors;
}

SPECIALISED void take_last_tiles(struct dot_tile tile, struct lookahead *lookahead, struct chunk_batch *batch)
{
    if (DOT_TILE_VECTORS > 4 && batch->count >= 4)
        take_tile(tile, 4, lookahead, batch);
    if (batch->count >= 2)
        take_tile(tile, 2, lookahead, batch);
    if (batch->count >= 1)
        take_tile(tile, 1, lookahead, batch);
}

SPECIALISED void multiply_unpacked_as(enum layout layout, struct unpacked *unpacked, size_t slices,
                                      struct lookahead lookahead, struct chunk_batch batch)
{
    const struct dot_tile tile = {&formats[layout], .is_unpacked = true, .unpacked = unpacked, .slices = slices};
    while (batch.count >= DOT_TILE_VECTORS)
        take_tile(tile, DOT_TILE_VECTORS, &lookahead, &batch);
    take_last_tiles(tile, &lookahead, &batch);
}

/* Once unpacked, every layout looks like one of five. */
static void multiply_unpacked(const struct format *format, struct unpacked *unpacked, size_t slices,
                              const struct lookahead *lookahead, const struct chunk_batch *batch)
{
    if (format->family != FAMILY_SUPER && !format->has_minimum)
        multiply_unpacked_as(LAYOUT_Q4_0, unpacked, slices, *lookahead, *batch);
    else if (format->family != FAMILY_SUPER)
        multiply_unpacked_as(LAYOUT_Q4_1, unpacked, slices, *lookahead, *batch);
    else if (!format->has_minimum)
        multiply_unpacked_as(LAYOUT_Q6_K, unpacked, slices, *lookahead, *batch);
    else if (format->group_columns == SLICE_COLUMNS)
        multiply_unpacked_as(LAYOUT_Q4_K, unpacked, slices, *lookahead, *batch);
    else
        multiply_unpacked_as(LAYOUT_Q2_K, unpacked, slices, *lookahead, *batch);
}

/* Less than a tile of vectors is multiplied straight from the packed bits. Otherwise the first tile unpacks them. */
SPECIALISED void multiply_layout_by_dots(enum layout layout, const struct panel *panel, const struct batch *batch,
                                         struct panel_sums *sums)
{
    const struct format *format = &formats[layout];
    const size_t bytes = chunk_bytes(format);
    const size_t tiles = tenon_max(batch->count / DOT_TILE_VECTORS, 1);
    const size_t lines = tenon_divide_up(bytes, tiles * CHUNK_SLICES * LINE_BYTES);
    for (uint32_t chunk = 0; chunk < panel_chunks(panel); chunk++) {
        struct dot_tile tile = {format, .packed = panel->data + chunk * bytes};
        tile.slices = chunk_columns(panel, chunk) / SLICE_COLUMNS;
        struct chunk_batch vectors = {batch_chunk(batch, 0, chunk), batch->count, sums};
        if (batch->count < DOT_TILE_VECTORS) {
            take_last_tiles(tile, NULL, &vectors);
            continue;
        }
        struct unpacked unpacked;
        struct lookahead lookahead = {tile.packed + bytes, lines, tiles > 2};
        tile.is_unpacked = tile.unpacks = true;
        tile.unpacked = &unpacked;
        take_tile(tile, DOT_TILE_VECTORS, &lookahead, &vectors);
        if (vectors.count > 0)
            multiply_unpacked(format, &unpacked, tile.slices, &lookahead, &vectors);
    }
}

static void multiply_by_dots(const struct panel *panel, const struct batch *batch, struct panel_sums *sums)
{
    switch (panel->layout) {
        FOR_LAYOUT(LAYOUT_Q4_0, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q4_1, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q5_0, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q5_1, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_MXFP4, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q2_K, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q3_K, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q4_K, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q5_K, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q6_K, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_Q8_0, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_IQ4_NL, multiply_layout_by_dots, panel, batch, sums);
        FOR_LAYOUT(LAYOUT_IQ4_XS, multiply_layout_by_dots, panel, batch, sums);
    default:
        break;
    }
}

#endif
