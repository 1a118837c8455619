/* Products with a few vectors, which wait for memory. A team of blockDim.x lanes reads two rows side by side: two
 * neighbours, or a gate and its partner. */
#pragma once

#include "kernels/formats.cuh"
#include "kernels/products.cuh"

struct Operands {
    gpu_address rows[2];
    uint32_t vectors[MATVEC_VECTORS];
    uint32_t count;
};

using Sums = float[MATVEC_VECTORS][2];

template <uint32_t FORMAT> INLINE float dot_group(const Group &g, const uint32_t *x, Scale scale)
{
    constexpr uint32_t RUNS = GPU_HAS(FORMAT, GPU_HALVES) ? 2 : 1;
    float sum = 0;
#pragma unroll
    for (uint32_t run = 0; run < RUNS; run++) {
        const int x_sum = RUNS == 2 ? scale.sums[run] : scale.sums[0] + scale.sums[1];
        int product = -g.zero * x_sum;
#pragma unroll
        for (uint32_t i = run * 8 / RUNS; i < (run + 1) * 8 / RUNS; i++)
            product = __dp4a(int(g.levels[i]), int(x[i]), product);
        sum = fmaf(g.steps[run], float(product), sum);
        if (GPU_HAS(FORMAT, GPU_OFFSETS))
            sum = fmaf(g.offsets[run], float(x_sum), sum);
    }
    return sum;
}

template <uint32_t FORMAT>
INLINE void add_groups(const gpu_product &p, const Operands &o, const Packed *packed, uint32_t group, Sums &sums)
{
    const Group weights[2] = {unpack<FORMAT>(packed[0], p.codebook), unpack<FORMAT>(packed[1], p.codebook)};
#pragma unroll
    for (uint32_t v = 0; v < MATVEC_VECTORS; v++) {
        if (v >= o.count)
            break;
        const uint64_t place = uint64_t(o.vectors[v]) * (p.columns / GPU_GROUP) + group;
        const uint4 low = at<const uint4>(p.x)[2 * place];
        const uint4 high = at<const uint4>(p.x)[2 * place + 1];
        const uint32_t x[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
        const Scale scale = at<const Scale>(p.scales)[place];
#pragma unroll
        for (uint32_t r = 0; r < 2; r++)
            sums[v][r] = fmaf(dot_group<FORMAT>(weights[r], x, scale), scale.step, sums[v][r]);
    }
}

/* The next groups are on their way while these are multiplied. */
template <uint32_t FORMAT> INLINE void sum_quantised(const gpu_product &p, const Operands &o, Sums &sums)
{
    const uint32_t groups = p.columns / GPU_GROUP;
    Packed next[2] = {};
    const auto fetch_next = [&](uint32_t group) {
        if (group < groups) {
            next[0] = fetch(FORMAT, o.rows[0], group, groups);
            next[1] = fetch(FORMAT, o.rows[1], group, groups);
        }
    };
    fetch_next(threadIdx.x);
#pragma unroll 1
    for (uint32_t group = threadIdx.x; group < groups; group += blockDim.x) {
        const Packed present[2] = {next[0], next[1]};
        fetch_next(group + blockDim.x);
        add_groups<FORMAT>(p, o, present, group, sums);
    }
}

template <uint32_t FORMAT> INLINE void sum_floats(const gpu_product &p, const Operands &o, Sums &sums)
{
#pragma unroll 1
    for (uint32_t octet = threadIdx.x; octet * OCTET < p.columns; octet += blockDim.x) {
        const Octet weights[2] = {load_octet<FORMAT>(o.rows[0], octet, p.columns),
                                  load_octet<FORMAT>(o.rows[1], octet, p.columns)};
#pragma unroll
        for (uint32_t v = 0; v < MATVEC_VECTORS; v++) {
            if (v >= o.count)
                continue;
            const Octet x = load_octet(vector_of(p.x, o.vectors[v], p.columns), octet, p.columns);
            sums[v][0] = dot(weights[0], x, sums[v][0]);
            sums[v][1] = dot(weights[1], x, sums[v][1]);
        }
    }
}

INLINE void find_rows(const gpu_product &p, const gpu_part &part, uint32_t expert, uint32_t row, Operands &o)
{
    o.rows[0] = weights_of(part, expert, row);
    o.rows[1] = is_gated(p) ? weights_of(p.parts[1], expert, row) : weights_of(part, expert, row + 1);
}

/* While the kernel before this one finishes, memory would otherwise be idle. */
INLINE void prefetch_rows(const Operands &o, uint32_t row_bytes)
{
#if __CUDA_ARCH__ >= 900
    constexpr uint32_t LINE_BYTES = 128;
#pragma unroll 1
    for (uint32_t offset = threadIdx.x * LINE_BYTES; offset < row_bytes; offset += blockDim.x * LINE_BYTES) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(o.rows[0] + offset));
        asm volatile("prefetch.global.L2 [%0];" ::"l"(o.rows[1] + offset));
    }
#endif
}

/* Leaves the team's sums of vector v in its lanes 2v and 2v + 1. */
INLINE float2 gather_sums(Sums &sums, uint32_t count)
{
    float2 own = {};
#pragma unroll
    for (uint32_t v = 0; v < MATVEC_VECTORS; v++) {
        if (v >= count)
            continue;
#pragma unroll 1
        for (uint32_t distance = 1; distance < blockDim.x; distance *= 2) {
            sums[v][0] += __shfl_xor_sync(ALL_LANES, sums[v][0], distance);
            sums[v][1] += __shfl_xor_sync(ALL_LANES, sums[v][1], distance);
        }
        if (threadIdx.x / 2 >= v) /* with ==, the compiler indexes the sums and so keeps them in memory */
            own = make_float2(sums[v][0], sums[v][1]);
    }
    return own;
}

template <uint32_t FORMAT> INLINE void matvec(const gpu_product &p)
{
    const uint32_t team_rows = is_gated(p) ? 1 : 2;
    const Band band = find_band(p, blockDim.y * team_rows);
    const uint32_t row = band.first_row + threadIdx.y * team_rows;
    Operands o;
    find_rows(p, band.part, 0, row, o);
    if (!p.ids && blockIdx.x == 0)
        prefetch_rows(o, band.part.rows.stride);

    const uint32_t slots = begin(p.head) * p.row_slots;
    const uint32_t first_slot = p.ids ? blockIdx.x : blockIdx.x * MATVEC_VECTORS;
    if (first_slot >= slots)
        return;
    uint32_t expert = 0;
    o.count = min(slots - first_slot, MATVEC_VECTORS);
#pragma unroll
    for (uint32_t v = 0; v < MATVEC_VECTORS; v++)
        o.vectors[v] = first_slot + v;
    if (p.ids) {
        expert = checked_id(p.head, at<const uint32_t>(p.ids)[first_slot], p.experts);
        find_rows(p, band.part, expert, row, o);
        o.vectors[0] = first_slot / p.vector_slots;
        o.count = 1;
    }

    Sums sums = {};
    if constexpr (GPU_IS_QUANTISED(FORMAT))
        sum_quantised<FORMAT>(p, o, sums);
    else
        sum_floats<FORMAT>(p, o, sums);
    const float2 own = gather_sums(sums, o.count);
    const uint32_t second = threadIdx.x % 2;
    if (threadIdx.x / 2 < o.count && second < team_rows)
        finish(p, band.part, expert, first_slot + threadIdx.x / 2, row + second, second ? own.y : own.x, own.y);
}

/* For a multiprocessor. Left to choose, the assembler spills to fit one more. */
constexpr uint32_t MATVEC_BLOCKS = 5;

#define MATVEC(name, format)                                                                                           \
    KERNEL(MATVEC_THREADS, MATVEC_BLOCKS) name(ARGUMENTS(gpu_product) p)                                               \
    {                                                                                                                  \
        matvec<format>(p);                                                                                             \
    }

MATVEC(matvec_f32, GPU_F32)
MATVEC(matvec_f16, GPU_F16)
MATVEC(matvec_bf16, GPU_BF16)
MATVEC(matvec_q4_0, GPU_Q4_0)
MATVEC(matvec_q4_1, GPU_Q4_1)
MATVEC(matvec_q5_0, GPU_Q5_0)
MATVEC(matvec_q5_1, GPU_Q5_1)
MATVEC(matvec_q8_0, GPU_Q8_0)
MATVEC(matvec_q2_k, GPU_Q2_K)
MATVEC(matvec_q3_k, GPU_Q3_K)
MATVEC(matvec_q4_k, GPU_Q4_K)
MATVEC(matvec_q5_k, GPU_Q5_K)
MATVEC(matvec_q6_k, GPU_Q6_K)
MATVEC(matvec_iq4_nl, GPU_IQ4_NL)
MATVEC(matvec_iq4_xs, GPU_IQ4_XS)
MATVEC(matvec_mxfp4, GPU_MXFP4)
MATVEC(matvec_iq1_s, GPU_IQ1_S)
MATVEC(matvec_iq1_m, GPU_IQ1_M)
MATVEC(matvec_iq2_xxs, GPU_IQ2_XXS)
MATVEC(matvec_iq2_xs, GPU_IQ2_XS)
MATVEC(matvec_iq2_s, GPU_IQ2_S)
MATVEC(matvec_iq3_xxs, GPU_IQ3_XXS)
MATVEC(matvec_iq3_s, GPU_IQ3_S)
