#include "isa.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include "sdk/fault.h"

#define BIT(number) (UINT32_C(1) << (number))

#define LEAF_1_OSXSAVE BIT(27)
#define LEAF_1_AVX (BIT(12) | BIT(28) | BIT(29)) /* FMA, AVX and F16C */
#define LEAF_7_AVX2 BIT(5)
#define LEAF_7_AVX512 (BIT(16) | BIT(17) | BIT(30) | BIT(31)) /* F, DQ, BW and VL */
#define LEAF_7_AVX512_VNNI BIT(11)
#define LEAF_7_1_AVX_VNNI BIT(4)
#define STATE_AVX (BIT(1) | BIT(2))
#define STATE_AVX512 (BIT(5) | BIT(6) | BIT(7))

static const struct {
    const char *name;
    enum isa next_best;
} sets[ISA_COUNT] = {
    [ISA_PORTABLE] = {"portable", ISA_PORTABLE}, [ISA_AVX2] = {"avx2", ISA_PORTABLE},
    [ISA_AVXVNNI] = {"avxvnni", ISA_AVX2},       [ISA_AVX512] = {"avx512", ISA_AVXVNNI},
    [ISA_NEON] = {"neon", ISA_PORTABLE},         [ISA_DOTPROD] = {"dotprod", ISA_NEON},
    [ISA_I8MM] = {"i8mm", ISA_DOTPROD},
};

static bool has_all(uint64_t bits, uint64_t wanted)
{
    return (bits & wanted) == wanted;
}

bool isa_runs_on_x86(enum isa isa, const struct x86_features *features)
{
    const bool has_avx2 = has_all(features->leaf_1_ecx, LEAF_1_AVX) && has_all(features->leaf_7_ebx, LEAF_7_AVX2) &&
                          has_all(features->saved_state, STATE_AVX);
    switch (isa) {
    case ISA_AVX2:
        return has_avx2;
    case ISA_AVXVNNI:
        return has_avx2 && has_all(features->leaf_7_1_eax, LEAF_7_1_AVX_VNNI);
    case ISA_AVX512:
        return has_avx2 && has_all(features->leaf_7_ebx, LEAF_7_AVX512) &&
               has_all(features->leaf_7_ecx, LEAF_7_AVX512_VNNI) && has_all(features->saved_state, STATE_AVX512);
    default:
        return isa == ISA_PORTABLE;
    }
}

#if defined(__x86_64__)
#define BEST_ISA ISA_AVX512

struct leaf {
    unsigned eax, ebx, ecx, edx;
};

/* Zeros if the processor has no such leaf. */
static struct leaf read_leaf(unsigned number, unsigned subleaf)
{
    struct leaf leaf = {0};
    (void)__get_cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
    return leaf;
}

/* It traps without OSXSAVE. */
__attribute__((target("xsave"), noinline)) static uint32_t read_saved_state(void)
{
    return (uint32_t)_xgetbv(0);
}

bool isa_runs(enum isa isa)
{
    const struct leaf first = read_leaf(1, 0);
    const struct leaf seventh = read_leaf(7, 0);
    const struct x86_features features = {
        .leaf_1_ecx = first.ecx,
        .leaf_7_ebx = seventh.ebx,
        .leaf_7_ecx = seventh.ecx,
        .leaf_7_1_eax = seventh.eax >= 1 ? read_leaf(7, 1).eax : 0,
        .saved_state = has_all(first.ecx, LEAF_1_OSXSAVE) ? read_saved_state() : 0,
    };
    return isa_runs_on_x86(isa, &features);
}
#elif defined(__aarch64__)
#define BEST_ISA ISA_I8MM

bool isa_runs(enum isa isa)
{
    const bool has_dotprod = has_all(getauxval(AT_HWCAP), HWCAP_ASIMDDP);
    switch (isa) {
    case ISA_DOTPROD:
        return has_dotprod;
    case ISA_I8MM:
        return has_dotprod && has_all(getauxval(AT_HWCAP2), HWCAP2_I8MM);
    default:
        return isa == ISA_PORTABLE || isa == ISA_NEON;
    }
}
#else
#define BEST_ISA ISA_PORTABLE

bool isa_runs(enum isa isa)
{
    return isa == ISA_PORTABLE;
}
#endif

static enum isa best_up_to(enum isa isa)
{
    while (!isa_runs(isa))
        isa = sets[isa].next_best;
    return isa;
}

enum isa isa_detect(void)
{
    return best_up_to(BEST_ISA);
}

tenon_status isa_choose(enum isa *isa, tenon_fault *fault)
{
    *isa = isa_detect();
    const char *wanted = secure_getenv("TENON_CPU_ISA");
    if (!wanted || !*wanted)
        return TENON_OK;

    for (enum isa named = ISA_PORTABLE; named < ISA_COUNT; named++) {
        if (strcmp(wanted, sets[named].name) == 0) {
            *isa = best_up_to(named);
            return TENON_OK;
        }
    }
    return tenon_fail(fault, TENON_ERR_INVALID,
                      "unset it, or set it to portable; avx2, avxvnni or avx512; neon, dotprod or i8mm",
                      "TENON_CPU_ISA is \"%s\", which names no instruction set", wanted);
}

const char *isa_name(enum isa isa)
{
    return sets[isa].name;
}
