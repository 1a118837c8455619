#include "sdk/backend/scratch.h"

#include <stdlib.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"

struct tenon_span {
    uint64_t offset;
    uint64_t end;
    uint32_t last_time;
};

bool tenon_scratch_init(tenon_scratch *scratch, tenon_arena *arena, uint64_t most_spans, uint64_t alignment)
{
    *scratch = (tenon_scratch){.spans = tenon_arena_allocate(arena, most_spans, sizeof(struct tenon_span)),
                               .alignment = alignment};
    return scratch->spans != NULL;
}

uint64_t tenon_scratch_reserve(tenon_scratch *scratch, uint64_t bytes, uint32_t last_time)
{
    const uint64_t length = tenon_round_up(tenon_max(bytes, 1), scratch->alignment);
    struct tenon_span *spans = scratch->spans;
    uint64_t offset = 0;
    size_t at = 0;
    while (at < scratch->count && spans[at].offset - offset < length)
        offset = spans[at++].end;

    memmove(&spans[at + 1], &spans[at], (scratch->count - at) * sizeof *spans);
    spans[at] = (struct tenon_span){.offset = offset, .end = tenon_sum(offset, length), .last_time = last_time};
    scratch->count++;
    scratch->peak = tenon_max(scratch->peak, spans[at].end);
    return offset;
}

void tenon_scratch_prolong(tenon_scratch *scratch, uint64_t offset, uint32_t last_time)
{
    for (size_t i = 0; i < scratch->count; i++) {
        if (scratch->spans[i].offset == offset)
            scratch->spans[i].last_time = last_time;
    }
}

void tenon_scratch_release_before(tenon_scratch *scratch, uint32_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < scratch->count; i++) {
        if (scratch->spans[i].last_time >= time)
            scratch->spans[kept++] = scratch->spans[i];
    }
    scratch->count = kept;
}

tenon_status tenon_scratch_finish(const tenon_scratch *scratch, const tenon_segment *segment, uint64_t *scratch_bytes,
                                  tenon_fault *fault)
{
    *scratch_bytes = scratch->peak;
    if (scratch->peak == UINT64_MAX)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller batch",
                          "the scratch for a batch of %u tokens is too large to address",
                          segment->max_rows[TENON_ROWS_TOKENS]);
    return TENON_OK;
}

void tenon_block_use(tenon_block *block, uint64_t bytes, uint32_t time)
{
    if (!block->is_used || time < block->first_time)
        block->first_time = time;
    if (time > block->last_time)
        block->last_time = time;
    block->bytes = tenon_max(block->bytes, bytes);
    block->is_used = true;
}

/* Ties go by address, so that planning and compiling agree. */
static int compare_births(const void *left, const void *right)
{
    const tenon_block *a = *(tenon_block *const *)left;
    const tenon_block *b = *(tenon_block *const *)right;
    if (a->first_time != b->first_time)
        return a->first_time < b->first_time ? -1 : 1;
    return (a > b) - (a < b);
}

tenon_status tenon_lay_out_blocks(const tenon_segment *segment, tenon_block *blocks, uint32_t count, uint64_t alignment,
                                  uint64_t *scratch_bytes, tenon_fault *fault)
{
    tenon_arena arena = {0};
    tenon_scratch scratch;
    tenon_block **order = tenon_arena_allocate(&arena, count, sizeof *order);
    if (!order || !tenon_scratch_init(&scratch, &arena, count, alignment)) {
        tenon_arena_free(&arena);
        return tenon_fail_memory(fault, "compiling the graph");
    }

    size_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (blocks[i].is_used)
            order[used++] = &blocks[i];
    }
    qsort(order, used, sizeof *order, compare_births);
    for (size_t i = 0; i < used; i++) {
        tenon_scratch_release_before(&scratch, order[i]->first_time);
        order[i]->offset = tenon_scratch_reserve(&scratch, order[i]->bytes, order[i]->last_time);
    }
    tenon_arena_free(&arena);
    return tenon_scratch_finish(&scratch, segment, scratch_bytes, fault);
}
