/* Attention's products with a quantised cache. The inner loops see bare levels: a key's scale multiplies its finished
 * sum, and a value's scale is folded into its weight beforehand. */
#ifndef TENON_CPU_KERNELS_GENERIC_SQUARES_H
#define TENON_CPU_KERNELS_GENERIC_SQUARES_H

#include "kernels/generic/attention.h"

#define HALF_SIDE (SQUARE_SIDE / 2)

/* The levels of a block's first or second half, from the bytes that hold them. */
SPECIALISED vec load_levels(const int8_t *bytes, bool second_half, enum level_bits bits)
{
    if (bits == LEVELS_32)
        return vec_load((const void *)bytes);
    vec_ints levels = vec_load_bytes(bytes);
    if (bits == LEVELS_4)
        levels = second_half ? levels >> 4 : (vec_ints)((vec_bits)levels << 28) >> 28;
    return __builtin_convertvector(levels, vec);
}

/* The levels of LANES tokens at one place in their keys. */
SPECIALISED vec load_key_levels(const int8_t *levels, size_t place, bool second_half, size_t token,
                                enum level_bits bits)
{
    const size_t row = bits == LEVELS_4 ? place : place + second_half * HALF_SIDE;
    return load_levels(levels + (row * SQUARE_SIDE + token) * (bits == LEVELS_32 ? sizeof(float) : 1), second_half,
                       bits);
}

/* The levels of one token at LANES places in its value. */
SPECIALISED vec load_value_levels(const int8_t *levels, size_t place, bool second_half, size_t token,
                                  enum level_bits bits)
{
    const size_t column = bits == LEVELS_4 ? place : place + second_half * HALF_SIDE;
    return load_levels(levels + token * level_bytes(bits) + column * (bits == LEVELS_32 ? sizeof(float) : 1),
                       second_half, bits);
}

SPECIALISED void widen_square(float *wide, const int8_t *levels, const char *upcoming, enum level_bits bits, bool keys)
{
    for (size_t row = 0; row < SQUARE_SIDE; row += 2) {
        prefetch_bytes(upcoming + row * level_bytes(bits), 1);
        UNROLLED
        for (size_t i = 0; i < 2 * SQUARE_SIDE; i += LANES) {
            const size_t side = i / SQUARE_SIDE;
            const size_t column = i % SQUARE_SIDE;
            if (keys)
                vec_store(wide + (row / 2 + side * HALF_SIDE) * SQUARE_SIDE + column,
                          load_key_levels(levels, row / 2, side, column, bits));
            else
                vec_store(wide + row * SQUARE_SIDE + i,
                          load_value_levels(levels, column % HALF_SIDE, column >= HALF_SIDE, row + side, bits));
        }
    }
}

static inline void widen_squares(char *wide, const struct square_run *run, const char *upcoming)
{
    const size_t bytes = square_bytes(run->bits);
    for (size_t at = 0; at < run->count * bytes; at += bytes, wide += square_bytes(LEVELS_32)) {
        memcpy(wide, run->data + at, SQUARE_SCALE_BYTES);
        prefetch_bytes(upcoming + at, SQUARE_SCALE_BYTES);
        float *floats = (void *)(wide + SQUARE_SCALE_BYTES);
        const int8_t *levels = (const int8_t *)run->data + at + SQUARE_SCALE_BYTES;
        const char *next = upcoming + at + SQUARE_SCALE_BYTES;
        if (run->bits == LEVELS_8)
            widen_square(floats, levels, next, LEVELS_8, false); /* keys and values keep their order alike */
        else if (run->are_keys)
            widen_square(floats, levels, next, LEVELS_4, true);
        else
            widen_square(floats, levels, next, LEVELS_4, false);
    }
}

/* A part of one square's product, which fits the registers. */
struct patch {
    const struct square_product *product;
    size_t square;
    size_t rows;
    size_t vectors; /* of each row */
    enum level_bits bits;
};

SPECIALISED const uint16_t *scales_of(struct patch patch)
{
    return (const void *)(patch.product->squares.data + patch.square * square_bytes(patch.bits));
}

SPECIALISED const int8_t *levels_of(struct patch patch)
{
    return (const int8_t *)(scales_of(patch) + SQUARE_SIDE);
}

/* For a loop that has read so many levels of the square. */
SPECIALISED void prefetch_patch(struct patch patch, const char *upcoming, size_t levels_read)
{
    if (patch.bits != LEVELS_32)
        prefetch_bytes(upcoming + levels_read * patch.bits / 8, 1);
}

/* Scores the tokens from `token` on. The halves of a block take turns, since levels of 4 bits share their bytes. */
SPECIALISED void multiply_key_patch(struct patch patch, size_t token, const char *upcoming)
{
    const struct square_product *product = patch.product;
    const size_t left_stride = product->left_stride;
    const float *left = product->left + patch.square * SQUARE_SIDE;
    const int8_t *levels = levels_of(patch);

    vec sums[TILE_MOST_ROWS][WIDE_VECTORS] = {{{0}}};
    ROLLED
    for (size_t place = 0; place < HALF_SIDE; place++) {
        prefetch_patch(patch, upcoming, token * SQUARE_SIDE + 2 * place * patch.vectors * LANES);
        UNROLLED
        for (size_t half = 0; half < 2; half++) {
            UNROLLED
            for (size_t row = 0; row < patch.rows; row++) {
                const vec factor = vec_splat(left[row * left_stride + half * HALF_SIDE + place]);
                UNROLLED
                for (size_t v = 0; v < patch.vectors; v++) {
                    const vec key = load_key_levels(levels, place, half, token + v * LANES, patch.bits);
                    sums[row][v] = vec_multiply_add(factor, key, sums[row][v]);
                }
            }
        }
    }

    const size_t result_stride = product->result_stride;
    float *result = product->result + token;
    UNROLLED
    for (size_t v = 0; v < patch.vectors; v++) {
        const vec scales = vec_load_f16(scales_of(patch) + token + v * LANES);
        UNROLLED
        for (size_t row = 0; row < patch.rows; row++) {
            float *scores = result + row * result_stride + v * LANES;
            vec_store(scores, vec_multiply_add(sums[row][v], scales, patch.square ? vec_load(scores) : vec_splat(0)));
        }
    }
}

/* Sums the places from `place` on, in both halves of the block. `weights` is [rows, SQUARE_SIDE]. */
SPECIALISED void multiply_value_patch(struct patch patch, size_t place, const float *weights, const char *upcoming)
{
    const struct square_product *product = patch.product;
    const size_t result_stride = product->result_stride;
    const size_t end_token = product->end_token;
    const int8_t *levels = levels_of(patch);
    float *result = product->result + patch.square * SQUARE_SIDE + place;

    vec sums[TILE_MOST_ROWS][WIDE_VECTORS];
    UNROLLED
    for (size_t row = 0; row < patch.rows; row++) {
        UNROLLED
        for (size_t v = 0; v < patch.vectors; v++)
            sums[row][v] = vec_load(result + row * result_stride + v / 2 * LANES + v % 2 * HALF_SIDE);
    }

    for (size_t token = product->first_token; token < end_token; token++) {
        prefetch_patch(patch, upcoming, 2 * place * SQUARE_SIDE + token * patch.vectors * LANES);
        UNROLLED
        for (size_t row = 0; row < patch.rows; row++) {
            const vec factor = vec_splat(weights[row * SQUARE_SIDE + token]);
            UNROLLED
            for (size_t v = 0; v < patch.vectors; v++) {
                const vec value = load_value_levels(levels, place + v / 2 * LANES, v % 2, token, patch.bits);
                sums[row][v] = vec_multiply_add(factor, value, sums[row][v]);
            }
        }
    }

    UNROLLED
    for (size_t row = 0; row < patch.rows; row++) {
        UNROLLED
        for (size_t v = 0; v < patch.vectors; v++)
            vec_store(result + row * result_stride + v / 2 * LANES + v % 2 * HALF_SIDE, sums[row][v]);
    }
}

SPECIALISED void multiply_value_square(struct patch patch, const char *upcoming)
{
    const float *left = patch.product->left;
    const size_t left_stride = patch.product->left_stride;
    float weights[TILE_MOST_ROWS * SQUARE_SIDE];
    UNROLLED
    for (size_t token = 0; token < SQUARE_SIDE; token += LANES) {
        const vec scales = vec_load_f16(scales_of(patch) + token);
        UNROLLED
        for (size_t row = 0; row < patch.rows; row++)
            vec_store(weights + row * SQUARE_SIDE + token, vec_load(left + row * left_stride + token) * scales);
    }
    for (size_t place = 0; place < HALF_SIDE; place += patch.vectors / 2 * LANES)
        multiply_value_patch(patch, place, weights, upcoming);
}

SPECIALISED void multiply_square_rows(const struct square_product *product, size_t rows, enum level_bits bits)
{
    const bool is_wide = rows <= WIDE_MOST_ROWS && WIDE_VECTORS * LANES <= SQUARE_SIDE;
    struct patch patch = {
        .product = product, .rows = rows, .vectors = is_wide ? WIDE_VECTORS : NARROW_VECTORS, .bits = bits};
    for (; patch.square < product->squares.count; patch.square++) {
        const char *upcoming = bits == LEVELS_32 ? NULL : product->upcoming + patch.square * square_bytes(bits);
        prefetch_patch(patch, upcoming, SQUARE_SIDE * SQUARE_SIDE);
        if (!product->squares.are_keys) {
            multiply_value_square(patch, upcoming);
            continue;
        }
        for (size_t token = 0; token < SQUARE_SIDE; token += patch.vectors * LANES)
            multiply_key_patch(patch, token, upcoming);
    }
}

SPECIALISED void multiply_squares_of(const struct square_product *product, enum level_bits bits)
{
    switch (product->rows) {
    case 1:
        multiply_square_rows(product, 1, bits);
        break;
    case 2:
        multiply_square_rows(product, 2, bits);
        break;
    case 3:
        multiply_square_rows(product, 3, bits);
        break;
    case 4:
        multiply_square_rows(product, 4, bits);
        break;
    case 5:
        multiply_square_rows(product, 5, bits);
        break;
    default:
        multiply_square_rows(product, TILE_MOST_ROWS, bits);
        break;
    }
}

static inline void multiply_squares(const struct square_product *product)
{
    if (product->squares.bits == LEVELS_32)
        multiply_squares_of(product, LEVELS_32);
    else if (product->squares.bits == LEVELS_8)
        multiply_squares_of(product, LEVELS_8);
    else
        multiply_squares_of(product, LEVELS_4);
}

#endif
