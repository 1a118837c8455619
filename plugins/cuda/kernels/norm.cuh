/* Norms, and rounding vectors to bytes. A block takes a vector, and a thread an octet at a time. */
#pragma once

#include "kernels/formats.cuh"

INLINE float sum_block(float value, float *warp_sums)
{
    value = fold_lanes(value, Sum());
    if (blockDim.x == WARP)
        return value;
    const uint32_t lane = threadIdx.x % WARP;
    if (lane == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();
    return fold_lanes(lane < blockDim.x / WARP ? warp_sums[lane] : 0.0F, Sum());
}

/* The mean of `term` over a vector. */
template <typename Term> INLINE float mean_of(gpu_address x, uint32_t width, float *warp_sums, Term term)
{
    float sum = 0;
#pragma unroll 1
    for (uint32_t index = threadIdx.x; index * OCTET < width; index += blockDim.x) {
        const Octet octet = load_octet(x, index, width);
#pragma unroll
        for (uint32_t i = 0; i < OCTET; i++)
            sum += index * OCTET + i < width ? term(octet.x[i]) : 0;
    }
    return sum_block(sum, warp_sums) / float(width);
}

/* Four lanes hold a group. Anything that is not finite makes its step so, and with it every product of the vector. */
INLINE void round_octet(const gpu_norm &a, uint32_t index, const Octet &octet)
{
    constexpr float TOO_SMALL_TO_INVERT = 1e-35F;
    const float most = __uint_as_float(fold_lanes<4>(greatest_magnitude_bits(octet), Most()));
    const float inverse = most > TOO_SMALL_TO_INVERT ? 127 / most : 0;
    uint32_t words[2] = {};
    int sum = 0;
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++) {
        const int level = __float2int_rn(octet.x[i] * inverse);
        words[i / 4] |= uint32_t(level & 255) << i % 4 * 8;
        sum += level;
    }
    sum = fold_lanes<2>(sum, Sum());
    const int other_sum = __shfl_xor_sync(ALL_LANES, sum, 2);
    if (index * OCTET >= a.width)
        return;
    const uint64_t place = uint64_t(blockIdx.x) * (a.width / OCTET) + index;
    at<uint2>(a.levels)[place] = make_uint2(words[0], words[1]);
    if (index % 4 == 0)
        at<Scale>(a.scales)[place / 4] = {most / 127, {int16_t(sum), int16_t(other_sum)}};
}

template <typename Combine>
INLINE void combine_with(Octet &octet, gpu_address row, uint32_t index, uint32_t width, Combine combine)
{
    const Octet other = load_octet(row, index, width);
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++)
        octet.x[i] = combine(octet.x[i], other.x[i]);
}

KERNEL(MOST_NORM_THREADS) normalise(ARGUMENTS(gpu_norm) a)
{
    __shared__ float warp_sums[2][WARP];
    if (blockIdx.x >= begin(a.head) * a.vectors)
        return;
    const gpu_address x = vector_of(a.x, blockIdx.x, a.width);
    float mean = 0;
    float factor = 1;
    if (a.kind == GPU_LAYER_NORM)
        mean = mean_of(x, a.width, warp_sums[0], [](float v) { return v; });
    if (a.kind != GPU_NO_NORM)
        factor =
            1 / sqrtf(mean_of(x, a.width, warp_sums[1], [=](float v) { return (v - mean) * (v - mean); }) + a.epsilon);

#pragma unroll 1
    for (uint32_t first = 0; first * OCTET < a.width; first += blockDim.x) {
        const uint32_t index = first + threadIdx.x;
        Octet octet = load_octet(x, index, a.width);
#pragma unroll
        for (uint32_t i = 0; i < OCTET; i++)
            octet.x[i] = (octet.x[i] - mean) * factor;
        if (a.weight)
            combine_with(octet, a.weight, index, a.width, [](float v, float weight) { return v * weight; });
        if (a.bias)
            combine_with(octet, a.bias, index, a.width, Sum());
        if (a.residual)
            combine_with(octet, vector_of(a.residual, blockIdx.x, a.width), index, a.width, Sum());
        if (a.result)
            store_octet(vector_of(a.result, blockIdx.x, a.width), index, a.width, octet);
        if (a.levels)
            round_octet(a, index, octet);
    }
}
