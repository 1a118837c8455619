#include "kernels/vector_avx2.h"

#include "kernels/generic/table.h"

const struct kernels kernels_avx2 = GENERIC_KERNELS;
