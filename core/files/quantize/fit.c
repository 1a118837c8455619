#include "files/quantize/fit.h"

#include <math.h>
#include <string.h>

#define TABLE_LEVELS 16

/* Tuned by the KL divergence of SmolLM2, 135M and 1.7B. */
#define SIZE_EMPHASIS 0.5F

#define INLINE static inline __attribute__((always_inline))

/* Unlike an array, a sum of this type stays in a register. */
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
#define AS_LANES(array) (*(lanes *)(array))
typedef int32_t lane_integers __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef uint32_t lane_words __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* Sums over each group, of emphasis times these. */
struct tally {
    float level[LANES];
    float square[LANES];
    float product[LANES]; /* of level and number */
};

/* The large weights of a group matter more than their share of the error. */
INLINE void emphasize(struct groups *groups)
{
    lanes power = {0};
    for (int i = 0; i < groups->length; i++)
        power += AS_LANES(groups->numbers[i]) * AS_LANES(groups->numbers[i]);
    const lanes inverse_power = (float)groups->length / (power + 1e-30F);
    lanes total = {0};
    lanes moment = {0};
    for (int i = 0; i < groups->length; i++) {
        const lanes number = AS_LANES(groups->numbers[i]);
        AS_LANES(groups->emphasis[i]) *= 1 + SIZE_EMPHASIS * number * number * inverse_power;
        total += AS_LANES(groups->emphasis[i]);
        moment += AS_LANES(groups->emphasis[i]) * number;
    }
    AS_LANES(groups->total) = total;
    AS_LANES(groups->moment) = moment;
}

INLINE void spread_over_lanes(const float *restrict from, int length, int count, float to[restrict][LANES])
{
    if (count == LANES) { /* a constant count makes it a transposition in registers */
        for (int i = 0; i < length; i++) {
            for (int lane = 0; lane < LANES; lane++)
                to[i][lane] = from[lane * length + i];
        }
        return;
    }
    for (int lane = 0; lane < count; lane++) {
        for (int i = 0; i < length; i++)
            to[i][lane] = from[lane * length + i];
    }
}

WIDENED void groups_load(struct groups *groups, const float *numbers, const float *importance, int length, int count)
{
    groups->length = length;
    for (int i = 0; i < length; i++) {
        FOR_LANES (lane)
            groups->emphasis[i][lane] = 1;
    }
    if (count < LANES)
        memset(groups->numbers, 0, sizeof groups->numbers);
    spread_over_lanes(numbers, length, count, groups->numbers);
    if (importance)
        spread_over_lanes(importance, length, count, groups->emphasis);
    emphasize(groups);

    AS_LANES(groups->least) = AS_LANES(groups->most) = AS_LANES(groups->numbers[0]);
    for (int first = 0; first < length; first += SHORTEST_GROUP) {
        FOR_LANES (lane) {
            float least = groups->least[lane];
            float most = groups->most[lane];
#pragma GCC unroll 16
            for (int i = 0; i < SHORTEST_GROUP; i++) {
                const float number = groups->numbers[first + i][lane];
                least = number < least ? number : least;
                most = number > most ? number : most;
            }
            groups->least[lane] = least;
            groups->most[lane] = most;
        }
    }
}

/* A table's level is its first, and the rise at each border that the place lies beyond. */
struct rounding {
    float low;
    float high;
    float first;
    float borders[TABLE_LEVELS - 1];
    float rises[TABLE_LEVELS - 1];
};

/* With `wants_codes`, levels are counted from the lowest. */
INLINE void prepare_rounding(const struct grid *grid, bool wants_codes, struct rounding *rounding)
{
    const float *table = grid->table;
    rounding->low = grid->low;
    rounding->high = grid->high;
    rounding->first = wants_codes ? 0 : grid->low;
    for (int i = 0; table && i < TABLE_LEVELS - 1; i++) {
        rounding->borders[i] = (table[i] + table[i + 1]) / 2;
        rounding->rises[i] = wants_codes ? 1 : table[i + 1] - table[i];
    }
}

INLINE void find_levels(const struct rounding *rounding, bool has_table, const float *restrict places,
                        float *restrict levels)
{
    if (!has_table) {
        FOR_LANES (lane)
            levels[lane] =
                nearest_whole(bounded(places[lane], rounding->low, rounding->high)) + (rounding->first - rounding->low);
        return;
    }
    FOR_LANES (lane) {
        float level = rounding->first;
#pragma GCC unroll 16
        for (int i = 0; i < TABLE_LEVELS - 1; i++) {
            const float rise = rounding->rises[i];
            level += places[lane] > rounding->borders[i] ? rise : 0;
        }
        levels[lane] = level;
    }
}

INLINE struct tally add_up(const struct groups *groups, const struct grid *grid, bool has_table,
                           const struct ladder *ladder)
{
    float inverse[LANES];
    FOR_LANES (lane)
        inverse[lane] = inverse_or_zero(ladder->step[lane]);
    struct rounding rounding;
    prepare_rounding(grid, false, &rounding);
    lanes level = {0};
    lanes square = {0};
    lanes product = {0};
    for (int i = 0; i < groups->length; i++) {
        float places[LANES];
        float levels[LANES];
        AS_LANES(places) = (AS_LANES(groups->numbers[i]) - AS_LANES(ladder->base)) * AS_LANES(inverse);
        find_levels(&rounding, has_table, places, levels);
        const lanes weighted = AS_LANES(groups->emphasis[i]) * AS_LANES(levels);
        level += weighted;
        square += weighted * AS_LANES(levels);
        product += weighted * AS_LANES(groups->numbers[i]);
    }
    struct tally sums;
    AS_LANES(sums.level) = level;
    AS_LANES(sums.square) = square;
    AS_LANES(sums.product) = product;
    return sums;
}

/* Two loops, so that the plain one has the registers to itself. */
WIDENED static struct tally tally(const struct groups *groups, const struct grid *grid, const struct ladder *ladder)
{
    return grid->table ? add_up(groups, grid, true, ladder) : add_up(groups, grid, false, ladder);
}

INLINE float error_of(const struct groups *groups, const struct tally *sums, int lane, float step, float base)
{
    return step * (step * sums->square[lane] + 2 * (base * sums->level[lane] - sums->product[lane])) +
           base * (base * groups->total[lane] - 2 * groups->moment[lane]);
}

WIDENED void groups_measure(const struct groups *groups, const struct grid *grid, const struct ladder *ladder,
                            float *errors)
{
    const struct tally sums = tally(groups, grid, ladder);
    FOR_LANES (lane)
        errors[lane] = error_of(groups, &sums, lane, ladder->step[lane], ladder->base[lane]);
}

struct search {
    struct ladder best;
    float errors[LANES];
};

/* Rounds to the ladder, solves for the step and base that suit those levels, and keeps them if they are better. Where
 * there is no solution the error is NaN, which is never better. */
INLINE void attempt(const struct groups *groups, const struct grid *grid, const struct ladder *ladder,
                    struct search *restrict search)
{
    const struct tally sums = tally(groups, grid, ladder);
    float bases[LANES] = {0};
    if (grid->base != BASE_NONE) {
        const float highest = grid->base == BASE_FREE ? INFINITY : 0;
        FOR_LANES (lane) {
            const float determinant = groups->total[lane] * sums.square[lane] - sums.level[lane] * sums.level[lane];
            const float base =
                (sums.square[lane] * groups->moment[lane] - sums.level[lane] * sums.product[lane]) / determinant;
            const bool is_sound = determinant > 1e-4F * groups->total[lane] * sums.square[lane];
            bases[lane] = is_sound ? (base < highest ? base : highest) : ladder->base[lane];
        }
    }
    FOR_LANES (lane) {
        const float step = (sums.product[lane] - bases[lane] * sums.level[lane]) / sums.square[lane];
        const float error = error_of(groups, &sums, lane, step, bases[lane]);
        const bool is_better = error < search->errors[lane];
        search->best.step[lane] = is_better ? step : search->best.step[lane];
        search->best.base[lane] = is_better ? bases[lane] : search->best.base[lane];
        search->errors[lane] = is_better ? error : search->errors[lane];
    }
}

/* The ladder on which the number of the greatest magnitude has the level `reach`. */
INLINE struct ladder reaching(const struct groups *groups, float reach)
{
    struct ladder ladder = {0};
    FOR_LANES (lane)
        ladder.step[lane] =
            (groups->most[lane] > -groups->least[lane] ? groups->most[lane] : groups->least[lane]) / reach;
    return ladder;
}

/* The ladder on which the least number has the level `first`, and the greatest has `last`. */
INLINE struct ladder spanning(const struct groups *groups, const struct grid *grid, float first, float last)
{
    const float highest = grid->base == BASE_FREE ? INFINITY : 0;
    struct ladder ladder;
    FOR_LANES (lane) {
        const float least = groups->least[lane] < highest ? groups->least[lane] : highest;
        ladder.step[lane] = (groups->most[lane] - least) / (last - first);
        ladder.base[lane] = least - first * ladder.step[lane];
    }
    return ladder;
}

WIDENED struct ladder groups_fit(const struct groups *groups, const struct grid *grid)
{
    const bool has_base = grid->base != BASE_NONE;
    struct search search = {.best = has_base ? spanning(groups, grid, 0, grid->high) : reaching(groups, grid->low)};
    FOR_LANES (lane)
        search.errors[lane] = INFINITY;
    for (int try = 0; try < grid->tries; try++) {
        const float beyond = (grid->inside + grid->outside) * (float)try / (float)(grid->tries - 1) - grid->inside;
        struct ladder ladder =
            has_base ? spanning(groups, grid, 0, grid->high + beyond) : reaching(groups, grid->low - beyond);
        attempt(groups, grid, &ladder, &search);
        if (!has_base && !grid->table)
            continue;
        ladder = has_base ? spanning(groups, grid, -beyond, grid->high) : reaching(groups, grid->high + beyond);
        attempt(groups, grid, &ladder, &search);
    }
    const struct ladder found = search.best;
    attempt(groups, grid, &found, &search);
    return search.best;
}

/* Four codes share a word while they are still in their lanes, so that words are transposed rather than bytes. */
INLINE void round_in_words(const struct groups *groups, const struct grid *grid, bool has_table,
                           const struct ladder *ladder, uint8_t *restrict codes)
{
    const int length = groups->length;
    float inverse[LANES];
    FOR_LANES (lane)
        inverse[lane] = inverse_or_zero(ladder->step[lane]);
    struct rounding rounding;
    prepare_rounding(grid, true, &rounding);
    for (int first = 0; first < length; first += 4) {
        lane_words words = {0};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            float places[LANES];
            float levels[LANES];
            AS_LANES(places) = (AS_LANES(groups->numbers[first + i]) - AS_LANES(ladder->base)) * AS_LANES(inverse);
            find_levels(&rounding, has_table, places, levels);
            words |= (lane_words) __builtin_convertvector(AS_LANES(levels), lane_integers) << 8 * i;
        }
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            memcpy(codes + lane * length + first, &(uint32_t){words[lane]}, 4);
    }
}

WIDENED void groups_round(const struct groups *groups, const struct grid *grid, const struct ladder *ladder,
                          uint8_t *codes)
{
    if (grid->table)
        round_in_words(groups, grid, true, ladder, codes);
    else
        round_in_words(groups, grid, false, ladder, codes);
}
