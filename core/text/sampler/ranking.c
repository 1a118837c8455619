/* A radix selection: each round settles one more digit of the key that is sought. */
#include "text/sampler/ranking.h"

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)

static double weight_of(const float *weights, uint32_t index)
{
    return weights ? weights[index] : 1;
}

/* Keeps the members that have the right digit, and returns how much is needed of them. */
static double settle_digit(struct ranking *ranking, const float *weights, double needed, int shift)
{
    const uint32_t *keys = ranking->keys;
    uint32_t *members = ranking->members;
    const uint32_t count = ranking->count;
    double totals[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++)
        totals[(keys[members[i]] >> shift) % DIGITS] += weight_of(weights, members[i]);

    uint32_t digit = 0;
    for (uint32_t next = 1; next < DIGITS && (totals[digit] < needed || totals[digit] == 0); next++) {
        if (totals[next] > 0) {
            needed -= totals[digit];
            digit = next;
        }
    }

    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t member = members[i];
        members[kept] = member;
        kept += (keys[member] >> shift) % DIGITS == digit;
    }
    ranking->count = kept;
    return needed;
}

uint32_t ranking_last_needed(struct ranking *ranking, const float *weights, double needed)
{
    static const int shifts[] = {32 - DIGIT_BITS, 32 - 2 * DIGIT_BITS, 0};
    for (int round = 0; round < 3 && ranking->count > 1; round++)
        needed = settle_digit(ranking, weights, needed, shifts[round]);

    /* Those that are left have equal keys. */
    uint32_t i = 0;
    for (; i + 1 < ranking->count; i++) {
        const double weight = weight_of(weights, ranking->members[i]);
        needed -= weight;
        if (needed <= 0 && weight > 0)
            break;
    }
    return ranking->members[i];
}
