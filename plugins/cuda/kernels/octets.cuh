/* Dense rows of F32, F16 or BF16, eight numbers at a time. */
#pragma once

#include "kernels/common.cuh"

constexpr uint32_t OCTET = 8;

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
