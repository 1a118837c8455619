/* The loop of the gated delta rule. */
#ifndef TENON_CPU_KERNELS_GENERIC_DELTA_H
#define TENON_CPU_KERNELS_GENERIC_DELTA_H

#include "kernels/generic/vector_math.h"

#define SWEPT_VECTORS 2u

/* Reading for this token and recalling for the next ride on the update, so a token loads each element once. */
static inline void sweep_delta(float *strip, struct delta_sweep *sweep)
{
    const float *queries = sweep->query;
    const float *keys = sweep->key;
    const float *next_keys = sweep->next_key;
    const size_t depth = sweep->depth;
    const vec decay = vec_splat(sweep->decay);

    for (size_t column = 0; column < DELTA_STRIP; column += SWEPT_VECTORS * LANES) {
        vec correction[SWEPT_VECTORS];
        vec answer[SWEPT_VECTORS] = {{0}};
        vec recalled[SWEPT_VECTORS] = {{0}};
        UNROLLED
        for (size_t v = 0; v < SWEPT_VECTORS; v++)
            correction[v] = vec_load(sweep->correction + column + v * LANES);

        for (size_t d = 0; d < depth; d++) {
            const vec query = vec_splat(queries[d]);
            const vec key = vec_splat(keys[d]);
            const vec next_key = vec_splat(next_keys[d]);
            UNROLLED
            for (size_t v = 0; v < SWEPT_VECTORS; v++) {
                float *cells = strip + d * DELTA_STRIP + column + v * LANES;
                const vec updated = vec_multiply_add(key, correction[v], vec_load(cells) * decay);
                vec_store(cells, updated);
                answer[v] = vec_multiply_add(query, updated, answer[v]);
                recalled[v] = vec_multiply_add(next_key, updated, recalled[v]);
            }
        }

        UNROLLED
        for (size_t v = 0; v < SWEPT_VECTORS; v++) {
            vec_store(sweep->answer + column + v * LANES, answer[v]);
            vec_store(sweep->recalled + column + v * LANES, recalled[v]);
        }
    }
}

#endif
