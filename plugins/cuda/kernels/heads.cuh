/* Normalising, rotating and caching heads. A warp takes one head of one row. */
#pragma once

#include "kernels/cache.cuh"

/* Angles reach millions of radians, so the whole turns are taken off in double precision. */
INLINE void sine_and_cosine(float angle, float &sine, float &cosine)
{
    constexpr double TURNS_PER_RADIAN = 0.15915494309189535;
    const double turns = angle * TURNS_PER_RADIAN;
    sincospif(2 * float(turns - rint(turns)), &sine, &cosine);
}

INLINE float norm_factor(const gpu_stream &s, const float *x)
{
    if (!s.is_normalised)
        return 1;
    float squares = 0;
    for (uint32_t i = threadIdx.x % WARP; i < s.size; i += WARP)
        squares = fmaf(x[i], x[i], squares);
    return 1 / sqrtf(fold_lanes(squares, Sum()) / float(s.size) + s.epsilon);
}

INLINE float prepare_element(const gpu_stream &s, uint64_t row, const float *x, float factor, uint32_t i)
{
    const auto normalised = [&](uint32_t j) { return x[j] * factor * (s.weight ? at<const float>(s.weight)[j] : 1); };
    if (i >= 2 * s.pairs)
        return normalised(i);
    const bool is_second = s.is_adjacent ? i % 2 : i >= s.pairs;
    const uint32_t pair = s.is_adjacent ? i / 2 : i - is_second * s.pairs;
    const uint32_t distance = s.is_adjacent ? 1 : s.pairs;
    const uint32_t axis = s.axes ? min(uint32_t(at<const float>(s.axes)[pair]), s.axis_count - 1) : 0;
    const float position = float(at<const int32_t>(s.positions)[row * s.axis_count + axis]);
    float sine;
    float cosine;
    sine_and_cosine(position * at<const float>(s.frequencies)[pair], sine, cosine);
    const float partner = is_second ? normalised(i - distance) : -normalised(i + distance);
    return s.magnitude * (normalised(i) * cosine + partner * sine);
}

KERNEL(PLAIN_THREADS) prepare_heads(ARGUMENTS(gpu_heads) a)
{
    const uint32_t row = blockIdx.x;
    uint32_t head = block_across() * (PLAIN_THREADS / WARP) + threadIdx.x / WARP;
    if (row >= begin(a.head) || head >= a.head_count)
        return;
    gpu_stream s = a.streams[0];
#pragma unroll
    for (uint32_t i = 1; i < GPU_MOST_STREAMS; i++) {
        if (head >= s.heads) {
            head -= s.heads;
            s = a.streams[i];
        }
    }

    const uint64_t place = (uint64_t(row) * s.heads + head) * s.size;
    const float *x = at<const float>(s.x) + place;
    const float factor = norm_factor(s, x);
    CacheRows cached = {};
    if (s.target != GPU_TO_VALUE)
        cached = find_token(a.step, a.cache, word_of(a.step, a.step.sequences + row),
                            word_of(a.step, a.step.indices + row), head);
#pragma unroll 1
    for (uint32_t first = 0; first < s.size; first += WARP) {
        const uint32_t i = first + threadIdx.x % WARP;
        const float element = i < s.size ? prepare_element(s, row, x, factor, i) : 0;
        if (s.target != GPU_TO_VALUE)
            write_cached(a.cache.format, s.target == GPU_TO_KEYS ? cached.key : cached.value, i, s.size, element);
        else if (i < s.size)
            at<float>(s.result)[place + i] = element;
    }
}
