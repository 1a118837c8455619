/* A float is NaN or infinite when every bit of its exponent is set. */
#include "sdk/types/finite.h"

#include "sdk/fault.h"
#include "sdk/types/blocks.h"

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
    return true;
}
