/* The table of the generic loops. Like every file of this folder, it is included after a vector_*.h. */
#ifndef TENON_CPU_KERNELS_GENERIC_TABLE_H
#define TENON_CPU_KERNELS_GENERIC_TABLE_H

#include "kernels/generic/activations.h"
#include "kernels/generic/arithmetic.h"
#include "kernels/generic/attention.h"
#include "kernels/generic/recurrence.h"
#include "kernels/generic/rounding.h"
#include "kernels/generic/squares.h"

#define GENERIC_KERNELS                                                                                                \
    {                                                                                                                  \
        .add = add, .multiply = multiply, .offset = offset, .scale = scale, .convolve = convolve, .widen = widen,      \
        .widening_pays = WIDENING_PAYS, .add_scaled = add_scaled, .sum_squares = sum_squares, .rms_norm = rms_norm,    \
        .activate = activate, .rotate_halves = rotate_halves, .rotate_adjacent = rotate_adjacent, .narrow = narrow,    \
        .round_block = round_block, .widen_squares = widen_squares, .multiply_tile = multiply_tile,                    \
        .multiply_squares = multiply_squares, .exponentiate = exponentiate, .sweep_delta = sweep_delta,                \
        .clamp = clamp, .sum = sum_all,                                                                                \
    }

#endif
