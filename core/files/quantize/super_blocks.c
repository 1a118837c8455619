/* Types with 256 weights to a block, where each group's step and base are small multiples of the block's. */
#include <math.h>

#include "files/quantize/encoders.h"

#define BLOCK_WEIGHTS 256
#define MOST_GROUPS 16

/* In a group, weight = step_unit * steps[group] * level - base_unit * bases[group]. */
struct block {
    float step_unit;
    float base_unit;
    uint8_t steps[MOST_GROUPS]; /* counted from the lowest multiple */
    uint8_t bases[MOST_GROUPS];
    uint8_t codes[BLOCK_WEIGHTS];
};

struct format {
    uint32_t type;
    int group_length;
    const struct grid *grid;
    float lowest_multiple;
    float highest_multiple;
    void (*pack)(const struct block *block, uint8_t *to);
};

static void pack_two_bits(const struct block *block, int first, uint8_t *to)
{
    pack_plane(block->codes, first, 2, 32, to);
    pack_plane(block->codes + 128, first, 2, 32, to + 32);
}

static void pack_nibbles(const struct block *block, int width, uint8_t *to)
{
    for (int done = 0; done < BLOCK_WEIGHTS / 2; done += width)
        pack_plane(block->codes + 2 * done, 0, 4, width, to + done);
}

static void pack_q2_k(const struct block *block, uint8_t *to)
{
    for (int group = 0; group < 16; group++)
        to[group] = (uint8_t)(block->steps[group] | block->bases[group] << 4);
    pack_two_bits(block, 0, to + 16);
    put_f16(to + 80, block->step_unit);
    put_f16(to + 82, block->base_unit);
}

static void pack_q3_k(const struct block *block, uint8_t *to)
{
    pack_plane(block->codes, 2, 1, 32, to);
    pack_two_bits(block, 0, to + 32);
    pack_plane(block->steps, 0, 4, 8, to + 96);
    pack_plane(block->steps, 4, 2, 4, to + 104);
    put_f16(to + 108, block->step_unit);
}

/* The last four groups keep their top two bits above the first four's six. */
static void pack_six_bit_multiples(const struct block *block, uint8_t *to)
{
    put_f16(to, block->step_unit);
    put_f16(to + 2, block->base_unit);
    for (int group = 0; group < 4; group++) {
        const int step = block->steps[4 + group];
        const int base = block->bases[4 + group];
        to[4 + group] = (uint8_t)(block->steps[group] | step >> 4 << 6);
        to[8 + group] = (uint8_t)(block->bases[group] | base >> 4 << 6);
        to[12 + group] = (uint8_t)((step & 15) | (base & 15) << 4);
    }
}

static void pack_q4_k(const struct block *block, uint8_t *to)
{
    pack_six_bit_multiples(block, to);
    pack_nibbles(block, 32, to + 16);
}

static void pack_q5_k(const struct block *block, uint8_t *to)
{
    pack_six_bit_multiples(block, to);
    pack_plane(block->codes, 4, 1, 32, to + 16);
    pack_nibbles(block, 32, to + 48);
}

static void pack_q6_k(const struct block *block, uint8_t *to)
{
    pack_nibbles(block, 64, to);
    pack_two_bits(block, 4, to + 128);
    for (int group = 0; group < 16; group++)
        to[192 + group] = (uint8_t)(block->steps[group] - 128);
    put_f16(to + 208, block->step_unit);
}

static void pack_iq4_xs(const struct block *block, uint8_t *to)
{
    put_f16(to, block->step_unit);
    for (int byte = 0; byte < 2; byte++)
        pack_plane(block->steps + 4 * byte, 4, 2, 1, to + 2 + byte);
    for (int byte = 0; byte < 4; byte++)
        pack_plane(block->steps + 2 * byte, 0, 4, 1, to + 4 + byte);
    pack_nibbles(block, 16, to + 8);
}

static const struct grid q2_grid = {.high = 3, .base = BASE_NOT_POSITIVE, .tries = 7, .inside = 0.9F, .outside = 0.9F};
static const struct grid q3_grid = {.low = -4, .high = 3, .tries = 11, .inside = 1, .outside = 1};
static const struct grid q4_grid = {.high = 15, .base = BASE_NOT_POSITIVE, .tries = 9, .inside = 1, .outside = 1};
static const struct grid q5_grid = {.high = 31, .base = BASE_NOT_POSITIVE, .tries = 9, .inside = 1.5F, .outside = 0.7F};
static const struct grid q6_grid = {.low = -32, .high = 31, .tries = 13, .inside = 4, .outside = 0.5F};

static const struct format formats[] = {
    {TENON_TYPE_Q2_K, 16, &q2_grid, 0, 15, pack_q2_k},     {TENON_TYPE_Q3_K, 16, &q3_grid, -32, 31, pack_q3_k},
    {TENON_TYPE_Q4_K, 32, &q4_grid, 0, 63, pack_q4_k},     {TENON_TYPE_Q5_K, 32, &q5_grid, 0, 63, pack_q5_k},
    {TENON_TYPE_Q6_K, 16, &q6_grid, -128, 127, pack_q6_k}, {TENON_TYPE_IQ4_XS, 32, &iq4_grid, -32, 31, pack_iq4_xs},
};

/* The greatest step and base get the greatest multiples. */
static void choose_units(const struct format *format, const struct ladder *ladders, int count, struct block *block)
{
    const bool is_signed = format->lowest_multiple < 0;
    float step = 0;
    float base = 0;
    for (const struct ladder *ladder = ladders; ladder < ladders + count; ladder++) {
        for (int lane = 0; lane < LANES; lane++) {
            if ((is_signed ? fabsf(ladder->step[lane]) : ladder->step[lane]) > fabsf(step))
                step = ladder->step[lane];
            base = -ladder->base[lane] > base ? -ladder->base[lane] : base;
        }
    }
    block->step_unit = rounded_to_f16(step / (is_signed ? format->lowest_multiple : format->highest_multiple));
    block->base_unit = rounded_to_f16(base / format->highest_multiple);
}

/* The multiples that are nearest to the ideal ladder's, moved by so many. */
static struct ladder multiples_near(const struct format *format, const struct block *block, const struct ladder *ideal,
                                    int step_move, int base_move)
{
    const float per_step = inverse_or_zero(block->step_unit);
    const float per_base = -inverse_or_zero(block->base_unit);
    struct ladder multiples;
    FOR_LANES (lane) {
        const float step = ideal->step[lane] * per_step + (float)step_move;
        const float base = ideal->base[lane] * per_base + (float)base_move;
        multiples.step[lane] = nearest_whole(bounded(step, format->lowest_multiple, format->highest_multiple));
        multiples.base[lane] = nearest_whole(bounded(base, 0, format->highest_multiple));
    }
    return multiples;
}

static struct ladder ladder_of(const struct block *block, const struct ladder *multiples)
{
    struct ladder ladder;
    FOR_LANES (lane) {
        ladder.step[lane] = block->step_unit * multiples->step[lane];
        ladder.base[lane] = -block->base_unit * multiples->base[lane];
    }
    return ladder;
}

/* The nearest multiples are not always the best, since the weights are rounded anew to them. */
static struct ladder choose_multiples(const struct format *format, const struct block *block,
                                      const struct groups *groups, const struct ladder *ideal)
{
    static const int moves[][2] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, 1}, {-1, 1}, {1, -1}};
    const int move_count = format->grid->base == BASE_NONE ? 3 : 9;
    struct ladder best = {0};
    float least_errors[LANES] = {0};
    for (int move = 0; move < move_count; move++) {
        const struct ladder multiples = multiples_near(format, block, ideal, moves[move][0], moves[move][1]);
        const struct ladder ladder = ladder_of(block, &multiples);
        float errors[LANES];
        groups_measure(groups, format->grid, &ladder, errors);
        FOR_LANES (lane) {
            const bool is_better = move == 0 || errors[lane] < least_errors[lane];
            best.step[lane] = is_better ? multiples.step[lane] : best.step[lane];
            best.base[lane] = is_better ? multiples.base[lane] : best.base[lane];
            least_errors[lane] = is_better ? errors[lane] : least_errors[lane];
        }
    }
    return best;
}

static void fit_block(const struct format *format, const struct row *row, uint64_t first, struct block *block)
{
    const int part_weights = LANES * format->group_length;
    const int parts = BLOCK_WEIGHTS / part_weights;
    struct groups groups[MOST_GROUPS / LANES];
    struct ladder ideals[MOST_GROUPS / LANES];
    for (int part = 0; part < parts; part++) {
        load_groups_at(&groups[part], row, first + (uint64_t)part * (uint64_t)part_weights, format->group_length,
                       LANES);
        ideals[part] = groups_fit(&groups[part], format->grid);
    }
    choose_units(format, ideals, parts, block);
    for (int part = 0; part < parts; part++) {
        const struct ladder multiples = choose_multiples(format, block, &groups[part], &ideals[part]);
        const struct ladder ladder = ladder_of(block, &multiples);
        groups_round(&groups[part], format->grid, &ladder, block->codes + part * part_weights);
        FOR_LANES (lane) {
            block->steps[part * LANES + lane] = (uint8_t)(multiples.step[lane] - format->lowest_multiple);
            block->bases[part * LANES + lane] = (uint8_t)multiples.base[lane];
        }
    }
}

void encode_super_blocks(const tenon_type *type, const struct row *row, uint8_t *blocks)
{
    const struct format *format = formats;
    while (format->type != type->id)
        format++;
    for (uint64_t first = 0; first < row->length; first += BLOCK_WEIGHTS, blocks += type->block_bytes) {
        struct block block;
        fit_block(format, row, first, &block);
        format->pack(&block, blocks);
    }
}
