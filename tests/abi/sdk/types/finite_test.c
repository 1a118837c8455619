#include <math.h>
#include <string.h>

#include <criterion/criterion.h>

#include "sdk/types/finite.h"
#include "sdk/types/types.h"
#include "support/random.h"

#define MOST_BLOCKS 5

/* These scales are finite, but some of their products are not. */
static bool overflows_when_decoded(const tenon_type *type, const uint8_t *block)
{
    const bool is_mxfp4 = type->id == TENON_TYPE_MXFP4 || type->id == TENON_TYPE_MXFP4_PAIRED;
    return is_mxfp4 && (block[0] == 253 || block[0] == 254);
}

static bool decodes_finite(const tenon_type *type, const uint8_t *block)
{
    if (type->id == TENON_TYPE_F64) {
        double number = 0;
        memcpy(&number, block, sizeof number);
        return isfinite(number);
    }
    float weights[256];
    type->decode(block, 1, weights);
    bool finite = true;
    for (uint32_t i = 0; i < type->block_weights; i++)
        finite = finite && isfinite(weights[i]);
    return finite || overflows_when_decoded(type, block);
}

Test(finite, agrees_with_the_decoders_on_random_bits)
{
    uint64_t seed = 1;
    uint8_t bytes[MOST_BLOCKS * 256];
    const tenon_type *type = NULL;
    int types_with_damage = 0;
    for (uint32_t index = 0; (type = tenon_type_at(index)); index++) {
        bool saw_damage = false;
        for (int round = 0; round < 400; round++) {
            const uint32_t count = 1 + random_below(&seed, MOST_BLOCKS);
            for (uint32_t i = 0; i < count * type->block_bytes; i++)
                bytes[i] = random_below(&seed, 5) == 0 ? 0xFF : (uint8_t)random_bits(&seed);
            bool finite = true;
            for (uint32_t block = 0; block < count; block++)
                finite = finite && decodes_finite(type, bytes + block * type->block_bytes);
            cr_assert_eq(tenon_blocks_are_finite(type, bytes, count), finite, "%s, round %d", type->name, round);
            saw_damage = saw_damage || !finite;
        }
        types_with_damage += saw_damage;
    }
    cr_assert_eq(types_with_damage, 25, "every type but the five of integers");
}
