/* The loops of attention. Queries times keys, and weights times values, are the same product of small matrices. */
#ifndef TENON_CPU_KERNELS_GENERIC_ATTENTION_H
#define TENON_CPU_KERNELS_GENERIC_ATTENTION_H

#include "kernels/generic/vector_math.h"

/* A block of sums takes up to three quarters of the registers: of 16, that is 6 rows of 2 vectors or 3 rows of 4. */
#define NARROW_VECTORS 2u
#define WIDE_VECTORS 4u
#define WIDE_MOST_ROWS (REGISTERS * 3 / 4 / WIDE_VECTORS)

/* So few rows wait for memory, and gain from reading a value in one pass. */
#define WIDEST_VECTORS 8u
#define WIDEST_MOST_ROWS (REGISTERS / 2 / WIDEST_VECTORS)

/* Sums in the order of the depth whatever the block's shape, so a row's result doesn't depend on its neighbours. */
SPECIALISED void multiply_block(const struct tile_product *product, size_t column, size_t rows, size_t vectors,
                                bool f16)
{
    const size_t element_bytes = f16 ? sizeof(uint16_t) : sizeof(float);
    const size_t result_stride = product->result_stride;
    const size_t left_stride = product->left_stride;
    const size_t right_step = product->right_stride * element_bytes;
    const size_t depth = product->depth;
    const char *right = (const char *)product->right + column * element_bytes;
    const char *upcoming = (const char *)product->upcoming + column * depth * element_bytes;
    const float *left = product->left;
    float *result = product->result + column;

    vec sums[TILE_MOST_ROWS][WIDEST_VECTORS];
    UNROLLED
    for (size_t row = 0; row < rows; row++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            sums[row][v] = product->accumulates ? vec_load(result + row * result_stride + v * LANES) : vec_splat(0);
    }

    for (size_t d = 0; d < depth; d++, right += right_step) {
        prefetch_bytes(upcoming + d * vectors * LANES * element_bytes, vectors * LANES * element_bytes);
        UNROLLED
        for (size_t row = 0; row < rows; row++) {
            const vec factor = vec_splat(left[row * left_stride + d]);
            UNROLLED
            for (size_t v = 0; v < vectors; v++) {
                const void *from = right + v * LANES * element_bytes;
                sums[row][v] = vec_multiply_add(factor, f16 ? vec_load_f16(from) : vec_load(from), sums[row][v]);
            }
        }
    }

    UNROLLED
    for (size_t row = 0; row < rows; row++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            vec_store(result + row * result_stride + v * LANES, sums[row][v]);
    }
}

SPECIALISED void multiply_rows(const struct tile_product *product, size_t rows, bool f16)
{
    size_t column = 0;
    if (rows <= WIDEST_MOST_ROWS) {
        for (; column + WIDEST_VECTORS * LANES <= product->columns; column += WIDEST_VECTORS * LANES)
            multiply_block(product, column, rows, WIDEST_VECTORS, f16);
    }
    if (rows <= WIDE_MOST_ROWS) {
        for (; column + WIDE_VECTORS * LANES <= product->columns; column += WIDE_VECTORS * LANES)
            multiply_block(product, column, rows, WIDE_VECTORS, f16);
    }
    for (; column + NARROW_VECTORS * LANES <= product->columns; column += NARROW_VECTORS * LANES)
        multiply_block(product, column, rows, NARROW_VECTORS, f16);
    if (LANES == KERNEL_WIDTH && column < product->columns)
        multiply_block(product, column, rows, 1, f16);
}

SPECIALISED void multiply_tile_of(const struct tile_product *product, bool f16)
{
    switch (product->rows) {
    case 1:
        multiply_rows(product, 1, f16);
        break;
    case 2:
        multiply_rows(product, 2, f16);
        break;
    case 3:
        multiply_rows(product, 3, f16);
        break;
    case 4:
        multiply_rows(product, 4, f16);
        break;
    case 5:
        multiply_rows(product, 5, f16);
        break;
    default:
        multiply_rows(product, TILE_MOST_ROWS, f16);
        break;
    }
}

static inline void multiply_tile(const struct tile_product *product)
{
    if (product->right_is_f16)
        multiply_tile_of(product, true);
    else
        multiply_tile_of(product, false);
}

SPECIALISED vec exponentiate_vectors(float *scores, size_t vectors, float peak, vec sums)
{
    vec exponents[BUNCH];
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        exponents[v] = vec_max(vec_splat(-88), vec_load(scores + v * LANES) - peak);
    const struct exponentials parts = split_exponentials(exponents, vectors);
    UNROLLED
    for (size_t v = 0; v < vectors; v++) {
        const vec weights = vec_multiply_add(parts.power[v], parts.fraction[v], parts.power[v]);
        vec_store(scores + v * LANES, weights);
        sums += weights;
    }
    return sums;
}

static inline float exponentiate(float *scores, size_t count, float *peak)
{
    vec peaks = vec_splat(*peak);
    for (size_t i = 0; 2 * i < count; i += LANES)
        peaks = vec_max(vec_max(vec_load(scores + i), vec_load(scores + count - LANES - i)), peaks);
    const float highest = vec_highest(peaks);

    vec sums = vec_splat(0);
    size_t i = 0;
    for (; i + BUNCH * LANES <= count; i += BUNCH * LANES)
        sums = exponentiate_vectors(scores + i, BUNCH, highest, sums);
    for (; i < count; i += LANES)
        sums = exponentiate_vectors(scores + i, 1, highest, sums);
    *peak = highest;
    return vec_sum(sums);
}

#endif
