/* The instruction sets that kernels exist for. */
#ifndef TENON_CPU_ISA_H
#define TENON_CPU_ISA_H

#include <stdbool.h>

#include <tenon/plugin/plugin.h>

/* A file named after a set, such as *_avx2.c, is compiled for it, and left out on other processors.
 *
 * Each processor's sets go from worst to best, and each includes those before it, with one exception: many
 * processors have AVX-512 without AVX-VNNI. */
enum isa {
    ISA_PORTABLE,
    ISA_AVX2,    /* with FMA and F16C */
    ISA_AVXVNNI, /* products of bytes, on 256 bits */
    ISA_AVX512,  /* F, BW, DQ, VL and VNNI */
    ISA_NEON,
    ISA_DOTPROD,
    ISA_I8MM,
    ISA_COUNT
};

/* Whether this processor, and the system, can run the set. */
bool isa_runs(enum isa isa);

/* The best that runs. */
enum isa isa_detect(void);

/* The same, but no better than TENON_CPU_ISA. An unknown name is an error. */
tenon_status isa_choose(enum isa *isa, tenon_fault *fault);

const char *isa_name(enum isa isa);

/* What an x86 processor says of itself, by CPUID leaf and register. What it cannot be asked is 0. */
struct x86_features {
    uint32_t leaf_1_ecx;
    uint32_t leaf_7_ebx;
    uint32_t leaf_7_ecx;
    uint32_t leaf_7_1_eax;
    uint32_t saved_state; /* XCR0: the registers that the system saves */
};

bool isa_runs_on_x86(enum isa isa, const struct x86_features *features);

#endif
