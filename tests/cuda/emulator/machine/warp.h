/* The state of a running block, as instructions see it. */
#ifndef CUDA_EMU_MACHINE_WARP_H
#define CUDA_EMU_MACHINE_WARP_H

#include "machine/grid.h"

#define ALL_LANES UINT32_MAX
#define EACH_LANE _Pragma("omp simd") for (unsigned lane = 0; lane < LANES; lane++)
#define EACH_LANE_OF(lanes)                                                                                            \
    for (uint32_t left = (lanes), lane = 0; left && (lane = first_lane(left), true); left &= left - 1)

enum { MAX_WARPS = 32 };

/* One lane's cp.async, between its start and the wait for it. */
struct pending_copy {
    uint8_t bytes[16];
    uint32_t offset;
    uint32_t group;
    uint8_t size;
    uint8_t lane;
};

struct warp {
    struct slot *banks[2]; /* registers and constants */
    struct block *block;
    const struct instruction *current;
    uint32_t first_thread;
    uint32_t alive;
    uint32_t at_barrier;
    uint32_t at_collective;
    uint32_t past_dependency; /* lanes that have been through griddepcontrol.wait */
    uint32_t synced_at;       /* the block's clock at this warp's last __syncwarp() */
    uint32_t next[LANES];     /* the instruction of each lane that is not running now */
    uint32_t groups[LANES];   /* of cp.async, committed so far */
    struct pending_copy *copies;
    size_t copy_count;
    size_t copy_capacity;
};

struct block {
    const struct launch *launch;
    struct trouble *trouble;
    uint32_t index[3];
    uint32_t warp_count;
    uint64_t branches;

    uint8_t *local;
    uint8_t *local_writers;
    uint8_t *shared;
    uint32_t shared_bytes;
    uint32_t *last_writes; /* of each shared byte: see races.h */
    uint32_t *first_reads;
    uint32_t clock;
    uint32_t synced_at; /* the clock at the last barrier */

    struct warp warps[MAX_WARPS];
};

/* Runs until every lane has exited or waits at a barrier. */
void run_warp(struct warp *warp);

/* Ends the launch, naming the kernel, the thread and the present instruction. */
_Noreturn void fault(const struct warp *warp, uint32_t lane, int code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

static inline uint32_t first_lane(uint32_t lanes)
{
    return (uint32_t)__builtin_ctz(lanes);
}

static inline struct slot *slot_of(const struct warp *warp, uint32_t operand)
{
    return warp->banks[operand >> 31] + (operand & ~CONSTANT_BIT);
}

static inline struct slot *operand_of(const struct warp *warp, const struct instruction *in, unsigned index)
{
    return slot_of(warp, in->operands[index]);
}

static inline uint32_t lanes_where(const struct slot *predicate)
{
    uint32_t lanes = 0;
#pragma omp simd reduction(| : lanes)
    for (unsigned lane = 0; lane < LANES; lane++)
        lanes |= (predicate->lane[lane] & 1) << lane;
    return lanes;
}

static inline void assign(struct slot *to, const struct slot *from, uint32_t lanes)
{
    if (lanes == ALL_LANES) {
        *to = *from;
        return;
    }
    EACH_LANE
    {
        const uint32_t chosen = -(lanes >> lane & 1);
        to->lane[lane] = (from->lane[lane] & chosen) | (to->lane[lane] & ~chosen);
    }
}

#endif
