#include "matmul/arm/integers_neon.h"

#include "matmul/generic/table.h"

void matmul_kernels_add_neon(struct matmul_kernels *kernels)
{
    add_dot_kernels(kernels);
}
