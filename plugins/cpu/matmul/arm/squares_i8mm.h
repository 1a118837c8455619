/* The unpacked steps of generic/unpacked.h, on the instruction that multiplies two vectors by two rows over eight
 * columns. It does twice the work of a dot product. */
#ifndef TENON_CPU_MATMUL_ARM_SQUARES_I8MM_H
#define TENON_CPU_MATMUL_ARM_SQUARES_I8MM_H

#include "matmul/arm/integers_neon.h"
#include "matmul/generic/blocks.h"

#define HAS_OWN_UNPACKED_STEPS

/* Two steps of four rows become the eight columns of the first two rows, and those of the last two. */
SPECIALISED void arrange_steps(vec_bytes codes[SLICE_STEPS][PARTS])
{
    UNROLLED
    for (size_t step = 0; step < SLICE_STEPS; step += 2) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++) {
            const int32x4x2_t rows = vzipq_s32((int32x4_t)codes[step][part], (int32x4_t)codes[step + 1][part]);
            codes[step][part] = (vec_bytes)rows.val[0];
            codes[step + 1][part] = (vec_bytes)rows.val[1];
        }
    }
}

/* A square has two rows' sums for one vector, then for the next. An odd vector out is paired with itself. */
SPECIALISED void multiply_unpacked_steps(const vec_bytes (*codes)[PARTS], size_t steps, const int8_t *values,
                                         size_t stride, size_t vectors, vec_ints sums[][PARTS])
{
    int32x4_t squares[DOT_TILE_VECTORS / 2][PARTS][2] = {0};
    UNROLLED
    for (size_t step = 0; step < steps; step += 2) {
        UNROLLED
        for (size_t vector = 0; vector < vectors; vector += 2) {
            const int8_t *first = values + vector * stride + step * STEP_COLUMNS;
            const int8x16_t x = vcombine_s8(vld1_s8(first), vld1_s8(vector + 1 < vectors ? first + stride : first));
            UNROLLED
            for (size_t part = 0; part < PARTS; part++) {
                int32x4_t *square = squares[vector / 2][part];
                square[0] = vmmlaq_s32(square[0], x, codes[step][part]);
                square[1] = vmmlaq_s32(square[1], x, codes[step + 1][part]);
            }
        }
    }
    UNROLLED
    for (size_t vector = 0; vector < vectors; vector++) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++) {
            const int64x2_t first = (int64x2_t)squares[vector / 2][part][0];
            const int64x2_t last = (int64x2_t)squares[vector / 2][part][1];
            sums[vector][part] += (vec_ints)(vector % 2 ? vzip2q_s64(first, last) : vzip1q_s64(first, last));
        }
    }
}

#endif
