/* Memory, warps, 16-bit floats and the start of a kernel. */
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
