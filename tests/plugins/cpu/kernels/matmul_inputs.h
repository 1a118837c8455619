/* Weights of any type, and activations, for checking matrix products. */
#ifndef TENON_TESTS_CPU_KERNELS_MATMUL_INPUTS_H
#define TENON_TESTS_CPU_KERNELS_MATMUL_INPUTS_H

#include <stddef.h>

#include <tenon/plugin/tensor.h>

enum weights_kind {
    WEIGHTS_ORDINARY, /* random bits, in blocks of much the same magnitude */
    WEIGHTS_EXTREME   /* long runs of the largest and smallest codes, under scales down to subnormal ones */
};

enum activations_kind {
    ACTIVATIONS_RANDOM,
    ACTIVATIONS_EXACT,  /* bytes times a power of two, which rounding to 8 bits leaves as they are */
    ACTIVATIONS_EXTREME /* exact too: long runs of the largest value, far beyond F16's range */
};

/* Writes `count` weights as `blocks`, and what they decode to as `weights`. */
void make_weights(uint64_t *seed, enum weights_kind kind, const tenon_type *type, size_t count, unsigned char *blocks,
                  float *weights);

void make_activations(uint64_t *seed, enum activations_kind kind, size_t count, float *x);

#endif
