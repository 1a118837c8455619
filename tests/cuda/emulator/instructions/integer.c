/* Integer arithmetic. Where the low 16 bits of a result depend on no others, the 32-bit function serves both. */
#include "instructions/lanewise.h"

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

/* PTX leaves division by zero unspecified; the hardware gives all ones. */
static inline uint64_t quotient(uint64_t a, uint64_t b)
{
    return b ? a / b : UINT64_MAX;
}

static inline uint64_t residue(uint64_t a, uint64_t b)
{
    return b ? a % b : UINT64_MAX;
}

static inline uint64_t signed_quotient(int64_t a, int64_t b)
{
    return b == -1 ? -(uint64_t)a : b ? (uint64_t)(a / b) : UINT64_MAX;
}

static inline uint64_t signed_residue(int64_t a, int64_t b)
{
    return b == -1 ? 0 : b ? (uint64_t)(a % b) : UINT64_MAX;
}

/* Byte or half `index` of a word. */
static inline uint32_t part(uint32_t word, unsigned index, uint8_t bits, struct type type)
{
    return extend(word >> (index * bits), (struct type){type.family, bits});
}

static inline uint32_t byte_product(uint32_t a, uint32_t b, unsigned index, struct modes modes)
{
    return part(a, index, 8, modes.types[0]) * part(b, index, 8, modes.types[1]);
}

static inline uint32_t dot_of_four(uint32_t a, uint32_t b, struct modes modes)
{
    return byte_product(a, b, 0, modes) + byte_product(a, b, 1, modes) + byte_product(a, b, 2, modes) +
           byte_product(a, b, 3, modes);
}

static inline uint32_t dot_of_two(uint32_t a, uint32_t b, struct modes modes)
{
    return part(a, 0, 16, modes.types[0]) * part(b, 0, 8, modes.types[1]) +
           part(a, 1, 16, modes.types[0]) * part(b, 1, 8, modes.types[1]);
}

/* The most frequent 64-bit instruction, so it stays in 32-bit lanes. */
static void add_64(struct slot *d, const struct warp *warp, const struct instruction *in)
{
    const struct slot *a = operand_of(warp, in, 1);
    const struct slot *b = operand_of(warp, in, 2);
    EACH_LANE
    {
        const uint32_t low = U32(a) + U32(b);
        const uint32_t high = U32(a + 1) + U32(b + 1) + (low < U32(a));
        PUT_32(d, low);
        PUT_32(d + 1, high);
    }
}

LANEWISE(add_32, PUT_32, U32(a) + U32(b))
LANEWISE(subtract_32, PUT_32, U32(a) - U32(b))
LANEWISE(subtract_64, PUT_64, U64(a) - U64(b))
LANEWISE(negate_32, PUT_32, -U32(a))
LANEWISE(negate_64, PUT_64, -U64(a))
LANEWISE(absolute_16, PUT_32, S16(a) < 0 ? -U32(a) : U32(a))
LANEWISE(absolute_32, PUT_32, S32(a) < 0 ? -U32(a) : U32(a))
LANEWISE(absolute_64, PUT_64, S64(a) < 0 ? -U64(a) : U64(a))

LANEWISE(multiply_32, PUT_32, U32(a) * U32(b))
LANEWISE(multiply_64, PUT_64, U64(a) * U64(b))
LANEWISE(multiply_wide_u16, PUT_32, U16(a) * U16(b))
LANEWISE(multiply_wide_s16, PUT_32, S16(a) * S16(b))
LANEWISE(multiply_wide_u32, PUT_64, (uint64_t)U32(a) * U32(b))
LANEWISE(multiply_wide_s32, PUT_64, (int64_t)S32(a) * S32(b))
LANEWISE(multiply_high_u16, PUT_32, U16(a) * U16(b) >> 16)
LANEWISE(multiply_high_s16, PUT_32, S16(a) * S16(b) >> 16)
LANEWISE(multiply_high_u32, PUT_32, (uint64_t)U32(a) * U32(b) >> 32)
LANEWISE(multiply_high_s32, PUT_32, (int64_t)S32(a) * S32(b) >> 32)
LANEWISE(multiply_high_u64, PUT_64, (uint128)U64(a) * U64(b) >> 64)
LANEWISE(multiply_high_s64, PUT_64, (int128)S64(a) * S64(b) >> 64)
LANEWISE(multiply_add_32, PUT_32, U32(a) * U32(b) + U32(c))
LANEWISE(multiply_add_64, PUT_64, U64(a) * U64(b) + U64(c))
LANEWISE(multiply_add_wide_u16, PUT_32, U16(a) * U16(b) + U32(c))
LANEWISE(multiply_add_wide_s16, PUT_32, (uint32_t)(S16(a) * S16(b)) + U32(c))
LANEWISE(multiply_add_wide_u32, PUT_64, (uint64_t)U32(a) * U32(b) + U64(c))
LANEWISE(multiply_add_wide_s32, PUT_64, (uint64_t)((int64_t)S32(a) * S32(b)) + U64(c))
LANEWISE(dot_4, PUT_32, dot_of_four(U32(a), U32(b), modes) + U32(c))
LANEWISE(dot_2_low, PUT_32, dot_of_two(U32(a), U32(b), modes) + U32(c))
LANEWISE(dot_2_high, PUT_32, dot_of_two(U32(a), U32(b) >> 16, modes) + U32(c))

LANEWISE(divide_u16, PUT_32, quotient(U16(a), U16(b)))
LANEWISE(divide_s16, PUT_32, signed_quotient(S16(a), S16(b)))
LANEWISE(divide_u32, PUT_32, quotient(U32(a), U32(b)))
LANEWISE(divide_s32, PUT_32, signed_quotient(S32(a), S32(b)))
LANEWISE(divide_u64, PUT_64, quotient(U64(a), U64(b)))
LANEWISE(divide_s64, PUT_64, signed_quotient(S64(a), S64(b)))
LANEWISE(remainder_u16, PUT_32, residue(U16(a), U16(b)))
LANEWISE(remainder_s16, PUT_32, signed_residue(S16(a), S16(b)))
LANEWISE(remainder_u32, PUT_32, residue(U32(a), U32(b)))
LANEWISE(remainder_s32, PUT_32, signed_residue(S32(a), S32(b)))
LANEWISE(remainder_u64, PUT_64, residue(U64(a), U64(b)))
LANEWISE(remainder_s64, PUT_64, signed_residue(S64(a), S64(b)))

LANEWISE(min_u16, PUT_32, LESSER(U16(a), U16(b)))
LANEWISE(min_s16, PUT_32, LESSER(S16(a), S16(b)))
LANEWISE(min_u32, PUT_32, LESSER(U32(a), U32(b)))
LANEWISE(min_s32, PUT_32, LESSER(S32(a), S32(b)))
LANEWISE(min_u64, PUT_64, LESSER(U64(a), U64(b)))
LANEWISE(min_s64, PUT_64, LESSER(S64(a), S64(b)))
LANEWISE(max_u16, PUT_32, GREATER_OF(U16(a), U16(b)))
LANEWISE(max_s16, PUT_32, GREATER_OF(S16(a), S16(b)))
LANEWISE(max_u32, PUT_32, GREATER_OF(U32(a), U32(b)))
LANEWISE(max_s32, PUT_32, GREATER_OF(S32(a), S32(b)))
LANEWISE(max_u64, PUT_64, GREATER_OF(U64(a), U64(b)))
LANEWISE(max_s64, PUT_64, GREATER_OF(S64(a), S64(b)))

const struct form integer_forms[] = {
    LANEWISE_FORM("add s16|u16|s32|u32", add_32),
    LANEWISE_FORM("add s64|u64", add_64),
    LANEWISE_FORM("sub s16|u16|s32|u32", subtract_32),
    LANEWISE_FORM("sub s64|u64", subtract_64),
    LANEWISE_FORM("neg s16|s32", negate_32),
    LANEWISE_FORM("neg s64", negate_64),
    LANEWISE_FORM("abs s16", absolute_16),
    LANEWISE_FORM("abs s32", absolute_32),
    LANEWISE_FORM("abs s64", absolute_64),
    LANEWISE_FORM("mul lo s16|u16|s32|u32", multiply_32),
    LANEWISE_FORM("mul lo s64|u64", multiply_64),
    LANEWISE_FORM("mul wide u16", multiply_wide_u16),
    LANEWISE_FORM("mul wide s16", multiply_wide_s16),
    LANEWISE_FORM("mul wide u32", multiply_wide_u32),
    LANEWISE_FORM("mul wide s32", multiply_wide_s32),
    LANEWISE_FORM("mul hi u16", multiply_high_u16),
    LANEWISE_FORM("mul hi s16", multiply_high_s16),
    LANEWISE_FORM("mul hi u32", multiply_high_u32),
    LANEWISE_FORM("mul hi s32", multiply_high_s32),
    LANEWISE_FORM("mul hi u64", multiply_high_u64),
    LANEWISE_FORM("mul hi s64", multiply_high_s64),
    LANEWISE_FORM("mad lo s16|u16|s32|u32", multiply_add_32),
    LANEWISE_FORM("mad lo s64|u64", multiply_add_64),
    LANEWISE_FORM("mad wide u16", multiply_add_wide_u16),
    LANEWISE_FORM("mad wide s16", multiply_add_wide_s16),
    LANEWISE_FORM("mad wide u32", multiply_add_wide_u32),
    LANEWISE_FORM("mad wide s32", multiply_add_wide_s32),
    LANEWISE_FORM("dp4a s32|u32 s32|u32", dot_4),
    LANEWISE_FORM("dp2a lo s32|u32 s32|u32", dot_2_low),
    LANEWISE_FORM("dp2a hi s32|u32 s32|u32", dot_2_high),
    LANEWISE_FORM("div u16", divide_u16),
    LANEWISE_FORM("div s16", divide_s16),
    LANEWISE_FORM("div u32", divide_u32),
    LANEWISE_FORM("div s32", divide_s32),
    LANEWISE_FORM("div u64", divide_u64),
    LANEWISE_FORM("div s64", divide_s64),
    LANEWISE_FORM("rem u16", remainder_u16),
    LANEWISE_FORM("rem s16", remainder_s16),
    LANEWISE_FORM("rem u32", remainder_u32),
    LANEWISE_FORM("rem s32", remainder_s32),
    LANEWISE_FORM("rem u64", remainder_u64),
    LANEWISE_FORM("rem s64", remainder_s64),
    LANEWISE_FORM("min u16", min_u16),
    LANEWISE_FORM("min s16", min_s16),
    LANEWISE_FORM("min u32", min_u32),
    LANEWISE_FORM("min s32", min_s32),
    LANEWISE_FORM("min u64", min_u64),
    LANEWISE_FORM("min s64", min_s64),
    LANEWISE_FORM("max u16", max_u16),
    LANEWISE_FORM("max s16", max_s16),
    LANEWISE_FORM("max u32", max_u32),
    LANEWISE_FORM("max s32", max_s32),
    LANEWISE_FORM("max u64", max_u64),
    LANEWISE_FORM("max s64", max_s64),
    {0},
};
