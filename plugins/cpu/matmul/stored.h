/* Products by a matrix in the file's own order, of any type: its decoder widens a few columns at a time. */
#ifndef TENON_CPU_MATMUL_STORED_H
#define TENON_CPU_MATMUL_STORED_H

#include "matmul/kernels.h"

uint64_t stored_scratch_bytes(const tenon_type *type);

/* Like matmul_kernels.multiply, for a batch of floats. `scratch` is aligned to 64. */
void stored_multiply(const struct matmul_kernels *kernels, const struct stored_panel *panel, const struct batch *batch,
                     struct panel_sums *sums, float *scratch);

#endif
