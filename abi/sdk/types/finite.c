/* A float is NaN or infinite when every bit of its exponent is set. */
#include "sdk/types/finite.h"

#include <math.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/types/blocks.h"
#include "sdk/types/types.h"

#define MOST_DECODED_WEIGHTS 1024

/* Blocks are counted one by one only in a group of this many that has a flaw. */
#define GROUP_BLOCKS 4096

/* The exponents of the f16 in the low and in the high half of four bytes. */
#define LOW_F16 0x00007C00U
#define HIGH_F16 0x7C000000U

/* Where a block keeps its one or two scales. */
static const struct scale_place {
    uint32_t type;
    uint32_t offset;
    uint32_t exponents[2];
} scale_places[] = {
    {TENON_TYPE_Q4_0, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_Q4_1, 0, {LOW_F16, HIGH_F16}},
    {TENON_TYPE_Q5_0, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_Q5_1, 0, {LOW_F16, HIGH_F16}},
    {TENON_TYPE_Q8_0, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_Q2_K, 80, {LOW_F16, HIGH_F16}},
    {TENON_TYPE_Q3_K, 106, {HIGH_F16, HIGH_F16}},
    {TENON_TYPE_Q4_K, 0, {LOW_F16, HIGH_F16}},
    {TENON_TYPE_Q5_K, 0, {LOW_F16, HIGH_F16}},
    {TENON_TYPE_Q6_K, 206, {HIGH_F16, HIGH_F16}},
    {TENON_TYPE_IQ1_S, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ1_M, 52, {0x7000C000, 0x7000C000}}, /* its f16 is spread over the top nibbles of four words */
    {TENON_TYPE_IQ2_XXS, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ2_XS, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ2_S, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ3_XXS, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ3_S, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ4_NL, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_IQ4_XS, 0, {LOW_F16, LOW_F16}},
    {TENON_TYPE_MXFP4, 0, {0xFF, 0xFF}},
    {TENON_TYPE_MXFP4_PAIRED, 0, {0xFF, 0xFF}},
};

static bool scales_are_finite(const struct scale_place *place, const uint8_t *blocks, uint64_t count, uint64_t stride)
{
    const uint32_t first = place->exponents[0];
    const uint32_t second = place->exponents[1];
    for (uint64_t block = 0; block < count; block++) {
        const uint32_t bits = tenon_u32_at(blocks + block * stride + place->offset);
        if ((bits & first) == first || (bits & second) == second)
            return false;
    }
    return true;
}

/* Eight bytes at a time: adding 1 to a full exponent carries into the sign bit above it. */
static bool floats_are_finite(const uint8_t *numbers, uint64_t bytes, uint64_t exponents)
{
    const uint64_t ones = exponents & ~(exponents << 1);
    const uint64_t signs = exponents + ones;
    uint64_t sums = 0;
    uint64_t done = 0;
    for (; done + sizeof sums <= bytes; done += sizeof sums)
        sums |= (tenon_u64_at(numbers + done) & exponents) + ones;
    uint64_t rest = 0;
    memcpy(&rest, numbers + done, bytes - done);
    sums |= (rest & exponents) + ones;
    return (sums & signs) == 0;
}

static bool decodes_finite(const tenon_type *type, const uint8_t *blocks, uint64_t block_count)
{
    float weights[MOST_DECODED_WEIGHTS];
    const uint64_t room = MOST_DECODED_WEIGHTS / type->block_weights;
    for (uint64_t done = 0; room > 0 && done < block_count; done += room) {
        const uint64_t count = tenon_min(room, block_count - done);
        type->decode(blocks + done * type->block_bytes, count, weights);
        if (!tenon_blocks_are_finite(tenon_type_by_id(TENON_TYPE_F32), weights, count * type->block_weights))
            return false;
    }
    return true;
}

bool tenon_blocks_are_finite(const tenon_type *type, const void *blocks, uint64_t block_count)
{
    const uint64_t bytes = block_count * type->block_bytes;
    switch (type->id) {
    case TENON_TYPE_F16:
        return floats_are_finite(blocks, bytes, UINT64_C(0x7C007C007C007C00));
    case TENON_TYPE_BF16:
        return floats_are_finite(blocks, bytes, UINT64_C(0x7F807F807F807F80));
    case TENON_TYPE_F32:
        return floats_are_finite(blocks, bytes, UINT64_C(0x7F8000007F800000));
    case TENON_TYPE_F64:
        return floats_are_finite(blocks, bytes, UINT64_C(0x7FF0000000000000));
    default:
        break;
    }
    for (size_t i = 0; i < TENON_COUNT(scale_places); i++) {
        if (scale_places[i].type == type->id)
            return scales_are_finite(&scale_places[i], blocks, block_count, type->block_bytes);
    }
    return tenon_type_by_id(type->id) || decodes_finite(type, blocks, block_count);
}

/* An infinite scale gives NaN too, where it meets a zero. MXFP4 has no infinity: its last scale means NaN. */
static bool is_infinite(const tenon_type *type, const uint8_t *block)
{
    float weights[MOST_DECODED_WEIGHTS];
    type->decode(block, 1, weights);
    bool found = false;
    for (uint32_t i = 0; i < type->block_weights; i++)
        found = found || isinf(weights[i]);
    return found && type->id != TENON_TYPE_MXFP4 && type->id != TENON_TYPE_MXFP4_PAIRED;
}

static void count_block(const tenon_type *type, const uint8_t *block, uint64_t index, tenon_flaws *flaws)
{
    if (tenon_blocks_are_finite(type, block, 1))
        return;
    if (flaws->nan + flaws->infinite == 0)
        flaws->first = index;
    if (is_infinite(type, block))
        flaws->infinite++;
    else
        flaws->nan++;
}

void tenon_count_flaws(const tenon_type *type, const void *blocks, uint64_t block_count, tenon_flaws *flaws)
{
    for (uint64_t done = 0; done < block_count; done += GROUP_BLOCKS) {
        const uint8_t *group = (const uint8_t *)blocks + done * type->block_bytes;
        const uint64_t count = tenon_min(GROUP_BLOCKS, block_count - done);
        if (tenon_blocks_are_finite(type, group, count))
            continue;
        for (uint64_t i = 0; i < count; i++)
            count_block(type, group + i * type->block_bytes, flaws->examined + done + i, flaws);
    }
    flaws->examined += block_count;
}
