#include "matmul/x86/integers_avx512.h"

#include "matmul/generic/table.h"

void matmul_kernels_add_avx512(struct matmul_kernels *kernels)
{
    add_dot_kernels(kernels);
}
