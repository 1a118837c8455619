/* atom and red. In shared memory they count as reads, so they race with plain writes and not with each other. */
#include "instructions/lanewise.h"
#include "machine/access.h"

#include <string.h>

#define ATOMIC "atom|red global|shared|shared::cta? relaxed|acquire|release|acq_rel? cta|gpu|sys? "

typedef uint64_t combination(uint64_t old, uint64_t b, uint64_t c, struct type type);

static void update(struct warp *warp, const struct instruction *in, uint32_t lanes, combination *combine)
{
    const struct type type = in->modes.types[0];
    const unsigned size = type.bits / 8U;
    const uint64_t significant = UINT64_MAX >> (64 - type.bits);
    const unsigned first = in->result_count; /* red has no result */
    const struct address address = {operand_of(warp, in, first), in->displacements[0], in->modes.space};
    const struct slot *b = operand_of(warp, in, first + 1);
    const struct slot *c = operand_of(warp, in, first + 2);
    EACH_LANE_OF(lanes)
    {
        struct span span;
        locate(warp, &address, size, 1U << lane, &span);
        note_reads(warp, &span, size);
        uint64_t old = 0;
        memcpy(&old, span.data + span.offsets[lane], size);
        const uint64_t updated = combine(old, U64(b) & significant, U64(c) & significant, type);
        if (span.space == SPACE_SHARED) {
            memcpy(span.data + span.offsets[lane], &updated, size);
        } else {
            uint8_t bytes[LANES][16] = {{0}};
            memcpy(bytes[lane], &updated, size);
            write_span(warp, &span, bytes, size);
        }
        if (in->wide_result)
            PUT_64(operand_of(warp, in, 0), old);
        else if (in->result_count)
            PUT_32(operand_of(warp, in, 0), old);
    }
}

static bool is_below(uint64_t a, uint64_t b, struct type type)
{
    const uint64_t sign = type.family == FAMILY_SIGNED ? UINT64_C(1) << (type.bits - 1) : 0;
    return (a ^ sign) < (b ^ sign);
}

/* Defines a warp_function from an expression of `old`, `b`, `c` and `type`. */
#define UPDATE(name, expression)                                                                                       \
    static uint64_t name##_value(uint64_t old, uint64_t b, uint64_t c, struct type type)                               \
    {                                                                                                                  \
        (void)old, (void)c, (void)type;                                                                                \
        return expression;                                                                                             \
    }                                                                                                                  \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)                                  \
    {                                                                                                                  \
        update(warp, in, lanes, name##_value);                                                                         \
    }

UPDATE(atomic_add, old + b)
UPDATE(atomic_add_f32, float_bits(as_float((uint32_t)old) + as_float((uint32_t)b)))
UPDATE(atomic_min, is_below(old, b, type) ? old : b)
UPDATE(atomic_max, is_below(old, b, type) ? b : old)
UPDATE(atomic_and, (old & b))
UPDATE(atomic_or, old | b)
UPDATE(atomic_xor, old ^ b)
UPDATE(atomic_increment, old >= b ? 0 : old + 1)
UPDATE(atomic_decrement, old == 0 || old > b ? b : old - 1)
UPDATE(atomic_swap, b)
UPDATE(atomic_swap_if_equal, old == b ? c : old)

const struct form atomic_forms[] = {
    WARP_FORM(ATOMIC "add u32|s32|u64", atomic_add, KIND_WARP),
    WARP_FORM(ATOMIC "add f32", atomic_add_f32, KIND_WARP),
    WARP_FORM(ATOMIC "min u32|s32|u64|s64", atomic_min, KIND_WARP),
    WARP_FORM(ATOMIC "max u32|s32|u64|s64", atomic_max, KIND_WARP),
    WARP_FORM(ATOMIC "and b32|b64", atomic_and, KIND_WARP),
    WARP_FORM(ATOMIC "or b32|b64", atomic_or, KIND_WARP),
    WARP_FORM(ATOMIC "xor b32|b64", atomic_xor, KIND_WARP),
    WARP_FORM(ATOMIC "inc u32", atomic_increment, KIND_WARP),
    WARP_FORM(ATOMIC "dec u32", atomic_decrement, KIND_WARP),
    WARP_FORM(ATOMIC "exch b32|b64", atomic_swap, KIND_WARP),
    WARP_FORM(ATOMIC "cas b32|b64", atomic_swap_if_equal, KIND_WARP),
    {0},
};
