/* Laying out scratch memory, so that blocks whose lives don't overlap share bytes.
 *
 * Time is the backend's to count: in tasks, or in stages between barriers. Sizes saturate. */
#ifndef TENON_SDK_BACKEND_SCRATCH_H
#define TENON_SDK_BACKEND_SCRATCH_H

#include <stdbool.h>

#include <tenon/plugin/segment.h>

#include "sdk/arena.h"

/* A value or a workspace. A zeroed one is unused, and takes no room. */
typedef struct tenon_block {
    bool is_used;
    uint32_t first_time; /* it lives from this time to the last, both included */
    uint32_t last_time;
    uint64_t bytes;
    uint64_t offset; /* what tenon_lay_out_blocks() gives it */
} tenon_block;

/* Says that a task reads or writes `bytes` of the block at `time`. */
void tenon_block_use(tenon_block *block, uint64_t bytes, uint32_t time);

/* Gives each used block an offset that is a multiple of `alignment`, and says how many bytes all take together. */
tenon_status tenon_lay_out_blocks(const tenon_segment *segment, tenon_block *blocks, uint32_t count, uint64_t alignment,
                                  uint64_t *scratch_bytes, tenon_fault *fault);

/* The same step by step, for a backend that decides as it goes: the spans in use, by rising offset. */
typedef struct tenon_scratch {
    struct tenon_span *spans;
    size_t count;
    uint64_t alignment;
    uint64_t peak;
} tenon_scratch;

/* For at most `most_spans` at a time. False if memory is short. */
bool tenon_scratch_init(tenon_scratch *scratch, tenon_arena *arena, uint64_t most_spans, uint64_t alignment);

/* Takes the lowest gap that is large enough, and gives its offset. No span is empty, so an offset names one. */
uint64_t tenon_scratch_reserve(tenon_scratch *scratch, uint64_t bytes, uint32_t last_time);

/* Keeps the span at `offset` until another time, for a result that replaces an input. */
void tenon_scratch_prolong(tenon_scratch *scratch, uint64_t offset, uint32_t last_time);

void tenon_scratch_release_before(tenon_scratch *scratch, uint32_t time);

/* Gives the peak, and fails if it cannot be counted. */
tenon_status tenon_scratch_finish(const tenon_scratch *scratch, const tenon_segment *segment, uint64_t *scratch_bytes,
                                  tenon_fault *fault);

#endif
