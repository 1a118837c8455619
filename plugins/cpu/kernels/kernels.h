/* The inner loops of everything but matrix products, as one table for each instruction set.
 *
 * generic/ holds each loop once, written for vectors of any width. An instruction set brings a header that defines
 * those vectors, and a file that compiles the loops with it. Nothing has to be aligned beyond its type, and `result`
 * may be the very array that is read. */
#ifndef TENON_CPU_KERNELS_KERNELS_H
#define TENON_CPU_KERNELS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>

#include "isa.h"

enum activation_kind {
    ACTIVATION_SIGMOID,
    ACTIVATION_SILU,
    ACTIVATION_GELU,
    ACTIVATION_SOFTCAP,
    ACTIVATION_SWIGLU,
    ACTIVATION_GEGLU,
    ACTIVATION_CLAMPED_SWIGLU
};

struct activation {
    enum activation_kind kind;
    float limit; /* or the cap */
    float alpha;
};

#define CACHE_LINE_BYTES 64u

/* Into L2. Fetching into L1 instead halved the speed of attention over a long context, on Zen 4.
 * Always inlined: GCC deletes a call to a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_bytes(const void *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)from + at, 0, 2);
}

/* The loops that take no partial vectors take multiples of this many floats. */
#define KERNEL_WIDTH 16u
#define TILE_MOST_ROWS 6u

/* result[row][column] is, or grows by, the sum over d of left[row][d] * right[d][column]. Strides count elements. */
struct tile_product {
    float *result;
    const float *left;
    const void *right;
    size_t result_stride;
    size_t left_stride;
    size_t right_stride;
    uint32_t rows;    /* 1 to TILE_MOST_ROWS */
    uint32_t columns; /* a multiple of KERNEL_WIDTH */
    uint32_t depth;
    bool right_is_f16;
    bool accumulates;
    const void *upcoming; /* as many bytes as `right` has are fetched from here into the cache */
};

/* A quantised cache is made of squares: one block of SQUARE_SIDE numbers for each of as many tokens. A square has the
 * tokens' F16 scales, and then their levels: for values [token, byte], for keys [byte, token].
 *
 * A block's bytes are in GGUF's order. With 4 bits, though, a level is signed rather than 8 too high. */
#define SQUARE_SIDE 32u
#define SQUARE_SCALE_BYTES (SQUARE_SIDE * sizeof(uint16_t))
#define NIBBLE_SIGNS 0x88 /* flipping these bits turns either kind of 4-bit levels into the other */

enum level_bits {
    LEVELS_4 = 4,
    LEVELS_8 = 8,
    LEVELS_32 = 32 /* floats: a square is widened to these when many rows are to multiply it */
};

static inline size_t level_bytes(enum level_bits bits)
{
    return SQUARE_SIDE * bits / 8;
}

static inline size_t square_bytes(enum level_bits bits)
{
    return SQUARE_SCALE_BYTES + SQUARE_SIDE * level_bytes(bits);
}

/* The keys or the values of one tile. */
struct square_run {
    const char *data;
    uint32_t count;
    enum level_bits bits;
    bool are_keys;
};

/* Rows of floats times a run of squares.
 *
 * With keys, a row of `left` is a query, padded with zeros to whole squares, and the result is set to a score for each
 * token. With values, it is a weight for each token, and the result grows by the weighted values. */
struct square_product {
    float *result;
    const float *left;
    struct square_run squares;
    size_t result_stride;
    size_t left_stride;
    uint32_t rows;        /* 1 to TILE_MOST_ROWS */
    uint32_t first_token; /* of values: the others count for nothing, whatever their bits */
    uint32_t end_token;
    const char *upcoming; /* as for widen_squares(), and unused with LEVELS_32 */
};

/* Some channels of a causal convolution, for one token. */
struct convolution {
    float *result;
    const float *const *rows; /* one for each tap, oldest first */
    const float *taps;        /* [tap_count, channels] */
    size_t tap_count;
    size_t channels;
    const float *upcoming_row; /* the same channels of these two are fetched into the cache */
    const float *upcoming_result;
};

/* The delta rule works on strips of its matrix, of up to this many columns: few enough to stay in L1. */
#define DELTA_STRIP 32u

/* One token turns a strip S into decay * S + key * (rate * (value - recall * S' * key))', and gives
 * gain * S' * query. */
struct delta_token {
    float decay;
    float recall;
    float rate;
    float gain;
};

/* A strip's way through some tokens. Its results don't depend on where a sequence is cut into sweeps. */
struct delta_sweep {
    const float *before; /* [depth, width] */
    float *after;        /* may be `before` */
    const struct delta_token *tokens;
    const float *queries; /* [token_count, depth] */
    const float *keys;
    const float *values;
    float *results;
    size_t value_stride; /* from one token to the next, in floats */
    size_t result_stride;
    size_t token_count; /* at least 1 */
    size_t depth;
    size_t width;
    const float *upcoming; /* a strip to fetch into the cache */
};

struct kernels {
    void (*add)(float *result, const float *a, const float *b, size_t count);
    void (*multiply)(float *result, const float *a, const float *b, size_t count);
    void (*offset)(float *result, const float *x, float term, size_t count);
    void (*scale)(float *result, const float *x, float factor, size_t count);
    void (*add_scaled)(float *sums, const float *x, float factor, size_t count);
    void (*clamp)(float *result, const float *x, float low, float high, size_t count);
    float (*sum)(const float *x, size_t count);
    float (*sum_squares)(const float *x, size_t count);

    /* `weight` may be NULL. */
    void (*rms_norm)(float *result, const float *x, const float *weight, float epsilon, size_t count);

    /* `up` is read by the gated kinds alone. An element's result doesn't depend on its place. */
    void (*activate)(const struct activation *activation, float *result, const float *x, const float *up, size_t count);

    /* `turns` holds the pairs' cosines, then their sines. */
    void (*rotate_halves)(float *result, const float *x, const float *turns, size_t pairs);
    void (*rotate_adjacent)(float *result, const float *x, const float *turns, size_t pairs);

    /* To F16, saturating. `stride` elements lie from one half to the next. */
    void (*narrow)(uint16_t *halves, size_t stride, const float *x, size_t count);

    /* `count` is a multiple of KERNEL_WIDTH. */
    void (*widen)(float *result, const uint16_t *halves, size_t count);
    bool widening_pays; /* if F16 is to be multiplied by many rows */

    /* Rounds up to SQUARE_SIDE numbers as Q8_0 or Q4_0 does, sets a square's levels for them and returns the scale.
     * `stride` bytes lie from one byte of levels to the next. */
    uint16_t (*round_block)(int8_t *levels, size_t stride, const float *x, size_t count, enum level_bits bits);

    /* To LEVELS_32, which changes no product. As many bytes as are read are fetched from `upcoming` into the cache. */
    void (*widen_squares)(char *wide, const struct square_run *run, const char *upcoming);

    /* In these two, a row's result doesn't depend on the other rows. */
    void (*multiply_tile)(const struct tile_product *product);
    void (*multiply_squares)(const struct square_product *product);

    /* Raises `*peak` to the highest score, replaces each score by e^(score - *peak) and returns their sum.
     * `count` is a multiple of KERNEL_WIDTH. */
    float (*exponentiate)(float *scores, size_t count, float *peak);

    void (*convolve)(const struct convolution *convolution);
    void (*sweep_delta)(const struct delta_sweep *sweep);
};

const struct kernels *kernels_for(enum isa isa);

extern const struct kernels kernels_portable;
extern const struct kernels kernels_avx2;
extern const struct kernels kernels_avx512;
extern const struct kernels kernels_neon;

#endif
