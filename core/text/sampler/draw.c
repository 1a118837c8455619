#include "text/sampler/draw.h"

#include <math.h>

#include "sdk/os/entropy.h"

static double total_weight(const struct candidates *candidates)
{
    double total = 0;
    for (size_t block = 0; block < candidates->block_count; block++)
        total += candidates->sums[block];
    return total;
}

static float scale_of(const struct sampling *sampling)
{
    return nearest_finite(fmax(1.0 / sampling->temperature, FLT_MIN));
}

/* Min-p only goes by the best token, so it can be applied at once. Returns the total from before it, which is right
 * only where top-p needs it. */
static double weigh(struct candidates *candidates, const struct sampling *sampling)
{
    const float scale = scale_of(sampling);
    const float min_p = sampling->min_p;
    const float least_kept = min_p > 0 ? fmaxf(logf(min_p) - 0.01F, LEAST_LOG_WEIGHT) : LEAST_LOG_WEIGHT;
    const float least_weighed = sampling->top_p < 1 ? LEAST_LOG_WEIGHT : least_kept;
    double total = 0;
    for (size_t block = 0; block < candidates->block_count; block++) {
        const float peak = (candidates->peaks[block] - candidates->best) * scale;
        candidates->sums[block] = 0;
        if (peak < least_weighed)
            continue;
        float *weights = candidates->weights + block * BLOCK;
        block_weigh(weights, candidates->logits + block * BLOCK, candidates->best, scale);
        const float sum = block_sum(weights);
        total += sum;
        if (min_p == 0) {
            candidates->sums[block] = sum;
        } else if (peak >= least_kept) {
            for (int i = 0; i < BLOCK; i++)
                weights[i] = value_if(weights[i] >= min_p, weights[i]);
            candidates->sums[block] = block_sum(weights);
        }
    }
    return total;
}

/* Where the running sum of the weights passes `*left`, which becomes what is left for that weight. Never a weight of
 * 0, however the sums were rounded. */
static size_t locate(const float *weights, size_t count, double *left)
{
    size_t found = 0;
    for (size_t i = 1; i < count && *left >= weights[found]; i++) {
        if (weights[i] > 0) {
            *left -= weights[found];
            found = i;
        }
    }
    return found;
}

static uint32_t draw_by_weight(const struct candidates *candidates, uint64_t random_bits)
{
    double left = (double)(random_bits >> 11) * 0x1p-53 * total_weight(candidates);
    const size_t first = locate(candidates->sums, candidates->block_count, &left) * BLOCK;
    return (uint32_t)(first + locate(candidates->weights + first, BLOCK, &left));
}

/* Of equal logits, the first `ties` in the block stay. */
static void keep_block_above(float *restrict weights, const float *restrict logits, float bound, int ties)
{
    for (int i = 0; i < BLOCK; i++)
        weights[i] = value_if((logits[i] > bound) | ((logits[i] == bound) & (i < ties)), weights[i]);
}

/* How many of the block's places come before `place`. */
static int places_before(size_t block, size_t place)
{
    return block == place / BLOCK ? (int)(place % BLOCK) : block < place / BLOCK ? BLOCK : 0;
}

/* Keeps the logits above `bound`, and those equal to it that come before `end`. */
static void keep_above(struct candidates *candidates, float bound, size_t end)
{
    for (size_t block = 0; block < candidates->block_count; block++) {
        if (candidates->peaks[block] < bound)
            candidates->sums[block] = 0;
        if (candidates->sums[block] == 0)
            continue;
        float *weights = candidates->weights + block * BLOCK;
        keep_block_above(weights, candidates->logits + block * BLOCK, bound, places_before(block, end));
        candidates->sums[block] = block_sum(weights);
    }
}

/* Top-p without finding where it cuts. A token is inside if the better ones weigh less than `needed`. If the one
 * drawn is not, only those better ones can be, and drawing again among them leaves the odds exact. */
static uint32_t draw_within(struct candidates *candidates, double needed, uint64_t random_bits)
{
    for (;; random_bits = tenon_scramble(random_bits + 1)) {
        const uint32_t place = draw_by_weight(candidates, random_bits);
        if (total_weight(candidates) - candidates->weights[place] < needed)
            return place;
        keep_above(candidates, candidates->logits[place], place);
        const double better = total_weight(candidates);
        if (better < needed || better == 0)
            return place;
    }
}

/* Lets each block that has weight take part in the ranking. */
static void enlist(struct candidates *candidates)
{
    struct ranking *ranking = &candidates->ranking;
    ranking->count = 0;
    for (uint32_t first = 0; first < candidates->block_count * BLOCK; first += BLOCK) {
        if (candidates->sums[first / BLOCK] == 0)
            continue;
        uint32_t *members = ranking->members + ranking->count;
        for (uint32_t i = 0; i < BLOCK; i++)
            members[i] = first + i;
        ranking->count += BLOCK;
    }
}

static void keep_block_ranked(float *restrict weights, const uint32_t *restrict keys, uint32_t bound, int ties)
{
    for (int i = 0; i < BLOCK; i++)
        weights[i] = value_if((keys[i] < bound) | ((keys[i] == bound) & (i < ties)), weights[i]);
}

/* Keeps the fewest candidates that weigh `needed` together, in the order of their keys. */
static void keep_ranked(struct candidates *candidates, double needed)
{
    enlist(candidates);
    const uint32_t *keys = candidates->ranking.keys;
    const uint32_t last = ranking_last_needed(&candidates->ranking, candidates->weights, needed);
    for (size_t block = 0; block < candidates->block_count; block++) {
        if (candidates->sums[block] == 0)
            continue;
        float *weights = candidates->weights + block * BLOCK;
        keep_block_ranked(weights, keys + block * BLOCK, keys[last], places_before(block, (size_t)last + 1));
        candidates->sums[block] = block_sum(weights);
    }
}

static void key_by_logit(uint32_t *restrict keys, const float *restrict logits)
{
    for (int i = 0; i < BLOCK; i++)
        keys[i] = falling_key(logits[i]);
}

static void keep_top_p(struct candidates *candidates, double needed)
{
    if (total_weight(candidates) <= needed)
        return;
    for (size_t block = 0; block < candidates->block_count; block++)
        if (candidates->sums[block] > 0)
            key_by_logit(candidates->ranking.keys + block * BLOCK, candidates->logits + block * BLOCK);
    keep_ranked(candidates, needed);
}

static double mean_log_weight(const struct candidates *candidates, float scale)
{
    double sum = 0;
    for (size_t block = 0; block < candidates->block_count; block++) {
        if (candidates->sums[block] == 0)
            continue;
        const float *weights = candidates->weights + block * BLOCK;
        const float *logits = candidates->logits + block * BLOCK;
        float terms[BLOCK];
        for (int i = 0; i < BLOCK; i++)
            terms[i] = value_if(weights[i] > 0, weights[i] * ((logits[i] - candidates->best) * scale));
        sum += block_sum(terms);
    }
    return sum / total_weight(candidates);
}

static void key_by_distance(uint32_t *restrict keys, const float *restrict logits, float best, float scale, float mean)
{
    for (int i = 0; i < BLOCK; i++)
        keys[i] = magnitude_key((logits[i] - best) * scale - mean);
}

/* A token is typical if its surprise is near the entropy, which is to say its log-weight near the mean one. */
static void keep_typical(struct candidates *candidates, const struct sampling *sampling)
{
    const float scale = scale_of(sampling);
    const float mean = (float)mean_log_weight(candidates, scale);
    for (size_t block = 0; block < candidates->block_count; block++)
        if (candidates->sums[block] > 0)
            key_by_distance(candidates->ranking.keys + block * BLOCK, candidates->logits + block * BLOCK,
                            candidates->best, scale, mean);
    keep_ranked(candidates, sampling->typical_p * total_weight(candidates));
}

uint32_t draw_candidate(struct candidates *candidates, const struct sampling *sampling, uint64_t random_bits)
{
    const double total = weigh(candidates, sampling);
    const double needed = sampling->top_p < 1 ? sampling->top_p * total : INFINITY;
    if (sampling->typical_p == 1)
        return draw_within(candidates, needed, random_bits);
    keep_top_p(candidates, needed);
    keep_typical(candidates, sampling);
    return draw_by_weight(candidates, random_bits);
}
