/* What the lanes of a warp do together. The last operand is the member mask. */
#include "instructions/lanewise.h"
#include "machine/races.h"

#include <cuda.h>

enum shuffle { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX };

static inline void shuffle(struct warp *warp, const struct instruction *in, uint32_t lanes, enum shuffle mode)
{
    const struct slot *values = operand_of(warp, in, 1);
    const struct slot *b = operand_of(warp, in, 2);
    const struct slot *c = operand_of(warp, in, 3);
    const struct slot *members = operand_of(warp, in, 4);
    struct slot sources;
    struct slot in_range;
    struct slot absent;
    EACH_LANE
    {
        const int32_t self = (int32_t)lane;
        const int32_t by = S32(b) & 31;
        const int32_t segment = S32(c) >> 8 & 31;
        const int32_t bound = (self & segment) | (S32(c) & 31 & ~segment);
        const int32_t wanted = mode == SHUFFLE_UP          ? self - by
                               : mode == SHUFFLE_DOWN      ? self + by
                               : mode == SHUFFLE_BUTTERFLY ? self ^ by
                                                           : (self & segment) | (by & ~segment);
        const bool fits = mode == SHUFFLE_UP ? wanted >= bound : wanted <= bound;
        const uint32_t source = (uint32_t)(fits ? wanted : self);
        PUT_32(&in_range, fits);
        PUT_32(&sources, source);
        PUT_32(&absent, ~(lanes & U32(members)) >> source);
    }
    EACH_LANE_OF(lanes_where(&absent) & lanes)
    {
        fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED, "shuffle from lane %u, which has exited or takes no part",
              U32(&sources));
    }
    struct slot result;
    for (unsigned lane = 0; lane < LANES; lane++)
        U32(&result) = values->lane[U32(&sources)];
    assign(operand_of(warp, in, 0), &result, lanes);
    assign(slot_of(warp, in->second_result), &in_range, lanes);
}

#define SHUFFLE(name, mode)                                                                                            \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)                                  \
    {                                                                                                                  \
        shuffle(warp, in, lanes, mode);                                                                                \
    }

SHUFFLE(shuffle_up, SHUFFLE_UP)
SHUFFLE(shuffle_down, SHUFFLE_DOWN)
SHUFFLE(shuffle_butterfly, SHUFFLE_BUTTERFLY)
SHUFFLE(shuffle_index, SHUFFLE_INDEX)

/* Defines a warp_function whose result starts as `start`, and becomes `expression` for the `value` of each member.
 * The expression also sees that member's number as `other`, and the lane's `own` value. */
#define FOLD(name, start, expression)                                                                                  \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)                                  \
    {                                                                                                                  \
        const struct slot *values = operand_of(warp, in, 1);                                                           \
        const struct slot *members = operand_of(warp, in, 2);                                                          \
        struct slot results;                                                                                           \
        EACH_LANE                                                                                                      \
        {                                                                                                              \
            U32(&results) = (start);                                                                                   \
        }                                                                                                              \
        for (unsigned other = 0; other < LANES; other++) {                                                             \
            const uint32_t value = values->lane[other];                                                                \
            EACH_LANE                                                                                                  \
            {                                                                                                          \
                __attribute__((unused)) const uint32_t own = U32(values), result = U32(&results);                      \
                U32(&results) = (lanes & U32(members)) >> other & 1 ? (uint32_t)(expression) : result;                 \
            }                                                                                                          \
        }                                                                                                              \
        assign(operand_of(warp, in, 0), &results, lanes);                                                              \
    }

FOLD(fold_and, UINT32_MAX, (result & value))
FOLD(fold_or, 0, result | value)
FOLD(fold_xor, 0, result ^ value)
FOLD(fold_sum, 0, result + value)
FOLD(fold_min_u32, UINT32_MAX, LESSER(result, value))
FOLD(fold_max_u32, 0, GREATER_OF(result, value))
FOLD(fold_min_s32, INT32_MAX, LESSER((int32_t)result, (int32_t)value))
FOLD(fold_max_s32, (uint32_t)INT32_MIN, GREATER_OF((int32_t)result, (int32_t)value))
FOLD(ballot, 0, result | (value & 1) << other)
FOLD(is_uniform, 1, result & ~(value ^ own))
FOLD(match_any, 0, result | (uint32_t)(value == own) << other)

static void running_lanes(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    EACH_LANE_OF(lanes)
    {
        PUT_32(operand_of(warp, in, 0), lanes);
    }
}

static void warp_barrier(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)in, (void)lanes;
    synchronize_warp(warp);
}

const struct form collective_forms[] = {
    WARP_FORM("shfl sync up b32", shuffle_up, KIND_COLLECTIVE),
    WARP_FORM("shfl sync down b32", shuffle_down, KIND_COLLECTIVE),
    WARP_FORM("shfl sync bfly b32", shuffle_butterfly, KIND_COLLECTIVE),
    WARP_FORM("shfl sync idx b32", shuffle_index, KIND_COLLECTIVE),
    WARP_FORM("vote sync all pred", fold_and, KIND_COLLECTIVE),
    WARP_FORM("vote sync any pred", fold_or, KIND_COLLECTIVE),
    WARP_FORM("vote sync uni pred", is_uniform, KIND_COLLECTIVE),
    WARP_FORM("vote sync ballot b32", ballot, KIND_COLLECTIVE),
    WARP_FORM("match any sync b32", match_any, KIND_COLLECTIVE),
    WARP_FORM("redux sync and b32", fold_and, KIND_COLLECTIVE),
    WARP_FORM("redux sync or b32", fold_or, KIND_COLLECTIVE),
    WARP_FORM("redux sync xor b32", fold_xor, KIND_COLLECTIVE),
    WARP_FORM("redux sync add u32|s32", fold_sum, KIND_COLLECTIVE),
    WARP_FORM("redux sync min u32", fold_min_u32, KIND_COLLECTIVE),
    WARP_FORM("redux sync max u32", fold_max_u32, KIND_COLLECTIVE),
    WARP_FORM("redux sync min s32", fold_min_s32, KIND_COLLECTIVE),
    WARP_FORM("redux sync max s32", fold_max_s32, KIND_COLLECTIVE),
    WARP_FORM("bar warp sync", warp_barrier, KIND_COLLECTIVE),
    WARP_FORM("activemask b32", running_lanes, KIND_WARP),
    {0},
};
