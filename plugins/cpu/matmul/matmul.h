/* Matrix products: how matrices are laid out, and how a team multiplies by them. */
#ifndef TENON_CPU_MATMUL_MATMUL_H
#define TENON_CPU_MATMUL_MATMUL_H

#include <tenon/plugin/tensor.h>

#include "isa.h"
#include "team.h"

/* A stack of `experts` matrices of [outputs, inputs]; a plain matrix is a stack of one. */
struct matrix {
    const tenon_type *type;
    uint32_t experts;
    uint32_t outputs;
    uint32_t inputs;
    uint32_t layout; /* from matrix_choose_layout(); MATRIX_AS_STORED is the file's own order */
    enum isa isa;
    const void *data;
};

#define MATRIX_AS_STORED 0u

/* Accepts every type that has a decoder, and every shape. */
uint32_t matrix_choose_layout(const struct matrix *matrix);
uint64_t matrix_bytes(const struct matrix *matrix);

/* Puts a chunk of rows, as tenon_backend.load_weight gets them, into `packed`: the start of matrix_bytes(). */
void matrix_pack(struct team *team, const struct matrix *matrix, uint64_t first_row, uint64_t row_count,
                 const void *rows, void *packed);

#define MATMUL_MOST_PRODUCTS 4

struct product {
    struct matrix matrix;
    const float *bias;     /* [experts, outputs], or NULL */
    const float *residual; /* added to the result and shaped like it, or NULL; may be `result` itself */
    float *result;
};

/* Combines a gate and an up vector, in place of the gate. */
struct gating {
    void (*combine)(const void *parameters, float *gate, const float *up, uint32_t count);
    const void *parameters;
};

/* Products that share one input, so that it is prepared once and the team meets once. Each result is the same
 * whatever the number of workers. */
struct matmul {
    const float *x;
    struct product products[MATMUL_MOST_PRODUCTS];
    uint32_t product_count;

    /* If `combine` is set there are two products of one shape, the gate and the up, and only the first has
     * a result. */
    struct gating gating;

    /* For experts: `choices` ids per row, all in range, and a result vector for each. Otherwise NULL and 0. */
    const int32_t *ids;
    uint32_t choices;
    bool x_per_choice; /* x has a vector for each choice, rather than one for each row */

    void *scratch; /* matmul_scratch_bytes(), aligned to 64 */
};

/* For up to `max_rows` rows. Reads no pointer's target but the types, so it serves for planning. */
uint64_t matmul_scratch_bytes(const struct matmul *matmul, uint32_t max_rows, uint32_t worker_count);

/* Every worker calls it, just after a barrier. The results are whole after the next one. */
void matmul_run(const struct worker *worker, const struct matmul *matmul, uint32_t rows);

#endif
