#include "text/sampler/draw.h"

#include <math.h>

#include "sdk/os/entropy.h"

/* In log-weight below the best token. Deeper than this, few blocks would be spared. */
#define PRUNING_STEP 4
#define DEEPEST_PRUNING 12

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

static void keep_likelier(struct candidates *candidates, uint32_t place)
{
    keep_above(candidates, candidates->logits[place], place);
}

/* Draws from the first candidates of an order that weigh `needed`, without finding where they end. A token is inside if
 * those before it weigh less. If the one drawn is not, only those can be, and drawing again among them leaves the odds
 * exact. */
static uint32_t draw_within(struct candidates *candidates, double needed,
                            void (*keep_before)(struct candidates *candidates, uint32_t place), uint64_t random_bits)
{
    for (;; random_bits = tenon_scramble(random_bits + 1)) {
        const uint32_t place = draw_by_weight(candidates, random_bits);
        if (total_weight(candidates) - candidates->weights[place] < needed)
            return place;
        keep_before(candidates, place);
        const double before = total_weight(candidates);
        if (before < needed || before == 0)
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

/* Keeps the keys below `bound`, and those equal to it that come before `end`. */
static void keep_keys_below(struct candidates *candidates, uint32_t bound, size_t end)
{
    for (size_t block = 0; block < candidates->block_count; block++) {
        if (candidates->sums[block] == 0)
            continue;
        float *weights = candidates->weights + block * BLOCK;
        keep_block_ranked(weights, candidates->ranking.keys + block * BLOCK, bound, places_before(block, end));
        candidates->sums[block] = block_sum(weights);
    }
}

static void keep_lower_keys(struct candidates *candidates, uint32_t place)
{
    keep_keys_below(candidates, candidates->ranking.keys[place], place);
}

static void key_by_logit(uint32_t *restrict keys, const float *restrict logits)
{
    for (int i = 0; i < BLOCK; i++)
        keys[i] = falling_key(logits[i]);
}

static float block_weight_from(const struct candidates *candidates, size_t block, float least_logit)
{
    const float *weights = candidates->weights + block * BLOCK;
    const float *logits = candidates->logits + block * BLOCK;
    float terms[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        terms[i] = value_if(logits[i] >= least_logit, weights[i]);
    return block_sum(terms);
}

/* If the tokens above some logit already weigh `needed`, no block below it has to be ranked. */
static void drop_unneeded_blocks(struct candidates *candidates, double needed, float scale)
{
    for (int depth = PRUNING_STEP; depth <= DEEPEST_PRUNING; depth += PRUNING_STEP) {
        const float bound = candidates->best - (float)depth / scale;
        double weight = 0;
        for (size_t block = 0; block < candidates->block_count; block++) {
            if (candidates->sums[block] > 0 && candidates->peaks[block] >= bound)
                weight += block_weight_from(candidates, block, bound);
        }
        if (weight < needed)
            continue;
        for (size_t block = 0; block < candidates->block_count; block++) {
            if (candidates->peaks[block] < bound)
                candidates->sums[block] = 0;
        }
        return;
    }
}

static void keep_top_p(struct candidates *candidates, double needed, float scale)
{
    if (total_weight(candidates) <= needed)
        return;
    drop_unneeded_blocks(candidates, needed, scale);
    for (size_t block = 0; block < candidates->block_count; block++)
        if (candidates->sums[block] > 0)
            key_by_logit(candidates->ranking.keys + block * BLOCK, candidates->logits + block * BLOCK);
    enlist(candidates);
    const uint32_t last = ranking_last_needed(&candidates->ranking, candidates->weights, needed);
    keep_keys_below(candidates, candidates->ranking.keys[last], (size_t)last + 1);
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
static void key_by_typicality(struct candidates *candidates, const struct sampling *sampling)
{
    const float scale = scale_of(sampling);
    const float mean = (float)mean_log_weight(candidates, scale);
    for (size_t block = 0; block < candidates->block_count; block++)
        if (candidates->sums[block] > 0)
            key_by_distance(candidates->ranking.keys + block * BLOCK, candidates->logits + block * BLOCK,
                            candidates->best, scale, mean);
}

uint32_t draw_candidate(struct candidates *candidates, const struct sampling *sampling, uint64_t random_bits)
{
    const double total = weigh(candidates, sampling);
    const double needed = sampling->top_p < 1 ? sampling->top_p * total : INFINITY;
    if (sampling->typical_p == 1)
        return draw_within(candidates, needed, keep_likelier, random_bits);
    keep_top_p(candidates, needed, scale_of(sampling));
    key_by_typicality(candidates, sampling);
    return draw_within(candidates, sampling->typical_p * total_weight(candidates), keep_lower_keys, random_bits);
}
