#include "machine/races.h"

#include <cuda.h>
#include <inttypes.h>
#include <string.h>

/* A stamp is a time with a thread in its low bits, or one of these two. */
#define NEVER 0U
#define IN_FLIGHT UINT32_MAX
enum { TICK = MAX_WARPS * LANES };

void forget_accesses(struct block *block)
{
    memset(block->last_writes, 0, block->shared_bytes * sizeof(uint32_t));
    memset(block->first_reads, 0, block->shared_bytes * sizeof(uint32_t));
    block->clock = block->synced_at = TICK;
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->warps[i].synced_at = TICK;
}

static uint32_t tick(struct block *block)
{
    if (block->clock >= IN_FLIGHT - 2 * TICK)
        give_up(block->trouble, CUDA_ERROR_LAUNCH_TIMEOUT, "a block has passed four million barriers");
    return block->clock += TICK;
}

void synchronize_block(struct block *block)
{
    block->synced_at = tick(block);
}

void synchronize_warp(struct warp *warp)
{
    warp->synced_at = tick(warp->block);
}

static uint32_t stamp_of(const struct warp *warp, uint32_t lane)
{
    return warp->block->clock + warp->first_thread + lane;
}

static bool is_unordered(const struct warp *warp, uint32_t lane, uint32_t stamp)
{
    const uint32_t other_lane = stamp % TICK - warp->first_thread;
    return stamp >= warp->block->synced_at && other_lane != lane && (other_lane >= LANES || stamp >= warp->synced_at);
}

static void check_order(const struct warp *warp, uint32_t lane, uint64_t offset, const char *access, uint32_t stamp,
                        const char *earlier)
{
    if (stamp == IN_FLIGHT)
        fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED, "%s of shared byte %" PRIu64 " before the wait for its cp.async",
              access, offset);
    if (is_unordered(warp, lane, stamp))
        fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED,
              "race: %s of shared byte %" PRIu64 " with no barrier since thread %u %s it", access, offset, stamp % TICK,
              earlier);
}

static void examine_reads(const struct warp *warp, const struct span *span, unsigned size)
{
    EACH_LANE_OF(span->lanes)
    {
        const uint32_t *writes = warp->block->last_writes + span->offsets[lane];
        if (writes[0] == NEVER && !warp->block->launch->allows_unwritten)
            fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED, "read of shared byte %" PRIu64 ", which was never written",
                  span->offsets[lane]);
        for (unsigned i = 0; i < size; i++)
            if (i == 0 || writes[i] != writes[i - 1])
                check_order(warp, lane, span->offsets[lane] + i, "read", writes[i], "wrote");
    }
}

/* True if all was written before the last barrier, as is usual. Inlined for each size. */
static inline bool stamp_reads(const struct warp *warp, const struct span *span, unsigned size)
{
    const struct block *block = warp->block;
    const uint32_t barrier = block->synced_at;
    uint32_t latest[16] = {0};
    EACH_LANE_OF(span->lanes)
    {
        const uint32_t *writes = block->last_writes + span->offsets[lane];
        uint32_t *reads = block->first_reads + span->offsets[lane];
        const uint32_t stamp = stamp_of(warp, lane);
#pragma omp simd
        for (unsigned i = 0; i < size; i++) {
            const uint32_t written = writes[i] - 1; /* NEVER becomes the latest of all */
            latest[i] = written > latest[i] ? written : latest[i];
            reads[i] = reads[i] >= barrier ? reads[i] : stamp;
        }
    }
    bool settled = true;
    for (unsigned i = 0; i < size; i++)
        settled &= latest[i] < barrier - 1;
    return settled;
}

void note_shared_reads(struct warp *warp, const struct span *span, unsigned size)
{
    const bool settled = size == 16  ? stamp_reads(warp, span, 16)
                         : size == 8 ? stamp_reads(warp, span, 8)
                         : size == 4 ? stamp_reads(warp, span, 4)
                         : size == 2 ? stamp_reads(warp, span, 2)
                                     : stamp_reads(warp, span, 1);
    if (!settled)
        examine_reads(warp, span, size);
}

/* `bytes` is NULL for a cp.async, which only reserves the place. Inlined for each size. */
static inline void stamp_write(struct warp *warp, uint32_t lane, uint64_t offset, const uint8_t *bytes, unsigned size)
{
    struct block *block = warp->block;
    uint32_t *restrict writes = block->last_writes + offset;
    uint32_t *restrict reads = block->first_reads + offset;
    const uint32_t barrier = block->synced_at;
    uint32_t recent = 0;
#pragma omp simd reduction(| : recent)
    for (unsigned i = 0; i < size; i++)
        recent |= (uint32_t)(writes[i] >= barrier) | (uint32_t)(reads[i] >= barrier);
    for (unsigned i = 0; recent && i < size; i++) {
        check_order(warp, lane, offset + i, "write", reads[i], "read");
        if (!bytes || bytes[i] != block->shared[offset + i] || writes[i] == IN_FLIGHT)
            check_order(warp, lane, offset + i, "write", writes[i], "wrote");
    }
    const uint32_t stamp = bytes ? stamp_of(warp, lane) : IN_FLIGHT;
    for (unsigned i = 0; i < size; i++) {
        writes[i] = stamp;
        reads[i] = NEVER;
    }
    if (bytes)
        memcpy(block->shared + offset, bytes, size);
}

void write_shared(struct warp *warp, uint32_t lane, uint64_t offset, const uint8_t *bytes, unsigned size)
{
    if (size == 16)
        stamp_write(warp, lane, offset, bytes, 16);
    else if (size == 8)
        stamp_write(warp, lane, offset, bytes, 8);
    else if (size == 4)
        stamp_write(warp, lane, offset, bytes, 4);
    else if (size == 2)
        stamp_write(warp, lane, offset, bytes, 2);
    else
        stamp_write(warp, lane, offset, bytes, 1);
}

void start_shared_copy(struct warp *warp, uint32_t lane, uint64_t offset, unsigned size)
{
    write_shared(warp, lane, offset, NULL, size);
}

void finish_shared_copy(struct warp *warp, const struct pending_copy *copy)
{
    const uint32_t stamp = stamp_of(warp, copy->lane);
    uint32_t *writes = warp->block->last_writes + copy->offset;
    for (unsigned i = 0, size = copy->size; i < size; i++)
        writes[i] = stamp;
    memcpy(warp->block->shared + copy->offset, copy->bytes, copy->size);
}
