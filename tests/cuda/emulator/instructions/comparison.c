/* Comparing and selecting. */
#include "instructions/lanewise.h"

#define ORDERED "eq|ne|lt|le|gt|ge"
#define ANY_ORDER ORDERED "|equ|neu|ltu|leu|gtu|geu|num|nan"
#define RELATION(a, b) ((a) < (b) ? LESS : (a) > (b) ? GREATER : (a) == (b) ? EQUAL : UNORDERED)
#define HOLDS(a, b) ((RELATION(a, b) & (int)modes.relations) != 0)

LANEWISE(compare_u16, PUT_32, HOLDS(U16(a), U16(b)))
LANEWISE(compare_s16, PUT_32, HOLDS(S16(a), S16(b)))
LANEWISE(compare_u32, PUT_32, HOLDS(U32(a), U32(b)))
LANEWISE(compare_s32, PUT_32, HOLDS(S32(a), S32(b)))
LANEWISE(compare_u64, PUT_32, HOLDS(U64(a), U64(b)))
LANEWISE(compare_s64, PUT_32, HOLDS(S64(a), S64(b)))
LANEWISE(compare_f16, PUT_32, HOLDS(from_f16(U32(a)), from_f16(U32(b))))
LANEWISE(compare_f32, PUT_32, HOLDS(F32(a), F32(b)))
LANEWISE(compare_f64, PUT_32, HOLDS(F64(a), F64(b)))
LANEWISE(is_finite_f32, PUT_32, isfinite(F32(a)) != 0)
LANEWISE(select_32, PUT_32, (U32(a) & -(U32(c) & 1)) | (U32(b) & ((U32(c) & 1) - 1)))
LANEWISE(select_64, PUT_64, U64(b) ^ ((U64(a) ^ U64(b)) & -(uint64_t)(U32(c) & 1)))

const struct form comparison_forms[] = {
    LANEWISE_FORM("setp " ORDERED " u16|b16", compare_u16),
    LANEWISE_FORM("setp " ORDERED " s16", compare_s16),
    LANEWISE_FORM("setp " ORDERED " u32|b32", compare_u32),
    LANEWISE_FORM("setp " ORDERED " s32", compare_s32),
    LANEWISE_FORM("setp " ORDERED " u64|b64", compare_u64),
    LANEWISE_FORM("setp " ORDERED " s64", compare_s64),
    LANEWISE_FORM("setp " ANY_ORDER " f16", compare_f16),
    LANEWISE_FORM("setp " ANY_ORDER " ftz? f32", compare_f32),
    LANEWISE_FORM("setp " ANY_ORDER " f64", compare_f64),
    LANEWISE_FORM("testp finite f32", is_finite_f32),
    LANEWISE_FORM("selp b16|u16|s16|b32|u32|s32|f32", select_32),
    LANEWISE_FORM("selp b64|u64|s64|f64", select_64),
    {0},
};
