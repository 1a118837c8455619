/* Arithmetic on 16-bit floats, by way of 32 bits. A single one is the low half of a pair. */
#include "instructions/lanewise.h"

/* Defines a lanewise_function from an expression of the floats `x`, `y` and `z`. */
#define PAIRWISE(name, widen, narrow, expression)                                                                      \
    static inline uint32_t name##_of_halves(uint32_t a, uint32_t b, uint32_t c)                                        \
    {                                                                                                                  \
        __attribute__((unused)) const float x = widen(a), y = widen(b), z = widen(c);                                  \
        return narrow(expression);                                                                                     \
    }                                                                                                                  \
    LANEWISE(name, PUT_32,                                                                                             \
             name##_of_halves(U32(a), U32(b), U32(c)) | name##_of_halves(U32(a) >> 16, U32(b) >> 16, U32(c) >> 16)     \
                                                            << 16)

PAIRWISE(add_f16, from_f16, to_f16, x + y)
PAIRWISE(subtract_f16, from_f16, to_f16, x - y)
PAIRWISE(multiply_f16, from_f16, to_f16, (x * y))
PAIRWISE(fused_f16, from_f16, to_f16, fmaf(x, y, z))
PAIRWISE(min_f16, from_f16, to_f16, real_min(x, y))
PAIRWISE(max_f16, from_f16, to_f16, real_max(x, y))
PAIRWISE(power_of_2_f16, from_f16, to_f16, exp2f(x))
PAIRWISE(add_bf16, from_bf16, to_bf16, x + y)
PAIRWISE(subtract_bf16, from_bf16, to_bf16, x - y)
PAIRWISE(multiply_bf16, from_bf16, to_bf16, (x * y))
PAIRWISE(fused_bf16, from_bf16, to_bf16, fmaf(x, y, z))
PAIRWISE(min_bf16, from_bf16, to_bf16, real_min(x, y))
PAIRWISE(max_bf16, from_bf16, to_bf16, real_max(x, y))
LANEWISE(negate_halves, PUT_32, U32(a) ^ 0x80008000U)
LANEWISE(absolute_halves, PUT_32, U32(a) & 0x7FFF7FFFU)

const struct form half_forms[] = {
    LANEWISE_FORM("add rn? f16|f16x2", add_f16),
    LANEWISE_FORM("sub rn? f16|f16x2", subtract_f16),
    LANEWISE_FORM("mul rn? f16|f16x2", multiply_f16),
    LANEWISE_FORM("fma rn f16|f16x2", fused_f16),
    LANEWISE_FORM("min f16|f16x2", min_f16),
    LANEWISE_FORM("max f16|f16x2", max_f16),
    LANEWISE_FORM("ex2 approx f16|f16x2", power_of_2_f16),
    LANEWISE_FORM("add rn? bf16|bf16x2", add_bf16),
    LANEWISE_FORM("sub rn? bf16|bf16x2", subtract_bf16),
    LANEWISE_FORM("mul rn? bf16|bf16x2", multiply_bf16),
    LANEWISE_FORM("fma rn bf16|bf16x2", fused_bf16),
    LANEWISE_FORM("min bf16|bf16x2", min_bf16),
    LANEWISE_FORM("max bf16|bf16x2", max_bf16),
    LANEWISE_FORM("neg f16|f16x2|bf16|bf16x2", negate_halves),
    LANEWISE_FORM("abs f16|f16x2|bf16|bf16x2", absolute_halves),
    {0},
};
