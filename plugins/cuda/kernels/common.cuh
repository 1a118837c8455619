/* Memory, warps and the start of a kernel. */
#pragma once

#include <cuda_fp16.h>

#include "kernels/geometry.h"
#include "sdk/gpu/arguments.h"

#define INLINE static __device__ __forceinline__
#define KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)

/* Lets a kernel index its arguments where they lie. */
#if __CUDA_ARCH__ >= 700
#define ARGUMENTS(type) const __grid_constant__ type
#else
#define ARGUMENTS(type) const type
#endif

constexpr uint32_t ALL_LANES = 0xFFFFFFFF;
constexpr uint32_t EACH_BYTE = 0x01010101;
constexpr uint32_t OCTET = 8;
constexpr float F16_MAX = 65504;

template <typename T> INLINE T *at(gpu_address address)
{
    return reinterpret_cast<T *>(address);
}

INLINE gpu_address item_of(const gpu_array &array, uint32_t index)
{
    return array.base + uint64_t(index) * array.stride;
}

INLINE uint32_t divide_up(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

/* From sm_90 on a kernel may start while the one before still runs. Every thread comes here before it touches anything
 * but weights, and before it exits, or the next kernel would not wait for the earlier ones. Returns the step's rows. */
INLINE uint32_t begin(const gpu_head &head)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
    return *at<const uint32_t>(head.row_count);
}

/* A grid's second dimension is short, so it goes on in the third. */
INLINE uint32_t block_across()
{
    return blockIdx.z * gridDim.y + blockIdx.y;
}

INLINE uint32_t word_of(const gpu_step &step, uint32_t offset)
{
    return at<const uint32_t>(step.words)[offset];
}

/* An id that is out of range is reported to the host, and counts as 0. */
INLINE uint32_t checked_id(const gpu_head &head, uint32_t id, uint32_t bound)
{
    if (id < bound)
        return id;
    *at<uint2>(head.stray) = make_uint2(id, head.node);
    return 0;
}

struct Sum {
    template <typename T> __device__ T operator()(T a, T b) const
    {
        return a + b;
    }
};

struct Most {
    template <typename T> __device__ T operator()(T a, T b) const
    {
        return max(a, b);
    }
};

/* Over each run of LANES lanes that lie STRIDE apart. Every lane gets the result. */
template <uint32_t LANES = WARP, uint32_t STRIDE = 1, typename T, typename Fold> INLINE T fold_lanes(T value, Fold fold)
{
#pragma unroll
    for (uint32_t distance = STRIDE; distance < LANES * STRIDE; distance *= 2)
        value = fold(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

/* As integers, magnitudes keep their order and NaN is the greatest. */
INLINE uint32_t magnitude_bits(float x)
{
    return __float_as_uint(x) & 0x7FFFFFFF;
}

INLINE float low_half(uint32_t word)
{
    return __half2float(__ushort_as_half(uint16_t(word)));
}

INLINE float high_half(uint32_t word)
{
    return low_half(word >> 16);
}

INLINE uint32_t pack_halves(float low, float high)
{
    const __half2_raw pair = __floats2half2_rn(low, high);
    return pair.x | uint32_t(pair.y) << 16;
}

/* NaN stays NaN. */
INLINE float saturate(float x, float limit)
{
    return fabsf(x) > limit ? copysignf(limit, x) : x;
}

struct Octet {
    float x[OCTET];
};

INLINE uint4 pack_halves(const Octet &o)
{
    return make_uint4(pack_halves(o.x[0], o.x[1]), pack_halves(o.x[2], o.x[3]), pack_halves(o.x[4], o.x[5]),
                      pack_halves(o.x[6], o.x[7]));
}

INLINE Octet join(float4 low, float4 high)
{
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
}

template <uint32_t FORMAT> INLINE float widen(uint32_t bits)
{
    return FORMAT == GPU_F16 ? low_half(bits) : __uint_as_float(bits << 16);
}

/* From an aligned row of F32, F16 or BF16. */
template <uint32_t FORMAT> INLINE Octet load_whole_octet(gpu_address row, uint32_t index)
{
    if constexpr (FORMAT == GPU_F32) {
        return join(at<const float4>(row)[2 * index], at<const float4>(row)[2 * index + 1]);
    } else {
        const uint4 packed = at<const uint4>(row)[index];
        const uint32_t words[] = {packed.x, packed.y, packed.z, packed.w};
        Octet octet;
#pragma unroll
        for (uint32_t i = 0; i < OCTET; i++)
            octet.x[i] = widen<FORMAT>(words[i / 2] >> i % 2 * 16);
        return octet;
    }
}

/* From a dense row of any width. What lies past its end reads as zeros. */
template <uint32_t FORMAT = GPU_F32> INLINE Octet load_octet(gpu_address row, uint32_t index, uint32_t width)
{
    if (width % OCTET == 0 && index * OCTET < width)
        return load_whole_octet<FORMAT>(row, index);
    Octet octet = {};
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++) {
        const uint32_t column = index * OCTET + i;
        if (column < width)
            octet.x[i] = FORMAT == GPU_F32 ? at<const float>(row)[column] : widen<FORMAT>(at<uint16_t>(row)[column]);
    }
    return octet;
}

INLINE Octet load_octet(uint32_t format, gpu_address row, uint32_t index, uint32_t width)
{
    if (format == GPU_F32)
        return load_octet<GPU_F32>(row, index, width);
    return format == GPU_F16 ? load_octet<GPU_F16>(row, index, width) : load_octet<GPU_BF16>(row, index, width);
}

INLINE void store_octet(float *aligned, const Octet &o)
{
    reinterpret_cast<float4 *>(aligned)[0] = make_float4(o.x[0], o.x[1], o.x[2], o.x[3]);
    reinterpret_cast<float4 *>(aligned)[1] = make_float4(o.x[4], o.x[5], o.x[6], o.x[7]);
}

INLINE void store_octet(gpu_address row, uint32_t index, uint32_t width, const Octet &octet)
{
    if (width % OCTET == 0 && index * OCTET < width) {
        store_octet(at<float>(row) + index * OCTET, octet);
        return;
    }
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++) {
        if (index * OCTET + i < width)
            at<float>(row)[index * OCTET + i] = octet.x[i];
    }
}

INLINE float dot(const Octet &a, const Octet &b, float sum)
{
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++)
        sum = fmaf(a.x[i], b.x[i], sum);
    return sum;
}

/* Vector number `index` of a dense array of floats. */
INLINE gpu_address vector_of(gpu_address base, uint64_t index, uint32_t width)
{
    return base + index * width * sizeof(float);
}

INLINE uint32_t greatest_magnitude_bits(const Octet &octet)
{
    uint32_t most = 0;
#pragma unroll
    for (uint32_t i = 0; i < OCTET; i++)
        most = max(most, magnitude_bits(octet.x[i]));
    return most;
}
