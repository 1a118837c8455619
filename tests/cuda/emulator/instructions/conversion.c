/* cvt and cvta. The result's type is the first, the source's the second. Directed rounding is the host's, which the
 * warp sets around these functions. */
#include "instructions/lanewise.h"
#include "machine/access.h"

#define SHORT_INTEGER "u8|s8|u16|s16|u32|s32"
#define ROUNDING "rn|rz|rm|rp"
#define TO_INTEGER "rni|rzi|rmi|rpi"

static inline int64_t widen(uint32_t word, struct type type)
{
    const uint32_t value = extend(word, type);
    return type.family == FAMILY_SIGNED ? (int64_t)(int32_t)value : (int64_t)value;
}

/* Into the range of an integer type of up to 32 bits; NaN becomes 0. */
static inline uint32_t clamp(double number, struct type type)
{
    const double span = (double)(UINT64_C(1) << type.bits);
    const double least = type.family == FAMILY_SIGNED ? -span / 2 : 0;
    const double within = number < least ? least : LESSER(number, least + span - 1);
    return (uint32_t)(int64_t)(isnan(number) ? 0 : within);
}

static inline uint64_t clamp_s64(double number)
{
    return isnan(number) ? 0 : number >= 0x1p63 ? INT64_MAX : (uint64_t)(int64_t)GREATER_OF(number, -0x1p63);
}

static inline uint64_t clamp_u64(double number)
{
    return number >= 0x1p64 ? UINT64_MAX : number > 0 ? (uint64_t)number : 0;
}

#define INTEGER(slot) widen(U32(slot), modes.types[1])

LANEWISE(short_from_integer, PUT_32, extend(extend(U32(a), modes.types[1]), modes.types[0]))
LANEWISE(short_from_short_saturated, PUT_32, clamp((double)INTEGER(a), modes.types[0]))
LANEWISE(long_from_short, PUT_64, INTEGER(a))
LANEWISE(f32_from_s32, PUT_F32, (float)(int32_t)extend(U32(a), modes.types[1]))
LANEWISE(f32_from_u32, PUT_F32, (float)U32(a))
LANEWISE(f32_from_s64, PUT_F32, (float)S64(a))
LANEWISE(f32_from_u64, PUT_F32, (float)U64(a))
LANEWISE(f64_from_short, PUT_F64, (double)INTEGER(a))
LANEWISE(f64_from_s64, PUT_F64, (double)S64(a))
LANEWISE(f64_from_u64, PUT_F64, (double)U64(a))
LANEWISE(f16_from_short, PUT_32, to_f16((float)INTEGER(a)))
LANEWISE(bf16_from_short, PUT_32, to_bf16((float)INTEGER(a)))

LANEWISE(short_from_f16, PUT_32, clamp(rintf(from_f16(U32(a))), modes.types[0]))
LANEWISE(short_from_f32, PUT_32, clamp(rintf(F32(a)), modes.types[0]))
LANEWISE(short_from_f64, PUT_32, clamp(rint(F64(a)), modes.types[0]))
LANEWISE(s64_from_f32, PUT_64, clamp_s64(rintf(F32(a))))
LANEWISE(u64_from_f32, PUT_64, clamp_u64(rintf(F32(a))))
LANEWISE(s64_from_f64, PUT_64, clamp_s64(rint(F64(a))))
LANEWISE(u64_from_f64, PUT_64, clamp_u64(rint(F64(a))))

LANEWISE(whole_f32, PUT_F32, rintf(F32(a)))
LANEWISE(whole_f64, PUT_F64, rint(F64(a)))
LANEWISE(saturated_f32, PUT_F32, saturate(F32(a)))
LANEWISE(f32_from_f16, PUT_F32, from_f16(U32(a)))
LANEWISE(f32_from_bf16, PUT_F32, from_bf16(U32(a)))
LANEWISE(f32_from_f64, PUT_F32, (float)F64(a))
LANEWISE(f64_from_f32, PUT_F64, (double)F32(a))
LANEWISE(f16_from_f32, PUT_32, to_f16(F32(a)))
LANEWISE(bf16_from_f32, PUT_32, to_bf16(F32(a)))
LANEWISE(f16_pair, PUT_32, to_f16(F32(a)) << 16 | to_f16(F32(b)))
LANEWISE(bf16_pair, PUT_32, to_bf16(F32(a)) << 16 | to_bf16(F32(b)))

LANEWISE(same_address, PUT_64, U64(a))
LANEWISE(into_window, PUT_64, (uint64_t)window_of(modes.space) << 32 | U32(a))
LANEWISE(out_of_window, PUT_64, U32(a + 1) == window_of(modes.space) ? U32(a) : UINT32_MAX / 2 + 1)

const struct form conversion_forms[] = {
    LANEWISE_FORM("cvt " SHORT_INTEGER " " SHORT_INTEGER "|u64|s64", short_from_integer),
    LANEWISE_FORM("cvt sat " SHORT_INTEGER " " SHORT_INTEGER, short_from_short_saturated),
    LANEWISE_FORM("cvt u64|s64 " SHORT_INTEGER, long_from_short),
    LANEWISE_FORM("cvt " ROUNDING " f32 u8|s8|u16|s16|s32", f32_from_s32),
    LANEWISE_FORM("cvt " ROUNDING " f32 u32", f32_from_u32),
    LANEWISE_FORM("cvt " ROUNDING " f32 s64", f32_from_s64),
    LANEWISE_FORM("cvt " ROUNDING " f32 u64", f32_from_u64),
    LANEWISE_FORM("cvt " ROUNDING " f64 " SHORT_INTEGER, f64_from_short),
    LANEWISE_FORM("cvt " ROUNDING " f64 s64", f64_from_s64),
    LANEWISE_FORM("cvt " ROUNDING " f64 u64", f64_from_u64),
    LANEWISE_FORM("cvt rn f16 " SHORT_INTEGER, f16_from_short),
    LANEWISE_FORM("cvt rn bf16 " SHORT_INTEGER, bf16_from_short),
    LANEWISE_FORM("cvt " TO_INTEGER " sat? " SHORT_INTEGER " f16", short_from_f16),
    LANEWISE_FORM("cvt " TO_INTEGER " ftz? sat? " SHORT_INTEGER " f32", short_from_f32),
    LANEWISE_FORM("cvt " TO_INTEGER " sat? " SHORT_INTEGER " f64", short_from_f64),
    LANEWISE_FORM("cvt " TO_INTEGER " ftz? s64 f32", s64_from_f32),
    LANEWISE_FORM("cvt " TO_INTEGER " ftz? u64 f32", u64_from_f32),
    LANEWISE_FORM("cvt " TO_INTEGER " s64 f64", s64_from_f64),
    LANEWISE_FORM("cvt " TO_INTEGER " u64 f64", u64_from_f64),
    LANEWISE_FORM("cvt " TO_INTEGER " ftz? f32 f32", whole_f32),
    LANEWISE_FORM("cvt " TO_INTEGER " f64 f64", whole_f64),
    LANEWISE_FORM("cvt ftz? sat f32 f32", saturated_f32),
    LANEWISE_FORM("cvt ftz? f32 f16", f32_from_f16),
    LANEWISE_FORM("cvt f32 bf16", f32_from_bf16),
    LANEWISE_FORM("cvt " ROUNDING " ftz? f32 f64", f32_from_f64),
    LANEWISE_FORM("cvt ftz? f64 f32", f64_from_f32),
    LANEWISE_FORM("cvt rn ftz? f16 f32", f16_from_f32),
    LANEWISE_FORM("cvt rn bf16 f32", bf16_from_f32),
    LANEWISE_FORM("cvt rn f16x2 f32", f16_pair),
    LANEWISE_FORM("cvt rn bf16x2 f32", bf16_pair),
    LANEWISE_FORM("cvta to? global|const u64", same_address),
    LANEWISE_FORM("cvta shared|local|param u64", into_window),
    LANEWISE_FORM("cvta to shared|local|param u64", out_of_window),
    {0},
};
