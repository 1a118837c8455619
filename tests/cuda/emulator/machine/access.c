#include "machine/access.h"

#include "machine/races.h"

#include <cuda.h>
#include <inttypes.h>
#include <string.h>

static const char *const space_names[] = {"generic", "global", "shared", "local", "parameter", "constant"};

static enum space space_at(enum space named, uint64_t address)
{
    if (named != SPACE_GENERIC)
        return named == SPACE_CONST ? SPACE_GLOBAL : named;
    for (enum space space = SPACE_SHARED; space <= SPACE_PARAM; space++)
        if (address >> 32 == window_of(space))
            return space;
    return SPACE_GLOBAL;
}

/* Sets the span's memory from the address of one lane. Returns its size, and in `*start` its first address. */
static uint64_t find_memory(const struct warp *warp, uint32_t lane, enum space named, struct span *span,
                            uint64_t *start)
{
    const struct block *block = warp->block;
    const struct launch *launch = block->launch;
    const uint64_t address = span->offsets[lane];
    span->space = space_at(named, address);
    span->writers = NULL;
    span->region = NULL;
    *start = named == SPACE_GENERIC ? (uint64_t)window_of(span->space) << 32 : 0;
    if (span->space == SPACE_SHARED) {
        *start += SHARED_START;
        span->data = block->shared;
        return block->shared_bytes;
    }
    if (span->space == SPACE_PARAM) {
        span->data = launch->parameters;
        return launch->kernel->parameter_bytes;
    }
    if (span->space == SPACE_LOCAL) {
        span->data = block->local + (size_t)warp->first_thread * launch->kernel->local_bytes;
        span->writers = block->local_writers + (size_t)warp->first_thread * launch->kernel->local_bytes;
        return launch->kernel->local_bytes;
    }
    struct region *region = region_at(address);
    if (!region)
        fault(warp, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "address %#" PRIx64 " is in no allocation", address);
    if (region->kind != REGION_PINNED && region->owner != launch->context)
        fault(warp, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "address %#" PRIx64 " is on another device", address);
    *start = region->address;
    span->region = region;
    span->data = region->data;
    span->writers = region->writers;
    return region->bytes;
}

void locate(const struct warp *warp, const struct address *address, unsigned size, uint32_t lanes, struct span *span)
{
    const struct slot *base = address->base;
    const uint64_t displacement = (uint64_t)address->displacement;
    const bool is_short = address->space >= SPACE_SHARED && address->space <= SPACE_PARAM;
    const uint64_t significant = is_short ? UINT32_MAX : UINT64_MAX;
    uint64_t *offsets = span->offsets;
    EACH_LANE
    {
        offsets[lane] = (((uint64_t)base[1].lane[lane] << 32 | base[0].lane[lane]) + displacement) & significant;
    }

    const uint32_t first = first_lane(lanes);
    uint64_t start = 0;
    const uint64_t bytes = find_memory(warp, first, address->space, span, &start);
    const uint64_t first_offset = offsets[first] - start;
    if (bytes < size || first_offset > bytes - size)
        fault(warp, first, CUDA_ERROR_ILLEGAL_ADDRESS,
              "out of bounds: %u bytes at offset %" PRId64 " of %" PRIu64 " in %s memory", size, (int64_t)first_offset,
              bytes, space_names[span->space]);
    if (first_offset & (size - 1))
        fault(warp, first, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned: %u bytes at offset %" PRIu64 " in %s memory",
              size, first_offset, space_names[span->space]);

    /* A lane that is out of bounds or misaligned is left for a later call, where it comes first. */
    const uint64_t last = bytes - size;
    const uint64_t misaligned = size - 1;
    uint64_t inside = 0;
#pragma omp simd reduction(| : inside)
    for (uint64_t lane = 0; lane < LANES; lane++) {
        const uint64_t offset = offsets[lane] - start;
        const uint64_t fits = (uint64_t)(offset <= last) & (uint64_t)((offset & misaligned) == 0);
        offsets[lane] = offset & -fits;
        inside |= fits << lane;
    }
    span->lanes = lanes & (uint32_t)inside;
    if (span->space == SPACE_LOCAL)
        for (uint64_t lane = 0; lane < LANES; lane++)
            offsets[lane] += lane * bytes;
}

static void check_dependency(const struct warp *warp, const struct span *span)
{
    if (!span->region || span->region->last_write < warp->block->launch->overlaps)
        return;
    EACH_LANE_OF(span->lanes & ~warp->past_dependency)
    {
        if (span->writers[span->offsets[lane]] == WRITER_KERNEL)
            fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED,
                  "read of an earlier kernel's result before griddepcontrol.wait");
    }
}

void note_reads(struct warp *warp, const struct span *span, unsigned size)
{
    if (span->space == SPACE_SHARED)
        note_shared_reads(warp, span, size);
    if (span->lanes & ~warp->past_dependency)
        check_dependency(warp, span);
    if (!span->writers || warp->block->launch->allows_unwritten)
        return;
    EACH_LANE_OF(span->lanes)
    {
        if (span->writers[span->offsets[lane]] == WRITER_NOBODY)
            fault(warp, lane, CUDA_ERROR_LAUNCH_FAILED, "read of %s byte %" PRIu64 ", which was never written",
                  space_names[span->space], span->offsets[lane]);
    }
}

/* Inlined for each size. */
static inline void write_plainly(const struct span *span, uint8_t bytes[LANES][16], unsigned size)
{
    EACH_LANE_OF(span->lanes)
    {
        memcpy(span->data + span->offsets[lane], bytes[lane], size);
        memset(span->writers + span->offsets[lane], WRITER_KERNEL, size);
    }
}

void write_span(struct warp *warp, const struct span *span, uint8_t bytes[LANES][16], unsigned size)
{
    if (span->space == SPACE_PARAM)
        fault(warp, first_lane(span->lanes), CUDA_ERROR_INVALID_ADDRESS_SPACE, "write to a parameter");
    if (span->space == SPACE_SHARED) {
        EACH_LANE_OF(span->lanes)
        {
            write_shared(warp, lane, span->offsets[lane], bytes[lane], size);
        }
        return;
    }
    if (span->region) {
        if (span->lanes & ~warp->past_dependency)
            fault(warp, first_lane(span->lanes & ~warp->past_dependency), CUDA_ERROR_LAUNCH_FAILED,
                  "write to global memory before griddepcontrol.wait");
        span->region->last_write = warp->block->launch->number;
        for (unsigned lane = 0; warp->block->launch->miscomputes && lane < LANES; lane++)
            bytes[lane][size - 1] ^= 1;
    }
    if (size == 16)
        write_plainly(span, bytes, 16);
    else if (size == 4)
        write_plainly(span, bytes, 4);
    else
        write_plainly(span, bytes, size);
}
