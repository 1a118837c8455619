#include "kernels/kernels.h"

#if defined(__aarch64__)

#include "kernels/vector_neon.h"

#include "kernels/generic/table.h"

const struct kernels kernels_neon = GENERIC_KERNELS;

#endif
