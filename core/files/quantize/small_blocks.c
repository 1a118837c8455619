/* Types whose block is one group of 32 weights. */
#include <math.h>

#include "files/quantize/encoders.h"
#include "sdk/checked.h"
#include "sdk/types/levels.h"

#define BLOCK_WEIGHTS 32
#define NIBBLE_BYTES 16

static const struct grid q4_0_grid = {.low = -8, .high = 7, .tries = 4, .inside = 0.6F, .outside = 0.6F};
static const struct grid q5_0_grid = {.low = -16, .high = 15, .tries = 4, .inside = 1.1F, .outside = 0.4F};
static const struct grid q8_0_grid = {.low = -127, .high = 127, .tries = 4, .inside = 3};
static const struct grid q4_1_grid = {.high = 15, .base = BASE_FREE, .tries = 2, .inside = 0.3F, .outside = 0.4F};
static const struct grid q5_1_grid = {.high = 31, .base = BASE_FREE, .tries = 2, .inside = 0.3F, .outside = 0.4F};
const struct grid iq4_grid = {
    .low = -127, .high = 113, .table = tenon_iq4_levels, .tries = 9, .inside = 20, .outside = 20};

/* Doubled, as the decoder has them. Zero stands twice to make 16. */
static const float fp4_levels[] = {-12, -8, -6, -4, -3, -2, -1, 0, 0, 1, 2, 3, 4, 6, 8, 12};
static const struct grid fp4_grid = {.low = -12, .high = 12, .table = fp4_levels};

static const struct grid *grid_of(const tenon_type *type)
{
    switch (type->id) {
    case TENON_TYPE_Q4_0:
        return &q4_0_grid;
    case TENON_TYPE_Q4_1:
        return &q4_1_grid;
    case TENON_TYPE_Q5_0:
        return &q5_0_grid;
    case TENON_TYPE_Q8_0:
        return &q8_0_grid;
    case TENON_TYPE_Q5_1:
        return &q5_1_grid;
    default:
        return &iq4_grid;
    }
}

/* step, base?, and then bytes, or else fifth bits? and nibbles */
static void pack_block(const struct grid *grid, float step, float base, const uint8_t *restrict codes,
                       uint8_t *restrict block)
{
    put_f16(block, step);
    block += 2;
    if (grid->base != BASE_NONE) {
        put_f16(block, base);
        block += 2;
    }
    if (grid == &q8_0_grid) {
        for (int i = 0; i < BLOCK_WEIGHTS; i++)
            block[i] = (uint8_t)(codes[i] - 127);
        return;
    }
    if (!grid->table && grid->high - grid->low > 15) {
        for (int byte = 0; byte < 4; byte++)
            pack_plane(codes + 8 * byte, 4, 1, 1, block++);
    }
    pack_plane(codes, 0, 4, NIBBLE_BYTES, block);
}

static int load_blocks(struct groups *groups, const struct row *row, uint64_t first)
{
    const int count = (int)tenon_min(LANES, (row->length - first) / BLOCK_WEIGHTS);
    load_groups_at(groups, row, first, BLOCK_WEIGHTS, count);
    return count;
}

void encode_small_blocks(const tenon_type *type, const struct row *row, uint8_t *blocks)
{
    const struct grid *grid = grid_of(type);
    for (uint64_t first = 0; first < row->length; first += LANES * BLOCK_WEIGHTS) {
        struct groups groups;
        const int count = load_blocks(&groups, row, first);
        struct ladder ladder = groups_fit(&groups, grid);
        for (int lane = 0; lane < count; lane++) {
            ladder.step[lane] = rounded_to_f16(ladder.step[lane]);
            ladder.base[lane] = rounded_to_f16(ladder.base[lane]);
        }
        uint8_t codes[LANES * BLOCK_WEIGHTS];
        groups_round(&groups, grid, &ladder, codes);
        for (int lane = 0; lane < count; lane++, blocks += type->block_bytes)
            pack_block(grid, ladder.step[lane], ladder.base[lane], codes + lane * BLOCK_WEIGHTS, blocks);
    }
}

/* The largest number has a level from 8 to 16 on the first ladder, so it may be cut to 12; on the second it never is.
 */
static struct ladder choose_exponents(const struct groups *groups, uint8_t *exponents)
{
    struct ladder fine = {0};
    struct ladder coarse = {0};
    for (int lane = 0; lane < LANES; lane++) {
        const uint32_t largest = tenon_bits_from_float(fmaxf(groups->most[lane], -groups->least[lane])) >> 23 & 0xFF;
        exponents[lane] = (uint8_t)(largest > 2 ? largest - 2 : 0);
        fine.step[lane] = tenon_fp4_step(exponents[lane]);
        coarse.step[lane] = 2 * fine.step[lane];
    }
    float fine_errors[LANES];
    float coarse_errors[LANES];
    groups_measure(groups, &fp4_grid, &fine, fine_errors);
    groups_measure(groups, &fp4_grid, &coarse, coarse_errors);
    for (int lane = 0; lane < LANES; lane++) {
        if (coarse_errors[lane] < fine_errors[lane]) {
            fine.step[lane] = coarse.step[lane];
            exponents[lane]++;
        }
    }
    return fine;
}

void encode_mxfp4(const tenon_type *type, const struct row *row, uint8_t *blocks)
{
    static const uint8_t nibbles[] = {15, 14, 13, 12, 11, 10, 9, 0, 0, 1, 2, 3, 4, 5, 6, 7};
    for (uint64_t first = 0; first < row->length; first += LANES * BLOCK_WEIGHTS) {
        struct groups groups;
        const int count = load_blocks(&groups, row, first);
        uint8_t exponents[LANES];
        const struct ladder ladder = choose_exponents(&groups, exponents);
        uint8_t codes[LANES * BLOCK_WEIGHTS];
        groups_round(&groups, &fp4_grid, &ladder, codes);
        for (int i = 0; i < LANES * BLOCK_WEIGHTS; i++)
            codes[i] = nibbles[codes[i]];
        for (int lane = 0; lane < count; lane++, blocks += type->block_bytes) {
            blocks[0] = exponents[lane];
            pack_plane(codes + lane * BLOCK_WEIGHTS, 0, 4, NIBBLE_BYTES, blocks + 1);
        }
    }
}

void unpair_mxfp4(const uint8_t *paired, uint64_t block_count, uint8_t *blocks)
{
    for (uint64_t at = 0; at < block_count * (1 + NIBBLE_BYTES); at += 1 + NIBBLE_BYTES) {
        uint8_t codes[BLOCK_WEIGHTS];
        for (uint64_t pair = 0; pair < NIBBLE_BYTES; pair++) {
            codes[2 * pair] = paired[at + 1 + pair] & 15;
            codes[2 * pair + 1] = paired[at + 1 + pair] >> 4;
        }
        blocks[at] = paired[at];
        pack_plane(codes, 0, 4, NIBBLE_BYTES, blocks + at + 1);
    }
}
