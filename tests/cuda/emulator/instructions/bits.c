/* Moves, logic, shifts and bit fields. */
#include "instructions/lanewise.h"

static inline uint32_t look_up_logic(uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
    uint32_t result = 0;
#pragma GCC unroll 8
    for (unsigned row = 0; row < 8; row++)
        result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    return result;
}

/* The top bit of a selector asks for the byte's sign instead of the byte. */
static inline uint32_t select_byte(uint32_t a, uint32_t b, uint32_t selector)
{
    const uint32_t byte = (selector & 4 ? b : a) >> (selector & 3) * 8 & 0xFF;
    return selector & 8 ? (byte >> 7) * 0xFF : byte;
}

static inline uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t selectors)
{
    return select_byte(a, b, selectors) | select_byte(a, b, selectors >> 4) << 8 |
           select_byte(a, b, selectors >> 8) << 16 | select_byte(a, b, selectors >> 12) << 24;
}

static inline uint32_t left_32(uint32_t value, uint32_t by)
{
    return by < 32 ? value << (by & 31) : 0;
}

static inline uint32_t right_32(uint32_t value, uint32_t by)
{
    return by < 32 ? value >> (by & 31) : 0;
}

static inline uint64_t left_64(uint64_t value, uint64_t by)
{
    return by < 64 ? value << (by & 63) : 0;
}

static inline uint64_t right_64(uint64_t value, uint64_t by)
{
    return by < 64 ? value >> (by & 63) : 0;
}

static inline uint32_t field_32(uint32_t value, uint32_t start, uint32_t length)
{
    return right_32(value, start & 0xFF) & (left_32(1, length & 0xFF) - 1);
}

static inline uint64_t signed_field(int64_t value, uint32_t start, uint32_t length)
{
    const uint64_t shifted = (uint64_t)(value >> LESSER(start & 0xFF, 63U));
    const uint32_t spare = 64 - LESSER(length & 0xFF, 64U);
    return spare == 64 ? 0 : (uint64_t)((int64_t)(shifted << spare) >> spare);
}

static inline uint64_t with_field(uint64_t field, uint64_t value, uint32_t start, uint32_t length)
{
    const uint64_t place = left_64(left_64(1, length & 0xFF) - 1, start & 0xFF);
    return (value & ~place) | (left_64(field, start & 0xFF) & place);
}

static inline uint32_t leading_zeros(uint64_t value)
{
    return value ? (uint32_t)__builtin_clzll(value) : 64;
}

static inline uint64_t reversed(uint64_t value)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        result = result << 1 | (value >> bit & 1);
    return result;
}

LANEWISE(move_32, PUT_32, U32(a))
LANEWISE(move_64, PUT_64, U64(a))
LANEWISE(and_32, PUT_32, U32(a) & U32(b))
LANEWISE(and_64, PUT_64, U64(a) & U64(b))
LANEWISE(or_32, PUT_32, U32(a) | U32(b))
LANEWISE(or_64, PUT_64, U64(a) | U64(b))
LANEWISE(xor_32, PUT_32, U32(a) ^ U32(b))
LANEWISE(xor_64, PUT_64, U64(a) ^ U64(b))
LANEWISE(not_32, PUT_32, ~U32(a))
LANEWISE(not_64, PUT_64, ~U64(a))
LANEWISE(logic_3, PUT_32, look_up_logic(U32(a), U32(b), U32(c), U32(e)))
LANEWISE(permute, PUT_32, permute_bytes(U32(a), U32(b), U32(c)))

LANEWISE(shift_left_32, PUT_32, left_32(U32(a), U32(b)))
LANEWISE(shift_left_64, PUT_64, left_64(U64(a), U32(b)))
LANEWISE(shift_right_u16, PUT_32, right_32(U16(a), U32(b)))
LANEWISE(shift_right_u32, PUT_32, right_32(U32(a), U32(b)))
LANEWISE(shift_right_u64, PUT_64, right_64(U64(a), U32(b)))
LANEWISE(shift_right_s16, PUT_32, S16(a) >> LESSER(U32(b), 31U))
LANEWISE(shift_right_s32, PUT_32, S32(a) >> LESSER(U32(b), 31U))
LANEWISE(shift_right_s64, PUT_64, S64(a) >> LESSER(U32(b), 63U))

#define JOINED ((uint64_t)U32(b) << 32 | U32(a))
LANEWISE(funnel_left_wrap, PUT_32, JOINED << (U32(c) & 31) >> 32)
LANEWISE(funnel_left_clamp, PUT_32, JOINED << LESSER(U32(c), 32U) >> 32)
LANEWISE(funnel_right_wrap, PUT_32, JOINED >> (U32(c) & 31))
LANEWISE(funnel_right_clamp, PUT_32, JOINED >> LESSER(U32(c), 32U))

LANEWISE(extract_u32, PUT_32, field_32(U32(a), U32(b), U32(c)))
LANEWISE(extract_u64, PUT_64, right_64(U64(a), U32(b) & 0xFF) & (left_64(1, U32(c) & 0xFF) - 1))
LANEWISE(extract_s32, PUT_32, signed_field(S32(a), U32(b), U32(c)))
LANEWISE(extract_s64, PUT_64, signed_field(S64(a), U32(b), U32(c)))
LANEWISE(insert_32, PUT_32, with_field(U32(a), U32(b), U32(c), U32(e)))
LANEWISE(insert_64, PUT_64, with_field(U64(a), U64(b), U32(c), U32(e)))
LANEWISE(count_ones_32, PUT_32, __builtin_popcount(U32(a)))
LANEWISE(count_ones_64, PUT_32, __builtin_popcountll(U64(a)))
LANEWISE(count_zeros_32, PUT_32, leading_zeros(U32(a)) - 32)
LANEWISE(count_zeros_64, PUT_32, leading_zeros(U64(a)))
LANEWISE(find_top_32, PUT_32, 63 - leading_zeros(U32(a)))
LANEWISE(find_shift_32, PUT_32, U32(a) ? leading_zeros(U32(a)) - 32 : UINT32_MAX)
LANEWISE(reverse_32, PUT_32, reversed(U32(a)) >> 32)
LANEWISE(reverse_64, PUT_64, reversed(U64(a)))

/* mov with a vector as its source. */
static void pack(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const unsigned count = in->operand_count - 1U;
    const unsigned bits = in->modes.types[0].bits / count;
    struct slot whole[2] = {0};
    for (unsigned i = 0; i < count; i++) {
        const struct slot *piece = operand_of(warp, in, 1 + i);
        struct slot *word = &whole[i * bits / 32];
        EACH_LANE
        {
            U32(word) |= (U32(piece) & UINT32_MAX >> (32 - bits)) << (i * bits % 32);
        }
    }
    for (unsigned i = 0; i <= in->wide_result; i++)
        assign(operand_of(warp, in, 0) + i, &whole[i], lanes);
}

/* mov with a vector as its result. */
static void unpack(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const unsigned count = in->result_count;
    const unsigned bits = in->modes.types[0].bits / count;
    for (unsigned i = 0; i < count; i++) {
        const struct slot *word = operand_of(warp, in, count) + i * bits / 32;
        struct slot piece;
        EACH_LANE
        {
            U32(&piece) = U32(word) >> (i * bits % 32);
        }
        assign(operand_of(warp, in, i), &piece, lanes);
    }
}

const struct form bit_forms[] = {
    LANEWISE_FORM("mov pred|b16|u16|s16|b32|u32|s32|f32", move_32),
    LANEWISE_FORM("mov b64|u64|s64|f64", move_64),
    WARP_FORM("pack", pack, KIND_WARP),
    WARP_FORM("unpack", unpack, KIND_WARP),
    LANEWISE_FORM("and pred|b16|b32", and_32),
    LANEWISE_FORM("and b64", and_64),
    LANEWISE_FORM("or pred|b16|b32", or_32),
    LANEWISE_FORM("or b64", or_64),
    LANEWISE_FORM("xor pred|b16|b32", xor_32),
    LANEWISE_FORM("xor b64", xor_64),
    LANEWISE_FORM("not pred|b16|b32", not_32),
    LANEWISE_FORM("not b64", not_64),
    LANEWISE_FORM("lop3 b32", logic_3),
    LANEWISE_FORM("prmt b32", permute),
    LANEWISE_FORM("shl b16|b32", shift_left_32),
    LANEWISE_FORM("shl b64", shift_left_64),
    LANEWISE_FORM("shr u16|b16", shift_right_u16),
    LANEWISE_FORM("shr u32|b32", shift_right_u32),
    LANEWISE_FORM("shr u64|b64", shift_right_u64),
    LANEWISE_FORM("shr s16", shift_right_s16),
    LANEWISE_FORM("shr s32", shift_right_s32),
    LANEWISE_FORM("shr s64", shift_right_s64),
    LANEWISE_FORM("shf l wrap b32", funnel_left_wrap),
    LANEWISE_FORM("shf l clamp b32", funnel_left_clamp),
    LANEWISE_FORM("shf r wrap b32", funnel_right_wrap),
    LANEWISE_FORM("shf r clamp b32", funnel_right_clamp),
    LANEWISE_FORM("bfe u32", extract_u32),
    LANEWISE_FORM("bfe u64", extract_u64),
    LANEWISE_FORM("bfe s32", extract_s32),
    LANEWISE_FORM("bfe s64", extract_s64),
    LANEWISE_FORM("bfi b32", insert_32),
    LANEWISE_FORM("bfi b64", insert_64),
    LANEWISE_FORM("popc b32", count_ones_32),
    LANEWISE_FORM("popc b64", count_ones_64),
    LANEWISE_FORM("clz b32", count_zeros_32),
    LANEWISE_FORM("clz b64", count_zeros_64),
    LANEWISE_FORM("bfind u32", find_top_32),
    LANEWISE_FORM("bfind shiftamt u32", find_shift_32),
    LANEWISE_FORM("brev b32", reverse_32),
    LANEWISE_FORM("brev b64", reverse_64),
    {0},
};
