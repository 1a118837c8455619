#include "kernels/vector_avx512.h"

#include "kernels/generic/table.h"

const struct kernels kernels_avx512 = GENERIC_KERNELS;
