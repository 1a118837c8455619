/* Products with many vectors: a block takes a tile of rows and slots, a few columns at a time. With a gating, the
 * tile's second half is the partner's rows. */
#pragma once

#include "kernels/products.cuh"
#include "kernels/tensor_cores.cuh"

constexpr uint32_t WARP_SPAN = 32; /* its rows, and its slots */
constexpr uint32_t DOWN = WARP_SPAN / 16;
constexpr uint32_t ACROSS = WARP_SPAN / 8;

struct Tile {
    Band band;
    uint32_t expert;
    uint32_t first; /* slot, or place in the order */
    uint32_t count; /* 0 if the step has nothing for this block */
};

/* A thread's share of its warp's results, as tensor cores leave them. */
struct TileSums {
    float c[DOWN][ACROSS][4];
};

INLINE uint32_t warp_row()
{
    return threadIdx.x / WARP % (TILE_ROWS / WARP_SPAN) * WARP_SPAN;
}

INLINE uint32_t warp_slot()
{
    return threadIdx.x / WARP / (TILE_ROWS / WARP_SPAN) * WARP_SPAN;
}

/* Where c[down][across][i] lies in the tile. */
INLINE uint32_t own_row(uint32_t down, uint32_t i)
{
    return warp_row() + 16 * down + i / 2 * 8 + threadIdx.x % WARP / 4;
}

INLINE uint32_t own_slot(uint32_t across, uint32_t i)
{
    return warp_slot() + 8 * across + threadIdx.x % 4 * 2 + i % 2;
}

template <typename Work> INLINE void for_each_cell(Work work)
{
#pragma unroll
    for (uint32_t down = 0; down < DOWN; down++) {
#pragma unroll
        for (uint32_t across = 0; across < ACROSS; across++)
            work(down, across);
    }
}

template <typename Work> INLINE void for_each_sum(Work work)
{
    for_each_cell([&](uint32_t down, uint32_t across) {
#pragma unroll
        for (uint32_t i = 0; i < 4; i++)
            work(down, across, i);
    });
}

INLINE uint32_t band_rows(const gpu_product &p)
{
    return is_gated(p) ? TILE_ROWS / 2 : TILE_ROWS;
}

INLINE Tile begin_tile(const gpu_product &p)
{
    const uint32_t slots = begin(p.head) * p.row_slots;
    Tile tile = {find_band(p, band_rows(p)), 0, blockIdx.x * TILE_SLOTS, 0};
    if (!p.tiles) {
        tile.count = tile.first < slots ? min(slots - tile.first, TILE_SLOTS) : 0;
    } else if (blockIdx.x < *at<const uint32_t>(p.tiles)) {
        const uint4 entry = at<const uint4>(p.tiles)[1 + blockIdx.x];
        tile = {tile.band, entry.x, entry.y, entry.z};
    }
    return tile;
}

INLINE gpu_address tile_weights(const gpu_product &p, const Tile &tile, uint32_t row)
{
    if (row >= band_rows(p))
        return weights_of(p.parts[1], tile.expert, tile.band.first_row + row - band_rows(p));
    return weights_of(tile.band.part, tile.expert, tile.band.first_row + row);
}

/* Past the tile's count it is the last one again. */
INLINE uint32_t tile_slot(const gpu_product &p, const Tile &tile, uint32_t index)
{
    const uint32_t place = tile.first + min(index, tile.count - 1);
    return p.order ? at<const uint32_t>(p.order)[place] : place;
}

INLINE bool warp_has_work(const gpu_product &p, const Tile &tile)
{
    return warp_slot() < tile.count && tile.band.first_row + warp_row() % band_rows(p) < tile.band.part.height;
}

struct TileResults {
    float sums[TILE_SLOTS][TILE_ROWS + 4];
};

/* Through shared memory, where a gate meets its partner and a warp finds neighbouring rows. */
INLINE void finish_tile(const gpu_product &p, const Tile &tile, const TileSums &own, TileResults &shared)
{
    for_each_sum([&](uint32_t down, uint32_t across, uint32_t i) {
        shared.sums[own_slot(across, i)][own_row(down, i)] = own.c[down][across][i];
    });
    __syncthreads();
    const uint32_t rows = band_rows(p);
    const uint32_t row = threadIdx.x % rows;
#pragma unroll 1
    for (uint32_t index = threadIdx.x / rows; index < tile.count; index += TILE_THREADS / rows)
        finish(p, tile.band.part, tile.expert, tile_slot(p, tile, index), tile.band.first_row + row,
               shared.sums[index][row], shared.sums[index][(row + rows) % TILE_ROWS]);
}
