/* From a warp's addresses to the host's memory, with the checks on the way. */
#ifndef CUDA_EMU_MACHINE_ACCESS_H
#define CUDA_EMU_MACHINE_ACCESS_H

#include "machine/heap.h"
#include "machine/warp.h"

/* The high word of a generic address in shared, local or parameter space. */
static inline uint32_t window_of(enum space space)
{
    return 0x20000000U + ((uint32_t)space << 8);
}

struct address {
    const struct slot *base;
    int64_t displacement;
    enum space space;
};

/* Lanes whose addresses lie in one piece of memory. The other lanes' offsets are safe to read from. */
struct span {
    _Alignas(64) uint64_t offsets[LANES];
    uint32_t lanes;
    enum space space;
    uint8_t *data;
    uint8_t *writers;      /* NULL in shared and parameter space */
    struct region *region; /* in global space */
};

/* Finds the span of the first of `lanes`, checking bounds and alignment. Call it again for those that are left. */
void locate(const struct warp *warp, const struct address *address, unsigned size, uint32_t lanes, struct span *span);

/* Checks that the span may be read now. */
void note_reads(struct warp *warp, const struct span *span, unsigned size);

/* Stores `size` bytes for each lane of the span. */
void write_span(struct warp *warp, const struct span *span, uint8_t bytes[LANES][16], unsigned size);

#endif
