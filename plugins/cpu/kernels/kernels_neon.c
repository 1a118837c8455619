#include "kernels/vector_neon.h"

#include "kernels/generic/table.h"

const struct kernels kernels_neon = GENERIC_KERNELS;
