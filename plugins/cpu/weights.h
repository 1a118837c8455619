/* Where weights lie, and in what order. */
#ifndef TENON_CPU_WEIGHTS_H
#define TENON_CPU_WEIGHTS_H

#include "device.h"
#include "matmul/matmul.h"

/* tenon_backend's plan_weight and load_weight. */
tenon_status weight_plan(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                         tenon_fault *fault);
tenon_status weight_load(tenon_device *device, const tenon_weight *weight, uint64_t first_row, uint64_t row_count,
                         const void *rows, tenon_fault *fault);

/* In its buffer, or else in the mapping, which is only ever read. NULL if it has neither. */
char *weight_data(const tenon_weight *weight);

/* The weight in its planned layout, as a matrix of `shape`. */
struct matrix weight_as_matrix(const tenon_device *device, const tenon_weight *weight, const tenon_shape *shape);

#endif
