/* Holds each instruction set's kernels to the portable ones, and times them.
 *
 * A case is called once for each instruction set with the same seed, and so makes the same inputs:
 *
 *     float *x = trial_floats(trial, count);
 *     while (trial_repeat(trial, count))
 *         kernels_for(trial->isa)->scale(x, x, 1, count);
 *     trial_result(trial, x, count, tolerance, 0); */
#ifndef TENON_TESTS_CPU_KERNELS_HARNESS_H
#define TENON_TESTS_CPU_KERNELS_HARNESS_H

#include <stdbool.h>
#include <stddef.h>

#include "isa.h"

struct trial {
    enum isa isa;
    uint64_t seed;
    uint32_t variant; /* the case's own */
    bool extreme;     /* asks for inputs that are chosen to overflow */
    bool timed;       /* asks for the sizes of a real model */
    struct ledger *ledger;
};

struct kernel_case {
    const char *name;
    void (*run)(struct trial *trial);
    uint32_t variant;
};

/* Each list ends in a case without a name, and is named in harness.c. */
extern const struct kernel_case vector_cases[];
extern const struct kernel_case matmul_cases[];

/* `typical` when timed, else from 1 to `most`. */
uint32_t trial_size(struct trial *trial, uint32_t most, uint32_t typical);

/* Zeros, aligned to 64, until the case ends. A write past the end fails the case. */
void *trial_allocate(struct trial *trial, size_t bytes);

/* From -1 to 1. When extreme: also zeros, subnormal and huge numbers, infinities and NaN. */
float *trial_floats(struct trial *trial, size_t count);

/* True once, or for as long as timing takes. `work` is what one call does: elements, or multiply-adds. */
bool trial_repeat(struct trial *trial, uint64_t work);

/* Each may differ from the portable result r by tolerance * (|r| + floor). What is not finite must be the same. */
void trial_result(struct trial *trial, const float *results, size_t count, double tolerance, double floor);

#endif
