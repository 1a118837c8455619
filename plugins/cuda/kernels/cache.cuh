/* The paged cache: finding a token's rows, reading them, and rounding into them as docs/ops.md says. */
#pragma once

#include <cfloat>

#include "kernels/formats.cuh"

struct CacheRows {
    gpu_address key;
    gpu_address value;
};

INLINE CacheRows find_token(const gpu_step &step, const gpu_cache &c, uint32_t sequence, uint32_t token, uint32_t head)
{
    const uint32_t table = word_of(step, step.page_tables + sequence);
    const gpu_address page = item_of(c.pages, word_of(step, table + token / c.page_tokens));
    const uint32_t row = head * c.page_tokens + token % c.page_tokens;
    return {page + row * c.key_bytes, page + c.heads * c.page_tokens * c.key_bytes + row * c.value_bytes};
}

INLINE __half *steps_of(uint32_t format, gpu_address row, uint32_t size)
{
    return at<__half>(row + divide_up(size, GPU_GROUP) * GPU_LOW_BYTES(format));
}

template <uint32_t FORMAT> INLINE Octet read_cached(gpu_address row, uint32_t index, uint32_t size)
{
    if constexpr (!GPU_IS_QUANTISED(FORMAT)) {
        return load_whole_octet<FORMAT>(row, index);
    } else {
        const float step = __half2float(steps_of(FORMAT, row, size)[index / 4]);
        Octet octet;
        if constexpr (FORMAT == GPU_Q8_0) {
            const uint2 levels = at<const uint2>(row)[index];
#pragma unroll
            for (uint32_t i = 0; i < OCTET; i++)
                octet.x[i] = step * signed_byte(i < 4 ? levels.x : levels.y, i % 4);
        } else {
            const uint32_t levels = at<const uint32_t>(row)[index];
#pragma unroll
            for (uint32_t i = 0; i < OCTET; i++)
                octet.x[i] = step * float(int(bits_of(levels, i % 4 * 8 + i / 4 * 4, 4)) - 8);
        }
        return octet;
    }
}

/* A whole warp writes a block, with each lane's `x` as number `index`, and zeros past the row's size. */
INLINE void write_cached(uint32_t format, gpu_address row, uint32_t index, uint32_t size, float x)
{
    if (!GPU_IS_QUANTISED(format)) {
        if (index >= divide_up(size, OCTET) * OCTET)
            return;
        if (format == GPU_F32)
            at<float>(row)[index] = x;
        else
            at<__half>(row)[index] = __float2half_rn(saturate(x, F16_MAX));
        return;
    }
    x = saturate(x, F16_MAX);
    const uint32_t most = fold_lanes(magnitude_bits(x), Most());
    const int first_with_most = __ffs(int(__ballot_sync(ALL_LANES, magnitude_bits(x) == most))) - 1;
    const float extreme = most == 0 ? 0 : __shfl_sync(ALL_LANES, x, first_with_most);
    const float step = format == GPU_Q8_0 ? fabsf(extreme) / 127 : extreme / -8;
    const float steps = __fmul_rn(x, fabsf(step) >= FLT_MIN ? 1 / step : 0);
    if (index % GPU_GROUP == 0)
        steps_of(format, row, size)[index / GPU_GROUP] = __float2half_rn(step);
    if (format == GPU_Q8_0) {
        at<int8_t>(row)[index] = int8_t(int(roundf(steps)));
        return;
    }
    const int level = min(int(__fadd_rn(steps, 8.5F)), 15);
    const int partner = __shfl_xor_sync(ALL_LANES, level, 4);
    if (index % OCTET < 4)
        at<uint8_t>(row)[index / OCTET * 4 + index % 4] = uint8_t(level | partner << 4);
}
