/* cp.async. A copy reads its source when it starts, and lands no sooner than the wait that covers it. */
#include "instructions/lanewise.h"
#include "machine/races.h"

#include <cuda.h>
#include <string.h>

static struct pending_copy *add_copy(struct warp *warp)
{
    if (warp->copy_count == warp->copy_capacity)
        warp->copies = make_room(warp->copies, warp->copy_capacity++, sizeof *warp->copies);
    return &warp->copies[warp->copy_count++];
}

/* Reads `lengths` bytes for each lane, into zeros. A lane that takes none may have any address. */
static void read_sources(struct warp *warp, const struct instruction *in, uint32_t lanes, unsigned size,
                         uint8_t bytes[LANES][16])
{
    const struct slot *lengths = operand_of(warp, in, in->operand_count > 3 ? 3 : 2);
    struct address source = {operand_of(warp, in, 1), in->displacements[1], SPACE_GLOBAL};
    uint32_t whole = 0;
    struct span span;
    EACH_LANE_OF(lanes)
    {
        const uint32_t length = U32(lengths);
        if (length > size)
            fault(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "a copy of %u bytes takes %u", size, length);
        whole |= (uint32_t)(length == size) << lane;
        if (length == 0 || length == size)
            continue;
        if ((U64(source.base) + (uint64_t)source.displacement) % size)
            fault(warp, lane, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned: the source of a copy of %u bytes", size);
        for (uint32_t i = 0; i < length; i++) {
            const struct address byte = {source.base, source.displacement + i, SPACE_GLOBAL};
            locate(warp, &byte, 1, 1U << lane, &span);
            if (i == 0)
                note_reads(warp, &span, 1);
            bytes[lane][i] = span.data[span.offsets[lane]];
        }
    }
    for (; whole; whole &= ~span.lanes) {
        locate(warp, &source, size, whole, &span);
        note_reads(warp, &span, size);
        EACH_LANE_OF(span.lanes)
        {
            memcpy(bytes[lane], span.data + span.offsets[lane], size);
        }
    }
}

static void start_copies(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const unsigned size = operand_of(warp, in, 2)->lane[0];
    if (size != 4 && size != 8 && size != 16)
        fault(warp, first_lane(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION, "a copy of %u bytes", size);
    uint8_t bytes[LANES][16] = {{0}};
    read_sources(warp, in, lanes, size, bytes);
    const struct address target = {operand_of(warp, in, 0), in->displacements[0], SPACE_SHARED};
    for (struct span span; lanes; lanes &= ~span.lanes) {
        locate(warp, &target, size, lanes, &span);
        EACH_LANE_OF(span.lanes)
        {
            start_shared_copy(warp, lane, span.offsets[lane], size);
            struct pending_copy *copy = add_copy(warp);
            *copy = (struct pending_copy){
                {0}, (uint32_t)span.offsets[lane], warp->groups[lane], (uint8_t)size, (uint8_t)lane};
            memcpy(copy->bytes, bytes[lane], sizeof copy->bytes);
        }
    }
}

static void commit_group(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)in;
    EACH_LANE
    {
        warp->groups[lane] += lanes >> lane & 1;
    }
}

static void finish_groups(struct warp *warp, uint32_t lanes, uint32_t spared)
{
    size_t kept = 0;
    for (size_t i = 0; i < warp->copy_count; i++) {
        const struct pending_copy *copy = &warp->copies[i];
        if (lanes >> copy->lane & 1 && warp->groups[copy->lane] - copy->group > spared)
            finish_shared_copy(warp, copy);
        else
            warp->copies[kept++] = *copy;
    }
    warp->copy_count = kept;
}

static void wait_for_groups(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    finish_groups(warp, lanes, operand_of(warp, in, 0)->lane[0]);
}

static void wait_for_all(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    commit_group(warp, in, lanes);
    finish_groups(warp, lanes, 0);
}

const struct form async_forms[] = {
    WARP_FORM("cp async ca|cg shared|shared::cta global L2::64B|L2::128B|L2::256B?", start_copies, KIND_WARP),
    WARP_FORM("cp async commit_group", commit_group, KIND_WARP),
    WARP_FORM("cp async wait_group", wait_for_groups, KIND_WARP),
    WARP_FORM("cp async wait_all", wait_for_all, KIND_WARP),
    {0},
};
