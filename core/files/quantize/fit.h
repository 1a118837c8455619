/* Choosing the steps and levels that leave a group of weights with the least squared error.
 *
 * Eight groups are fitted side by side, a lane each, so that every loop is a plain vector loop. Only basic arithmetic
 * is used, in a fixed order, so every processor writes the same bytes. */
#ifndef TENON_CORE_FILES_QUANTIZE_FIT_H
#define TENON_CORE_FILES_QUANTIZE_FIT_H

#include <stdbool.h>
#include <stdint.h>

#define LANES 8
#define SHORTEST_GROUP 16
#define LONGEST_GROUP 32

/* Also compiled for AVX2, and chosen when the library loads, which is before a sanitizer is ready. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&              \
    !defined(__SANITIZE_THREAD__)
#define WIDENED __attribute__((target_clones("avx2", "default")))
#else
#define WIDENED
#endif

/* Unrolled, as GCC would have it, such a loop no longer becomes vector code. */
#define FOR_LANES(lane) _Pragma("GCC unroll 1") for (int(lane) = 0; (lane) < LANES; (lane)++)

enum base_kind { BASE_NONE, BASE_FREE, BASE_NOT_POSITIVE };

/* The levels of a type, and how widely to search among their steps. */
struct grid {
    float low;
    float high;
    const float *table; /* 16 rising levels; NULL for the whole numbers from `low` to `high` */
    enum base_kind base;

    /* The tries put the weights' range from so many levels inside the grid's to so many outside. */
    int tries;
    float inside;
    float outside;
};

struct groups {
    int length;
    float numbers[LONGEST_GROUP][LANES];
    float emphasis[LONGEST_GROUP][LANES]; /* what each squared error counts for */
    float least[LANES];
    float most[LANES];
    float total[LANES];  /* of the emphasis */
    float moment[LANES]; /* of emphasis times number */
};

/* A weight is base + step * level. */
struct ladder {
    float step[LANES];
    float base[LANES];
};

/* Takes `count` groups, at most LANES, that follow each other. `importance` has an entry for each number, or is NULL.
 */
void groups_load(struct groups *groups, const float *numbers, const float *importance, int length, int count);

struct ladder groups_fit(const struct groups *groups, const struct grid *grid);

/* Each group's error on the ladder, less an amount that is the same for all ladders. */
void groups_measure(const struct groups *groups, const struct grid *grid, const struct ladder *ladder, float *errors);

/* Each number's nearest level, counted from the lowest, in the order in which they were loaded. Fills all lanes. */
void groups_round(const struct groups *groups, const struct grid *grid, const struct ladder *ladder, uint8_t *codes);

/* For a magnitude below 2^22: the addition leaves no bit for a fraction. */
static inline float nearest_whole(float number)
{
    return (number + 0x1.8p23F) - 0x1.8p23F;
}

/* NaN becomes `low`. */
static inline float bounded(float number, float low, float high)
{
    const float raised = number > low ? number : low;
    return raised < high ? raised : high;
}

static inline float inverse_or_zero(float number)
{
    return number != 0 ? 1 / number : 0;
}

#endif
