#include "matmul/arm/squares_i8mm.h"

#include "matmul/generic/table.h"

void matmul_kernels_add_i8mm(struct matmul_kernels *kernels)
{
    add_dot_kernels(kernels);
}
