/* The kernels of an instruction set that has dot products of bytes. */
#ifndef TENON_CPU_MATMUL_GENERIC_TABLE_H
#define TENON_CPU_MATMUL_GENERIC_TABLE_H

#include "matmul/generic/codebooks.h"
#include "matmul/generic/dots.h"
#include "matmul/generic/floats.h"
#include "matmul/generic/round.h"

static void add_dot_kernels(struct matmul_kernels *kernels)
{
    kernels->round[FAMILY_SMALL] = round_small;
    kernels->round[FAMILY_SUPER] = round_super;
    kernels->round[FAMILY_WIDE] = NULL;
    kernels->multiply[FAMILY_FLOAT] = multiply_floats;
    kernels->multiply[FAMILY_SMALL] = multiply_by_dots;
    kernels->multiply[FAMILY_SUPER] = multiply_by_dots;
    kernels->multiply[FAMILY_WIDE] = NULL;
    kernels->multiply_codebooks = multiply_codebooks;
    kernels->reads_packed = true;
}

#endif
