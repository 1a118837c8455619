/* Loads and stores. Blocks run one at a time, so caches, fences and scopes change nothing. */
#include "instructions/lanewise.h"
#include "machine/access.h"

#include <cuda.h>
#include <string.h>

#define SPACES "global|shared|shared::cta|local"
#define ORDERING "weak|volatile|relaxed|acquire|release? cta|gpu|sys?"
#define CACHING                                                                                                        \
    "ca|cg|cs|lu|cv|wb|wt? L1::no_allocate|L1::evict_first|L1::evict_last|L1::evict_normal? "                          \
    "L2::64B|L2::128B|L2::256B?"
#define ELEMENTS "v2|v4? b8|u8|s8|b16|u16|s16|b32|u32|s32|f32|b64|u64|s64|f64"

static unsigned access_size(const struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const unsigned size = in->modes.types[0].bits / 8U * in->modes.count;
    if (size > 16)
        fault(warp, first_lane(lanes), CUDA_ERROR_ILLEGAL_INSTRUCTION, "accesses of %u bytes are not emulated", size);
    return size;
}

/* Inlined for each size. */
static inline void gather(struct slot *values, const struct span *span, unsigned skip, unsigned size)
{
    const uint8_t *data = span->data + skip;
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint32_t word = 0;
        memcpy(&word, data + span->offsets[lane], size);
        U32(values) = word;
    }
}

static void load_element(struct warp *warp, const struct instruction *in, const struct span *span, unsigned index)
{
    const struct type type = in->modes.types[0];
    const unsigned skip = index * type.bits / 8;
    struct slot values[2];
    if (type.bits >= 32)
        gather(values, span, skip, 4);
    else if (type.bits == 16)
        gather(values, span, skip, 2);
    else
        gather(values, span, skip, 1);
    if (type.bits < 32) {
        EACH_LANE
        {
            U32(values) = extend(U32(values), type);
        }
    }
    if (type.bits == 64) {
        gather(values + 1, span, skip + 4, 4);
    } else if (in->wide_result) {
        EACH_LANE
        {
            U32(values + 1) = type.family == FAMILY_SIGNED ? (uint32_t)(S32(values) >> 31) : 0;
        }
    }
    for (unsigned i = 0; i <= in->wide_result; i++)
        assign(operand_of(warp, in, index) + i, &values[i], span->lanes);
}

static void load(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const unsigned size = access_size(warp, in, lanes);
    const struct address address = {operand_of(warp, in, in->modes.count), in->displacements[0], in->modes.space};
    for (struct span span; lanes; lanes &= ~span.lanes) {
        locate(warp, &address, size, lanes, &span);
        note_reads(warp, &span, size);
        for (unsigned i = 0; i < in->modes.count; i++)
            load_element(warp, in, &span, i);
    }
}

static void store(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const unsigned size = access_size(warp, in, lanes);
    const unsigned element = in->modes.types[0].bits / 8U;
    uint8_t bytes[LANES][16];
    for (unsigned i = 0; i < in->modes.count; i++) {
        const struct slot *value = operand_of(warp, in, 1 + i);
        /* Whole words: the next element overwrites what is too much. */
        for (unsigned word = 0; word * 4 < element; word++)
            for (unsigned lane = 0; lane < LANES; lane++)
                memcpy(&bytes[lane][i * element + word * 4], &U32(value + word), 4);
    }
    const struct address address = {operand_of(warp, in, 0), in->displacements[0], in->modes.space};
    for (struct span span; lanes; lanes &= ~span.lanes) {
        locate(warp, &address, size, lanes, &span);
        write_span(warp, &span, bytes, size);
    }
}

const struct form memory_forms[] = {
    WARP_FORM("ld|ldu " SPACES "|param|const? nc? " ORDERING " " CACHING " " ELEMENTS, load, KIND_WARP),
    WARP_FORM("st " SPACES "? " ORDERING " " CACHING " " ELEMENTS, store, KIND_WARP),
    {0},
};
