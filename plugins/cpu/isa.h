/* The instruction sets that kernels exist for. */
#ifndef TENON_CPU_ISA_H
#define TENON_CPU_ISA_H

#include <tenon/plugin/plugin.h>

/* Each table of kernels is filled with portable C, then every set up to the chosen one overwrites what it does
 * better. A file named *_avx2.c is compiled for that set, and left out on other processors. */
enum isa {
    ISA_PORTABLE,
    ISA_AVX2 /* with FMA and F16C */
};

/* The best that this processor runs. */
enum isa isa_detect(void);

/* isa_detect(), lowered by TENON_CPU_ISA. An unknown name is an error. */
tenon_status isa_choose(enum isa *isa, tenon_fault *fault);

const char *isa_name(enum isa isa);

#endif
