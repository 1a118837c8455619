#include "kernels/kernels.h"

const struct kernels *kernels_for(enum isa isa)
{
    switch (isa) {
#if defined(__x86_64__)
    case ISA_AVX2:
        return &kernels_avx2;
#endif
    default:
        return &kernels_portable;
    }
}
