/* Lanes that are at the same instruction run together. Of several such groups, the one furthest behind goes first,
 * which brings them together again. */
#include "machine/warp.h"

#include <cuda.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

void fault(const struct warp *warp, uint32_t lane, int code, const char *format, ...)
{
    char what[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    const struct block *block = warp->block;
    const struct kernel *kernel = block->launch->kernel;
    char quote[200];
    quote_line(kernel->program->text, warp->current->text, quote, sizeof quote);
    give_up(block->trouble, code, "%s; in %.*s, block (%u, %u, %u), thread %u, at compute_%u PTX %s", what,
            kernel->name.length, kernel->name.start, block->index[0], block->index[1], block->index[2],
            warp->first_thread + lane, kernel->program->target, quote);
}

static void send(struct warp *warp, uint32_t lanes, uint32_t to)
{
    EACH_LANE
    {
        warp->next[lane] = lanes >> lane & 1 ? to : warp->next[lane];
    }
}

static uint32_t earliest(const struct warp *warp, uint32_t lanes, uint32_t from)
{
    uint32_t least = UINT32_MAX;
#pragma omp simd reduction(min : least)
    for (unsigned lane = 0; lane < LANES; lane++) {
        const uint32_t next = warp->next[lane] | ((lanes >> lane & 1) - 1) | -(uint32_t)(warp->next[lane] < from);
        least = next < least ? next : least;
    }
    return least;
}

static uint32_t lanes_at(const struct warp *warp, uint32_t at)
{
    uint32_t lanes = 0;
#pragma omp simd reduction(| : lanes)
    for (unsigned lane = 0; lane < LANES; lane++)
        lanes |= (uint32_t)(warp->next[lane] == at) << lane;
    return lanes;
}

static void compute_for(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    static const int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    struct slot result[2];
    if (in->kind == KIND_DIRECTED)
        fesetround(directions[in->modes.rounding]);
    in->compute(result, warp, in);
    if (in->kind == KIND_DIRECTED)
        fesetround(FE_TONEAREST);
    struct slot *d = operand_of(warp, in, 0);
    assign(d, result, lanes);
    if (in->wide_result)
        assign(d + 1, result + 1, lanes);
}

/* The lanes that a collective instruction still waits for. */
static uint32_t absentees(const struct warp *warp, const struct instruction *in, uint32_t lanes, uint32_t present)
{
    if (in->kind == KIND_ALIGNED) {
        if (warp->alive != ALL_LANES || lanes != present)
            fault(warp, first_lane(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION, "not all 32 lanes take part");
        return ~present;
    }
    const struct slot *masks = operand_of(warp, in, in->operand_count - 1U);
    uint32_t named = 0;
    uint32_t unnamed = 0;
#pragma omp simd reduction(| : named, unnamed)
    for (unsigned lane = 0; lane < LANES; lane++) {
        named |= masks->lane[lane] & -(lanes >> lane & 1);
        unnamed |= lanes & ~masks->lane[lane] & 1U << lane;
    }
    if (unnamed)
        fault(warp, first_lane(unnamed), CUDA_ERROR_ILLEGAL_INSTRUCTION, "a lane is not in its own member mask");
    return named & warp->alive & ~present;
}

static void count_branch(struct warp *warp, uint32_t lanes)
{
    if (++warp->block->branches > warp->block->launch->branch_limit)
        fault(warp, first_lane(lanes), CUDA_ERROR_LAUNCH_TIMEOUT, "a loop does not end");
}

/* For the instructions after which `lanes` go their own way. */
static void part_ways(struct warp *warp, const struct instruction *in, uint32_t at, uint32_t lanes)
{
    if (in->kind == KIND_BRANCH) {
        count_branch(warp, lanes);
        send(warp, lanes, in->target);
    } else if (in->kind == KIND_TABLE_BRANCH) {
        count_branch(warp, lanes);
        EACH_LANE_OF(lanes)
        {
            const uint32_t index = operand_of(warp, in, 0)->lane[lane];
            if (index >= in->target_count)
                fault(warp, lane, CUDA_ERROR_INVALID_PC, "index %u is past the table of branches", index);
            warp->next[lane] = warp->block->launch->kernel->tables[in->target + index];
        }
    } else if (in->kind == KIND_BARRIER) {
        send(warp, lanes, at);
        warp->at_barrier |= lanes;
    } else {
        warp->alive &= ~lanes;
        warp->at_collective = 0; /* they may have been waiting for these */
    }
}

/* Runs `group` from `at` until it splits, waits, or reaches `meeting`, where other lanes are. */
static void run_group(struct warp *warp, uint32_t group, uint32_t at, uint32_t meeting)
{
    const struct instruction *code = warp->block->launch->kernel->code;
    const bool alone = group == (warp->alive & ~warp->at_barrier);
    while (at != meeting) {
        const struct instruction *in = &code[at++];
        uint32_t lanes = group;
        if (in->guard != SLOT_SINK) {
            lanes &= lanes_where(slot_of(warp, in->guard)) ^ (in->guard_negated ? ALL_LANES : 0);
            if (!lanes)
                continue;
        }
        if (in->kind == KIND_LANEWISE && lanes == ALL_LANES) {
            in->compute(warp->banks[0] + in->operands[0], warp, in);
            continue;
        }
        warp->current = in;
        if (in->kind == KIND_LANEWISE || in->kind == KIND_DIRECTED) {
            compute_for(warp, in, lanes);
        } else if (in->kind == KIND_WARP) {
            in->execute(warp, in, lanes);
        } else if (in->kind == KIND_COLLECTIVE || in->kind == KIND_ALIGNED) {
            if (absentees(warp, in, lanes, group)) {
                send(warp, group, at - 1);
                warp->at_collective |= group;
                return;
            }
            in->execute(warp, in, lanes);
        } else if (in->kind == KIND_BRANCH && lanes == group && alone) {
            count_branch(warp, lanes);
            at = in->target;
        } else {
            part_ways(warp, in, at - 1, lanes);
            group &= ~lanes;
            break;
        }
    }
    send(warp, group, at);
}

void run_warp(struct warp *warp)
{
    for (;;) {
        const uint32_t free_lanes = warp->alive & ~warp->at_barrier;
        if (!(free_lanes & ~warp->at_collective))
            break;
        const uint32_t at = earliest(warp, free_lanes & ~warp->at_collective, 0);
        const uint32_t group = lanes_at(warp, at) & free_lanes;
        warp->at_collective &= ~group;
        run_group(warp, group, at, earliest(warp, free_lanes, at + 1));
    }
    if (warp->at_collective) {
        const uint32_t lane = first_lane(warp->at_collective);
        warp->current = &warp->block->launch->kernel->code[warp->next[lane]];
        fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED, "deadlock: lanes %#x wait for others that never come",
              warp->at_collective);
    }
}
