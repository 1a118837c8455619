#include "matmul/x86/avx2.h"

#include "matmul/generic/floats.h"

void matmul_kernels_add_avx2(struct matmul_kernels *kernels)
{
    kernels->interleave = interleave_avx2;
    kernels->dot = dot_avx2;
    kernels->round[FAMILY_SMALL] = round_small_avx2;
    kernels->round[FAMILY_SUPER] = round_super_avx2;
    kernels->round[FAMILY_WIDE] = round_wide_avx2;
    kernels->multiply[FAMILY_FLOAT] = multiply_floats;
    kernels->multiply[FAMILY_SMALL] = multiply_bytes_avx2;
    kernels->multiply[FAMILY_SUPER] = multiply_bytes_avx2;
    kernels->multiply[FAMILY_WIDE] = multiply_wide_avx2;
    kernels->multiply_codebooks = multiply_codebooks_avx2;
    kernels->multiply_codebook_rows = multiply_codebooks_avx2;
    kernels->reads_packed = true;
}
