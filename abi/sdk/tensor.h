/* Reading stored tensors, whether they lie in a file or are made by a recipe. */
#ifndef TENON_SDK_TENSOR_H
#define TENON_SDK_TENSOR_H

#include <tenon/plugin/tensor.h>

uint64_t tenon_row_bytes(const tenon_tensor *tensor);
uint64_t tenon_tensor_bytes(const tenon_tensor *tensor);

/* Copies rows `first` to `first + count`, exclusive, in the tensor's type. */
tenon_status tenon_read_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                             tenon_fault *fault);

/* The same rows, widened. */
tenon_status tenon_read_floats(const tenon_tensor *tensor, uint64_t first, uint64_t count, float *numbers,
                               tenon_fault *fault);

#endif
