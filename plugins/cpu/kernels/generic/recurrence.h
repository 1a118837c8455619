/* The loops of the causal convolution and the gated delta rule. */
#ifndef TENON_CPU_KERNELS_GENERIC_RECURRENCE_H
#define TENON_CPU_KERNELS_GENERIC_RECURRENCE_H

#include "kernels/generic/vector_math.h"

/* The channels from `at` on. The last of the vectors ends at `end` or before it, or is cut short there. */
SPECIALISED void convolve_vectors(struct convolution convolution, size_t at, size_t vectors, size_t end)
{
    vec sums[BUNCH] = {{0}};
    for (size_t tap = 0; tap < convolution.tap_count; tap++) {
        const float *taps = convolution.taps + tap * convolution.channels + at;
        const float *x = convolution.rows[tap] + at;
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            sums[v] = vec_multiply_add(load_at(taps, v * LANES, end - at), load_at(x, v * LANES, end - at), sums[v]);
    }
    UNROLLED
    for (size_t v = 0; v < vectors; v++)
        store_at(convolution.result + at, v * LANES, end - at, sums[v]);
}

static inline void convolve(const struct convolution *convolution)
{
    const struct convolution known = *convolution;
    size_t at = 0;
    for (; at + BUNCH * LANES <= known.channels; at += BUNCH * LANES) {
        prefetch_bytes(known.upcoming_row + at, BUNCH * LANES * sizeof(float));
        prefetch_bytes(known.upcoming_result + at, BUNCH * LANES * sizeof(float));
        convolve_vectors(known, at, BUNCH, at + BUNCH * LANES);
    }
    for (; at < known.channels; at += LANES)
        convolve_vectors(known, at, 1, known.channels);
}

#define SWEPT_VECTORS 2u
#define TOKENS_AHEAD 2u

/* The columns of a strip that go through the registers together. */
struct ribbon {
    size_t column;
    size_t vectors;
    size_t width;       /* the last vector may be cut short */
    size_t strip_width; /* sweep->width, as a constant if it can be */
};

/* Sets `recalled` to S' * key for the first token. Meanwhile this strip's destination and the next strip arrive. */
SPECIALISED void recall_first(const struct delta_sweep *sweep, struct ribbon ribbon, vec *recalled)
{
    for (size_t d = 0; d < sweep->depth; d++) {
        const size_t at = d * ribbon.strip_width + ribbon.column;
        const size_t in_order = ribbon.column * sweep->depth + d * ribbon.width;
        prefetch_bytes(sweep->after + in_order, ribbon.width * sizeof(float));
        prefetch_bytes(sweep->upcoming + in_order, ribbon.width * sizeof(float));
        UNROLLED
        for (size_t v = 0; v < ribbon.vectors; v++) {
            const vec cells = load_at(sweep->before + at, v * LANES, ribbon.width);
            recalled[v] = vec_multiply_add(vec_splat(sweep->keys[d]), cells, recalled[v]);
        }
    }
}

/* Answering this token and recalling for the next ride on the update, so a token loads each cell once. */
SPECIALISED void sweep_token(const struct delta_sweep *sweep, struct ribbon ribbon, size_t number, vec *recalled)
{
    const struct delta_token token = sweep->tokens[number];
    const size_t depth = sweep->depth;
    const float *values = sweep->values + number * sweep->value_stride + ribbon.column;
    float *results = sweep->results + number * sweep->result_stride + ribbon.column;
    const float *query = sweep->queries + number * depth;
    const float *key = sweep->keys + number * depth;
    const float *next_key = number + 1 < sweep->token_count ? key + depth : key;
    const float *from = (number == 0 ? sweep->before : sweep->after) + ribbon.column;
    float *to = sweep->after + ribbon.column;

    vec correction[SWEPT_VECTORS];
    vec answer[SWEPT_VECTORS] = {{0}};
    UNROLLED
    for (size_t v = 0; v < ribbon.vectors; v++) {
        const vec value = load_at(values, v * LANES, ribbon.width);
        correction[v] = token.rate * (value - token.recall * recalled[v]);
        recalled[v] = vec_splat(0);
    }

    for (size_t d = 0; d < depth; d++, from += ribbon.strip_width, to += ribbon.strip_width) {
        const vec of_query = vec_splat(query[d]);
        const vec of_key = vec_splat(key[d]);
        const vec of_next_key = vec_splat(next_key[d]);
        UNROLLED
        for (size_t v = 0; v < ribbon.vectors; v++) {
            const vec cells =
                vec_multiply_add(of_key, correction[v], load_at(from, v * LANES, ribbon.width) * token.decay);
            store_at(to, v * LANES, ribbon.width, cells);
            answer[v] = vec_multiply_add(of_query, cells, answer[v]);
            recalled[v] = vec_multiply_add(of_next_key, cells, recalled[v]);
        }
    }

    UNROLLED
    for (size_t v = 0; v < ribbon.vectors; v++)
        store_at(results, v * LANES, ribbon.width, answer[v] * token.gain);
}

SPECIALISED void sweep_ribbon(const struct delta_sweep *sweep, struct ribbon ribbon)
{
    vec recalled[SWEPT_VECTORS] = {{0}};
    recall_first(sweep, ribbon, recalled);
    for (size_t number = 0; number < sweep->token_count; number++) {
        const size_t ahead = number + TOKENS_AHEAD;
        if (ahead < sweep->token_count) {
            prefetch_bytes(sweep->values + ahead * sweep->value_stride + ribbon.column, ribbon.width * sizeof(float));
            prefetch_bytes(sweep->results + ahead * sweep->result_stride + ribbon.column, ribbon.width * sizeof(float));
        }
        sweep_token(sweep, ribbon, number, recalled);
    }
}

static inline void sweep_delta(const struct delta_sweep *sweep)
{
    const size_t width = sweep->width;
    if (width == DELTA_STRIP) {
        for (size_t column = 0; column < DELTA_STRIP; column += SWEPT_VECTORS * LANES)
            sweep_ribbon(sweep, (struct ribbon){column, SWEPT_VECTORS, SWEPT_VECTORS * LANES, DELTA_STRIP});
        return;
    }
    for (size_t column = 0; column < width; column += LANES)
        sweep_ribbon(sweep, (struct ribbon){column, 1, width - column < LANES ? width - column : LANES, width});
}

#endif
