/* Quantised matrices and many vectors. Weights are unpacked to bytes in shared memory, once for all the tile's slots,
 * and multiplied as integers a group at a time. */
#pragma once

#include "kernels/formats.cuh"
#include "kernels/tiles.cuh"

constexpr uint32_t STAGE_GROUPS = 4;
constexpr uint32_t BYTE_ROW_QUADS = 2 * STAGE_GROUPS + 1; /* one to spare, so that eight rows fall in different banks */
constexpr uint32_t ROWS_EACH = TILE_ROWS * STAGE_GROUPS / TILE_THREADS;

/* Which scaling a format needs: a step for a group, an offset too, or both for each half. */
enum Scaling { STEPS, OFFSETS, HALVES };

constexpr __host__ __device__ Scaling scaling_of(uint32_t format)
{
    return GPU_HAS(format, GPU_HALVES) ? HALVES : GPU_HAS(format, GPU_OFFSETS) ? OFFSETS : STEPS;
}

template <Scaling SCALING> struct ByteStage {
    static constexpr uint32_t RUNS = SCALING == HALVES ? 2 : 1;

    uint4 weights[TILE_ROWS][BYTE_ROW_QUADS];
    float steps[STAGE_GROUPS][RUNS][TILE_ROWS];
    float offsets[STAGE_GROUPS][RUNS][TILE_ROWS];
    uint4 x[2][TILE_SLOTS][BYTE_ROW_QUADS]; /* the next stage's arrive while this one's are multiplied */
    Scale scales[2][STAGE_GROUPS][TILE_SLOTS];
};

template <Scaling SCALING>
INLINE void stage_group(ByteStage<SCALING> &stage, uint32_t row, uint32_t group, const Group &g)
{
    stage.weights[row][2 * group] = make_uint4(g.levels[0], g.levels[1], g.levels[2], g.levels[3]);
    stage.weights[row][2 * group + 1] = make_uint4(g.levels[4], g.levels[5], g.levels[6], g.levels[7]);
#pragma unroll
    for (uint32_t run = 0; run < stage.RUNS; run++) {
        stage.steps[group][run][row] = g.steps[run];
        if (SCALING != STEPS)
            stage.offsets[group][run][row] = g.offsets[run];
    }
}

/* Sums start from the bits of this float, whose last digit counts ones. Subtracting it then gives the sum as a float,
 * at four times the rate of a conversion. */
constexpr float WHOLE_BIAS = 12582912;

struct WholeSums {
    int c[DOWN][ACROSS][4];
};

/* Over QUADS runs of 16 columns, from `quad` on. */
template <uint32_t QUADS, typename Stage>
INLINE WholeSums multiply_bytes(const Stage &stage, uint32_t buffer, uint32_t quad)
{
    WholeSums sums;
    for_each_sum(
        [&](uint32_t down, uint32_t across, uint32_t i) { sums.c[down][across][i] = __float_as_int(WHOLE_BIAS); });
#if HAS_TENSOR_CORES
    if constexpr (QUADS == 1) {
        const Fragment rows = load_matrices(&stage.weights[warp_row() + threadIdx.x % WARP][quad]);
        const Fragment columns = load_matrices(&stage.x[buffer][warp_slot() + threadIdx.x % WARP][quad]);
        for_each_cell([&](uint32_t down, uint32_t across) {
            multiply_16_bytes(sums.c[down][across], rows.r + 2 * down, columns.r[across]);
        });
    } else {
        Fragment rows[DOWN];
        Fragment columns[ACROSS / 2];
#pragma unroll
        for (uint32_t i = 0; i < 2; i++) {
            rows[i] = load_rows(&stage.weights[warp_row() + 16 * i][quad], sizeof stage.weights[0]);
            columns[i] = load_columns(&stage.x[buffer][warp_slot() + 16 * i][quad], sizeof stage.weights[0]);
        }
        for_each_cell([&](uint32_t down, uint32_t across) {
            multiply_32_bytes(sums.c[down][across], rows[down], columns[across / 2].r + across % 2 * 2);
        });
    }
#else
#pragma unroll 1
    for (uint32_t end = quad + QUADS; quad < end; quad++) {
        for_each_sum([&](uint32_t down, uint32_t across, uint32_t i) {
            const uint4 w = stage.weights[own_row(down, i)][quad];
            const uint4 x = stage.x[buffer][own_slot(across, i)][quad];
            int &sum = sums.c[down][across][i];
            sum = __dp4a(int(w.y), int(x.y), __dp4a(int(w.x), int(x.x), sum));
            sum = __dp4a(int(w.w), int(x.w), __dp4a(int(w.z), int(x.z), sum));
        });
    }
#endif
    return sums;
}

template <Scaling SCALING>
INLINE void add_group(const ByteStage<SCALING> &stage, uint32_t buffer, uint32_t group, bool has_offsets,
                      TileSums &sums)
{
    constexpr uint32_t RUNS = ByteStage<SCALING>::RUNS;
#pragma unroll 1
    for (uint32_t run = 0; run < RUNS; run++) {
        const WholeSums whole = multiply_bytes<2 / RUNS>(stage, buffer, 2 * group + run);
        for_each_sum([&](uint32_t down, uint32_t across, uint32_t i) {
            const float step = stage.steps[group][run][own_row(down, i)];
            const float product = __int_as_float(whole.c[down][across][i]) - WHOLE_BIAS;
            float &sum = sums.c[down][across][i];
            sum = fmaf(product * step, stage.scales[buffer][group][own_slot(across, i)].step, sum);
        });
        if (!has_offsets)
            continue;
        for_each_sum([&](uint32_t down, uint32_t across, uint32_t i) {
            const Scale scale = stage.scales[buffer][group][own_slot(across, i)];
            const int x_sum = RUNS == 1 ? scale.sums[0] + scale.sums[1] : run == 0 ? scale.sums[0] : scale.sums[1];
            float &sum = sums.c[down][across][i];
            sum = fmaf(stage.offsets[group][run][own_row(down, i)], scale.step * float(x_sum), sum);
        });
    }
}

/* A thread brings the same group of each stage, for one slot and ROWS_EACH rows. */
struct ByteLoader {
    gpu_address rows[ROWS_EACH];
    uint64_t first_group; /* of its vector */
    Packed packed[ROWS_EACH];
};

template <typename Stage>
INLINE void start_stage(const gpu_product &p, ByteLoader &loader, Stage &stage, uint32_t index)
{
    const uint32_t groups = p.columns / GPU_GROUP;
    const uint32_t own = threadIdx.x % STAGE_GROUPS;
    const uint32_t slot = threadIdx.x / STAGE_GROUPS;
    const uint32_t group = min(index * STAGE_GROUPS + own, groups - 1);
    const uint64_t place = loader.first_group + group;
    start_copy(&stage.x[index % 2][slot][2 * own], p.x + place * GPU_GROUP);
    start_copy(&stage.x[index % 2][slot][2 * own + 1], p.x + place * GPU_GROUP + sizeof(uint4));
    start_copy(&stage.scales[index % 2][own][slot], p.scales + place * sizeof(Scale));
    end_group_of_copies();
#pragma unroll
    for (uint32_t i = 0; i < ROWS_EACH; i++)
        loader.packed[i] = fetch(p.format, loader.rows[i], group, groups);
}

template <Scaling SCALING>
INLINE void unpack_stage(const gpu_product &p, const ByteLoader &loader, ByteStage<SCALING> &stage)
{
    with_format(p.format, [&](auto format) {
        if constexpr (scaling_of(format.value) == SCALING) {
#pragma unroll
            for (uint32_t i = 0; i < ROWS_EACH; i++)
                stage_group(stage, threadIdx.x / STAGE_GROUPS + i * TILE_SLOTS, threadIdx.x % STAGE_GROUPS,
                            centred(unpack<format.value>(loader.packed[i], p.codebook)));
        }
    });
}

template <Scaling SCALING> INLINE void multiply_quantised_tile(const gpu_product &p)
{
    __shared__ union {
        ByteStage<SCALING> stage;
        TileResults results;
    } shared;
    const Tile tile = begin_tile(p);
    if (tile.count == 0)
        return;

    const uint32_t groups = p.columns / GPU_GROUP;
    const bool has_offsets = SCALING == HALVES ? GPU_HAS(p.format, GPU_OFFSETS) : SCALING == OFFSETS;
    ByteLoader loader;
    loader.first_group = uint64_t(tile_slot(p, tile, threadIdx.x / STAGE_GROUPS) / p.vector_slots) * groups;
#pragma unroll
    for (uint32_t i = 0; i < ROWS_EACH; i++)
        loader.rows[i] = tile_weights(p, tile, threadIdx.x / STAGE_GROUPS + i * TILE_SLOTS);

    TileSums sums = {};
    start_stage(p, loader, shared.stage, 0);
    for (uint32_t index = 0; index * STAGE_GROUPS < groups; index++) {
        const uint32_t left = groups - index * STAGE_GROUPS;
        unpack_stage(p, loader, shared.stage);
        wait_for_copies<0>();
        __syncthreads();
        if (left > STAGE_GROUPS)
            start_stage(p, loader, shared.stage, index + 1);
        const uint32_t count = warp_has_work(p, tile) ? min(left, STAGE_GROUPS) : 0;
#pragma unroll 1
        for (uint32_t group = 0; group < count; group++)
            add_group(shared.stage, index % 2, group, has_offsets, sums);
        __syncthreads();
    }
    finish_tile(p, tile, sums, shared.results);
}

/* With tensor cores two blocks share a multiprocessor, so that one multiplies while the other unpacks. */
#define BYTE_TILE_KERNEL KERNEL(TILE_THREADS, HAS_TENSOR_CORES ? 2 : 1)

BYTE_TILE_KERNEL tile_steps(ARGUMENTS(gpu_product) p)
{
    multiply_quantised_tile<STEPS>(p);
}

BYTE_TILE_KERNEL tile_offsets(ARGUMENTS(gpu_product) p)
{
    multiply_quantised_tile<OFFSETS>(p);
}

BYTE_TILE_KERNEL tile_half_groups(ARGUMENTS(gpu_product) p)
{
    multiply_quantised_tile<HALVES>(p);
}
