/* Each filter keeps the first few tokens of some order, so none needs them sorted: it is enough to find the last one
 * that stays. */
#ifndef TENON_CORE_TEXT_SAMPLER_RANKING_H
#define TENON_CORE_TEXT_SAMPLER_RANKING_H

#include <stdbool.h>
#include <stdint.h>

#include "sdk/types/half.h"

/* Items are ranked by their keys, the lowest first, and equals by their indexes. */
struct ranking {
    uint32_t *keys;    /* by index */
    uint32_t *members; /* the indexes that take part, ascending */
    uint32_t count;    /* of members */
};

/* A key that puts the highest number first. Adding 0 makes the two zeros equal. */
static inline uint32_t falling_key(float number)
{
    const uint32_t bits = tenon_bits_from_float(number + 0.0F);
    return bits >> 31 ? bits : bits ^ INT32_MAX;
}

/* A key that puts the number nearest to 0 first. */
static inline uint32_t magnitude_key(float number)
{
    return tenon_bits_from_float(number) << 1;
}

/* The index at which the weights, summed from the first rank on, reach `needed`; the last if they never do. With NULL
 * `weights` each member weighs 1. Some member must have weight. Takes linear time, and uses up the members. */
uint32_t ranking_last_needed(struct ranking *ranking, const float *weights, double needed);

static inline bool ranks_within(const uint32_t *keys, uint32_t index, uint32_t last)
{
    return (keys[index] < keys[last]) | ((keys[index] == keys[last]) & (index <= last));
}

#endif
