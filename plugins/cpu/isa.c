#include "isa.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "sdk/fault.h"

static const char *const names[] = {[ISA_PORTABLE] = "portable", [ISA_AVX2] = "avx2"};

#if defined(__x86_64__)
static bool runs_avx2(void)
{
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);

    /* Unlike cpuid alone, these also ask whether the system saves the wide registers. */
    return has_f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}
#endif

enum isa isa_detect(void)
{
#if defined(__x86_64__)
    if (runs_avx2())
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}

tenon_status isa_choose(enum isa *isa, tenon_fault *fault)
{
    *isa = isa_detect();
    const char *wanted = secure_getenv("TENON_CPU_ISA");
    if (!wanted || !*wanted)
        return TENON_OK;

    for (size_t i = 0; i < TENON_COUNT(names); i++) {
        if (strcmp(wanted, names[i]) != 0)
            continue;
        if ((enum isa)i < *isa)
            *isa = (enum isa)i;
        return TENON_OK;
    }
    return tenon_fail(fault, TENON_ERR_INVALID, "set it to portable or avx2, or unset it",
                      "TENON_CPU_ISA is \"%s\", which names no instruction set", wanted);
}

const char *isa_name(enum isa isa)
{
    return names[isa];
}
