#include "kernels/vector_portable.h"

#include "kernels/generic/table.h"

const struct kernels kernels_portable = GENERIC_KERNELS;
