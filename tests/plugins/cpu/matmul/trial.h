/* One matmul on made-up inputs, and its check against sums in double precision. */
#ifndef TENON_TESTS_CPU_MATMUL_TRIAL_H
#define TENON_TESTS_CPU_MATMUL_TRIAL_H

#include "matmul/matmul.h"
#include "plugins/cpu/kernels/matmul_inputs.h"

/* Zero means the best instruction set that TENON_CPU_ISA allows, a plain matrix, and nothing added. */
struct trial_plan {
    const tenon_type *types[MATMUL_MOST_PRODUCTS];
    uint32_t outputs; /* without gating, each further product has 5 more */
    uint32_t inputs;
    uint32_t rows;
    uint32_t experts;
    uint32_t choices;
    bool x_per_choice;
    bool bias;
    bool residual;
    bool in_place; /* the residual is the result */
    bool gated;
    bool portable;
    bool as_stored;
    enum weights_kind weights;
    enum activations_kind activations;
};

struct trial {
    struct trial_plan plan;
    struct matmul matmul;
    float *x;
    float *weights[MATMUL_MOST_PRODUCTS];
    float *residuals[MATMUL_MOST_PRODUCTS];
    void *blocks[48]; /* each allocation apart, so that sanitizers see its edges */
    uint32_t block_count;
};

enum isa trial_isa(void);

void trial_make(struct trial *trial, const struct trial_plan *plan);
void trial_run(struct trial *trial, uint32_t threads);
void trial_check(const struct trial *trial);
void trial_free(struct trial *trial);

/* The number of floats in the first product's result. */
size_t trial_result_count(const struct trial *trial);

/* All of the above, on two threads. */
void try_matmul(const struct trial_plan *plan);

#endif
