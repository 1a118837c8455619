/* Rounding activations to bytes, for the kernels of dots.h. */
#ifndef TENON_CPU_MATMUL_GENERIC_ROUND_H
#define TENON_CPU_MATMUL_GENERIC_ROUND_H

#include "matmul/generic/blocks.h"

/* Below this the inverse of a scale would overflow, and the values count as zeros. */
#define LEAST_MAGNITUDE 0x1p-116F

struct scaling {
    float scale;
    vec inverse;
};

/* Magnitudes are compared as integers: that way a NaN is the largest, and reaches the scale. */
SPECIALISED struct scaling find_scaling(const float *x, size_t count, float limit)
{
    vec_ints magnitudes = {0};
    for (size_t i = 0; i < count; i += LANES)
        magnitudes = ints_max(magnitudes, (vec_ints)vec_load(x + i) & INT32_MAX);
    const float largest = tenon_float_from_bits((uint32_t)ints_highest(magnitudes));
    if (largest < LEAST_MAGNITUDE)
        return (struct scaling){0, vec_splat(0)};
    return (struct scaling){largest / limit, vec_splat(limit / largest)};
}

/* Returns minus the sum of the bytes. */
SPECIALISED int32_t round_group(const float *x, size_t count, vec inverse, int8_t *values)
{
    vec_ints sums = {0};
    UNROLLED
    for (size_t i = 0; i < count; i += LANES) {
        /* A NaN has spoilt the scale, and may become any byte. */
        const vec_ints rounded = round_to_ints(vec_max(vec_load(x + i) * inverse, vec_splat(-BYTE_LIMIT)));
        store_as_bytes(values + i, rounded);
        sums -= rounded;
    }
    return ints_sum(sums);
}

static inline void round_small(const float *x, uint32_t count, void *chunk)
{
    struct small_chunk *rounded = chunk;
    for (size_t slice = 0; slice < count / SLICE_COLUMNS; slice++) {
        const size_t first = slice * SLICE_COLUMNS;
        const struct scaling scaling = find_scaling(x + first, SLICE_COLUMNS, BYTE_LIMIT);
        const int32_t negated_sum = round_group(x + first, SLICE_COLUMNS, scaling.inverse, rounded->values + first);
        rounded->offsets[slice] = OFFSET_CENTRE * negated_sum;
        rounded->scales[slice] = scaling.scale;
        rounded->scaled_sums[slice] = scaling.scale * (float)-negated_sum;
    }
}

static inline void round_super(const float *x, uint32_t count, void *chunk)
{
    struct super_chunk *rounded = chunk;
    const struct scaling scaling = find_scaling(x, count, BYTE_LIMIT);
    rounded->scale = scaling.scale;
    for (size_t group = 0; group < CHUNK_COLUMNS / 16; group++) {
        const int32_t negated_sum = round_group(x + group * 16, 16, scaling.inverse, rounded->values + group * 16);
        rounded->offsets[group] = OFFSET_CENTRE * negated_sum;
        rounded->negated_sums_of_16[group] = (int16_t)negated_sum;
    }
    for (size_t slice = 0; slice < CHUNK_SLICES; slice++) {
        const int16_t *halves = rounded->negated_sums_of_16 + 2 * slice;
        rounded->negated_sums_of_32[slice] = (int16_t)(halves[0] + halves[1]);
    }
}

#endif
