#include "matmul/x86/integers_avx2.h"

#include "matmul/generic/table.h"

void matmul_kernels_add_avxvnni(struct matmul_kernels *kernels)
{
    add_dot_kernels(kernels);
}
