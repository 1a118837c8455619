/* Matrices of F32, F16 or BF16 and many vectors. The stage has the tile's rows of weights, and after them its slots'
 * vectors, and four threads bring each. */
#pragma once

#include "kernels/octets.cuh"
#include "kernels/tiles.cuh"

constexpr uint32_t STAGE_LINES = TILE_ROWS + TILE_SLOTS;
constexpr uint32_t LINE_THREADS = 4;
constexpr uint32_t LINES_EACH = STAGE_LINES * LINE_THREADS / TILE_THREADS;

INLINE uint32_t own_line(uint32_t i)
{
    return threadIdx.x / LINE_THREADS + i * TILE_SLOTS;
}

/* `Stage` says how many COLUMNS it holds, and how to bring() a line and multiply(). */
template <typename Stage> INLINE void multiply_float_tile(const gpu_product &p)
{
    __shared__ union {
        Stage stage;
        TileResults results;
    } shared;
    const Tile tile = begin_tile(p);
    if (tile.count == 0)
        return;

    gpu_address weights[LINES_EACH - 1];
#pragma unroll
    for (uint32_t i = 0; i < LINES_EACH - 1; i++)
        weights[i] = tile_weights(p, tile, own_line(i));
    const gpu_address x = vector_of(p.x, tile_slot(p, tile, own_line(0)) / p.vector_slots, p.columns);

    TileSums sums = {};
    for (uint32_t column = 0; column < p.columns; column += Stage::COLUMNS) {
#pragma unroll
        for (uint32_t i = 0; i < LINES_EACH - 1; i++)
            shared.stage.bring(own_line(i), p.format, weights[i], column / OCTET, p.columns);
        shared.stage.bring(own_line(LINES_EACH - 1), GPU_F32, x, column / OCTET, p.columns);
        __syncthreads();
        if (warp_has_work(p, tile))
            shared.stage.multiply(sums);
        __syncthreads();
    }
    finish_tile(p, tile, sums, shared.results);
}

struct FloatStage {
    static constexpr uint32_t COLUMNS = LINE_THREADS * OCTET;
    float4 lines[STAGE_LINES][COLUMNS / 4 + 1];

    __device__ __forceinline__ void bring(uint32_t line, uint32_t format, gpu_address row, uint32_t first_octet,
                                          uint32_t width)
    {
        const uint32_t own = threadIdx.x % LINE_THREADS;
        store_octet(&lines[line][2 * own].x, load_octet(format, row, first_octet + own, width));
    }

    __device__ __forceinline__ void multiply(TileSums &sums) const
    {
#pragma unroll 1
        for (uint32_t quad = 0; quad < COLUMNS / 4; quad++) {
            for_each_sum([&](uint32_t down, uint32_t across, uint32_t i) {
                const float4 w = lines[own_row(down, i)][quad];
                const float4 x = lines[TILE_ROWS + own_slot(across, i)][quad];
                float &sum = sums.c[down][across][i];
                sum = fmaf(w.w, x.w, fmaf(w.z, x.z, fmaf(w.y, x.y, fmaf(w.x, x.x, sum))));
            });
        }
    }
};

KERNEL(TILE_THREADS, 2) tile_f32(ARGUMENTS(gpu_product) p)
{
    multiply_float_tile<FloatStage>(p);
}

#if HAS_TENSOR_CORES

/* Activations and BF16 may exceed the range of F16, so each line of a stage is scaled by a power of two. */
struct HalfStage {
    static constexpr uint32_t COLUMNS = 2 * LINE_THREADS * OCTET;
    uint4 lines[STAGE_LINES][COLUMNS / OCTET + 1];
    float scales[STAGE_LINES];

    __device__ __forceinline__ void bring(uint32_t line, uint32_t format, gpu_address row, uint32_t first_octet,
                                          uint32_t width)
    {
        const uint32_t own = threadIdx.x % LINE_THREADS * 2;
        float scale = 1;
        if (format == GPU_F16 && width % COLUMNS == 0) {
            lines[line][own] = at<const uint4>(row)[first_octet + own];
            lines[line][own + 1] = at<const uint4>(row)[first_octet + own + 1];
        } else {
            Octet octets[2] = {load_octet(format, row, first_octet + own, width),
                               load_octet(format, row, first_octet + own + 1, width)};
            const uint32_t most = max(greatest_magnitude_bits(octets[0]), greatest_magnitude_bits(octets[1]));

            /* The greatest comes to lie between 2^14 and 2^15. */
            const uint32_t exponent = max(fold_lanes<LINE_THREADS>(most, Most()) >> 23, 15U) - 14;
            scale = __uint_as_float(exponent << 23);
#pragma unroll
            for (uint32_t i = 0; i < 2 * OCTET; i++)
                octets[i / OCTET].x[i % OCTET] *= __uint_as_float((254 - exponent) << 23);
            lines[line][own] = pack_halves(octets[0]);
            lines[line][own + 1] = pack_halves(octets[1]);
        }
        if (own == 0)
            scales[line] = scale;
    }

    __device__ __forceinline__ void multiply(TileSums &sums) const
    {
        TileSums scaled = {};
#pragma unroll
        for (uint32_t octet = 0; octet < COLUMNS / OCTET; octet += 2) {
            Fragment rows[DOWN];
            Fragment columns[ACROSS / 2];
#pragma unroll
            for (uint32_t i = 0; i < 2; i++) {
                rows[i] = load_rows(&lines[warp_row() + 16 * i][octet], sizeof lines[0]);
                columns[i] = load_columns(&lines[TILE_ROWS + warp_slot() + 16 * i][octet], sizeof lines[0]);
            }
            for_each_cell([&](uint32_t down, uint32_t across) {
                multiply_16_halves(scaled.c[down][across], rows[down], columns[across / 2].r + across % 2 * 2);
            });
        }
        for_each_sum([&](uint32_t down, uint32_t across, uint32_t i) {
            float &sum = sums.c[down][across][i];
            sum = fmaf(scaled.c[down][across][i] * scales[own_row(down, i)], scales[TILE_ROWS + own_slot(across, i)],
                       sum);
        });
    }
};

KERNEL(TILE_THREADS, 2) tile_f16(ARGUMENTS(gpu_product) p)
{
    multiply_float_tile<HalfStage>(p);
}

#endif
