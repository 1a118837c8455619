/* Branches, barriers and hints. A barrier's function runs for each warp once the whole block has arrived. */
#include "instructions/lanewise.h"

#include <cuda.h>

static void do_nothing(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)warp, (void)in, (void)lanes;
}

static void trap(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)in;
    fault(warp, first_lane(lanes), CUDA_ERROR_LAUNCH_FAILED, "trap");
}

static void await_dependency(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)in;
    warp->past_dependency |= lanes;
}

static void plain_barrier(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    if (in->operand_count > 1)
        fault(warp, first_lane(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION, "barriers for part of a block are not emulated");
}

/* How many threads of the block have the barrier's predicate set or, if `flip` is all ones, clear. */
static uint32_t count_threads(const struct block *block, const struct instruction *in, uint32_t flip)
{
    uint32_t count = 0;
    for (const struct warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        count += (uint32_t)__builtin_popcount((lanes_where(operand_of(warp, in, 2)) ^ flip) & warp->alive);
    return count;
}

static void give(struct warp *warp, const struct instruction *in, uint32_t lanes, uint32_t result)
{
    if (in->operand_count != 3 || in->operands[0] == in->operands[2])
        fault(warp, first_lane(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION, "this form of barrier is not emulated");
    EACH_LANE_OF(lanes)
    {
        PUT_32(operand_of(warp, in, 0), result);
    }
}

static void barrier_count(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    give(warp, in, lanes, count_threads(warp->block, in, 0));
}

static void barrier_any(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    give(warp, in, lanes, count_threads(warp->block, in, 0) > 0);
}

static void barrier_all(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    give(warp, in, lanes, count_threads(warp->block, in, ALL_LANES) == 0);
}

const struct form control_forms[] = {
    WARP_FORM("bra uni?", NULL, KIND_BRANCH),
    WARP_FORM("brx idx uni?", NULL, KIND_TABLE_BRANCH),
    WARP_FORM("ret|exit", NULL, KIND_EXIT),
    WARP_FORM("trap", trap, KIND_WARP),
    WARP_FORM("bar|barrier cta? sync aligned?", plain_barrier, KIND_BARRIER),
    WARP_FORM("bar|barrier cta? red popc aligned? u32", barrier_count, KIND_BARRIER),
    WARP_FORM("bar|barrier cta? red or aligned? pred", barrier_any, KIND_BARRIER),
    WARP_FORM("bar|barrier cta? red and aligned? pred", barrier_all, KIND_BARRIER),
    WARP_FORM("griddepcontrol wait", await_dependency, KIND_WARP),
    WARP_FORM("griddepcontrol launch_dependents", do_nothing, KIND_WARP),
    WARP_FORM("membar cta|gl|sys", do_nothing, KIND_WARP),
    WARP_FORM("fence sc|acq_rel? cta|gpu|sys", do_nothing, KIND_WARP),
    WARP_FORM("cp async bulk prefetch L2 global", do_nothing, KIND_WARP),
    WARP_FORM("prefetch global? L1|L2|L2::evict_last|L2::evict_normal", do_nothing, KIND_WARP),
    {0},
};
