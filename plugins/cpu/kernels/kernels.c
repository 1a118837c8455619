#include "kernels/kernels.h"

const struct kernels *kernels_for(enum isa isa)
{
    switch (isa) {
#if defined(__x86_64__)
    case ISA_AVX2:
    case ISA_AVXVNNI:
        return &kernels_avx2;
    case ISA_AVX512:
        return &kernels_avx512;
#elif defined(__aarch64__)
    case ISA_NEON:
    case ISA_DOTPROD:
    case ISA_I8MM:
        return &kernels_neon;
#endif
    default:
        return &kernels_portable;
    }
}
