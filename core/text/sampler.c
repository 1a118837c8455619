/* Each filter keeps the best few tokens, so none needs them sorted: it is enough to find the last one that stays. */
#include "text/sampler.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/entropy.h"
#include "sdk/os/memory.h"

/* A token that is e^40 times less likely than the best is beyond what 53 random bits can choose. */
#define LEAST_LOG_WEIGHT (-40.0)

/* How many candidates top-k gathers beyond 2k before it thins them out. */
#define TOP_K_SLACK 64

/* Logits are compared with a floor this many at a time, which compilers turn into vector code. */
#define SCAN_BLOCK 32

#define GOLDEN_STEP UINT64_C(0x9E3779B97F4A7C15)

struct candidate {
    float logit;
    float weight;
    int32_t id;
};

struct sampler {
    struct sampling settings;
    uint64_t random_state;
    uint32_t logit_count;
    uint32_t count;
    struct candidate *candidates; /* always in the order of their ids, so a seed survives rounding noise */
    struct candidate *scratch;
};

/* `key` is GGUF's name for the setting, and `folder_key` that of generation_config.json. */
static double recommended(const tenon_source *source, const char *key, const char *folder_key, double most,
                          double usual)
{
    tenon_datum datum;
    if (!source->api->get_key(source, key, 0, &datum)) {
        key = folder_key;
        if (!source->api->get_key(source, key, 0, &datum))
            return usual;
    }
    const bool is_number = datum.kind == TENON_DATUM_INTEGER || datum.kind == TENON_DATUM_REAL;
    if (is_number && datum.real >= 0 && datum.real <= most)
        return datum.real;
    tenon_notice(source->core, "%s is out of range or not a number; using the usual value instead", key);
    return usual;
}

struct sampling sampling_defaults(const tenon_source *source)
{
    struct sampling sampling = {.seed = tenon_entropy()};
    sampling.temperature = (float)recommended(source, "general.sampling.temp", "generation.temperature", FLT_MAX, 0.8);
    sampling.top_k = (uint32_t)recommended(source, "general.sampling.top_k", "generation.top_k", UINT32_MAX, 40);
    sampling.top_p = (float)recommended(source, "general.sampling.top_p", "generation.top_p", 1, 0.95);
    sampling.min_p = (float)recommended(source, "general.sampling.min_p", "generation.min_p", 1, 0.05);
    return sampling;
}

static tenon_status check_settings(const struct sampling *sampling, uint32_t logit_count, tenon_fault *fault)
{
    if (!isfinite(sampling->temperature) || sampling->temperature < 0)
        return tenon_fail(fault, TENON_ERR_INVALID, "use 0 for the best token, or a number such as 0.8",
                          "temperature must be a finite number, 0 or more");
    if (!(sampling->top_p >= 0 && sampling->top_p <= 1))
        return tenon_fail(fault, TENON_ERR_INVALID, "use 1 to turn it off", "top_p must be from 0 to 1");
    if (!(sampling->min_p >= 0 && sampling->min_p <= 1))
        return tenon_fail(fault, TENON_ERR_INVALID, "use 0 to turn it off", "min_p must be from 0 to 1");
    if (logit_count == 0 || logit_count > INT32_MAX)
        return tenon_fail(fault, TENON_ERR_INVALID, "use a model that predicts tokens", "cannot sample from %u logits",
                          logit_count);
    return TENON_OK;
}

static uint32_t candidate_capacity(const struct sampling *sampling, uint32_t logit_count)
{
    if (sampling->top_k == 0)
        return logit_count;
    return (uint32_t)tenon_min(2 * (uint64_t)sampling->top_k + TOP_K_SLACK, logit_count);
}

tenon_status sampler_create(const struct sampling *sampling, uint32_t logit_count, struct sampler **sampler,
                            tenon_fault *fault)
{
    *sampler = NULL;
    TENON_TRY(check_settings(sampling, logit_count, fault));
    struct sampler *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "the sampler");

    made->settings = *sampling;
    if (sampling->temperature == 0)
        made->settings.top_k = 1;
    else if (sampling->top_k >= logit_count)
        made->settings.top_k = 0;
    made->random_state = tenon_scramble(sampling->seed);
    made->logit_count = logit_count;

    const uint32_t capacity = candidate_capacity(&made->settings, logit_count);
    made->candidates = tenon_allocate(capacity, sizeof *made->candidates);
    made->scratch = tenon_allocate(capacity, sizeof *made->scratch);
    if (!made->candidates || !made->scratch) {
        sampler_free(made);
        return tenon_fail_memory(fault, "the sampler");
    }
    *sampler = made;
    return TENON_OK;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    tenon_free(sampler->candidates);
    tenon_free(sampler->scratch);
    tenon_free(sampler);
}

/* Ties go to the lower id, so no two candidates are equal. */
static bool is_better(struct candidate a, struct candidate b)
{
    return (a.logit > b.logit) | ((a.logit == b.logit) & (a.id < b.id));
}

/* Moves those that beat `pivot` to the front and returns how many they are. The outcome of a comparison is a coin
 * toss, so the loop has no branch on it. */
static uint32_t partition(struct candidate *list, uint32_t count, struct candidate pivot)
{
    uint32_t better = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct candidate next = list[i];
        list[i] = list[better];
        list[better] = next;
        better += is_better(next, pivot);
    }
    return better;
}

static double total_weight(const struct candidate *list, uint32_t count)
{
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += list[i].weight;
    return total;
}

/* Quickselect: the candidate at which the weights, summed from the best down, reach `needed`. Reorders the list. */
static struct candidate find_last_needed(struct candidate *list, uint32_t count, double needed)
{
    for (;;) {
        const uint32_t place = (uint32_t)(tenon_scramble(count) % count);
        const struct candidate pivot = list[place];
        list[place] = list[--count];

        const uint32_t better = partition(list, count, pivot);
        const double better_weight = total_weight(list, better);
        if (better > 0 && better_weight >= needed) {
            count = better;
            continue;
        }
        needed -= better_weight + pivot.weight;
        if (needed <= 0 || better == count)
            return pivot;
        list += better;
        count -= better;
    }
}

/* Keeps the fewest best candidates that weigh `needed` together, and returns the lowest logit among them. */
static float keep_best(struct sampler *sampler, double needed)
{
    memcpy(sampler->scratch, sampler->candidates, sampler->count * sizeof *sampler->scratch);
    const struct candidate last = find_last_needed(sampler->scratch, sampler->count, needed);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sampler->count; i++) {
        const struct candidate next = sampler->candidates[i];
        sampler->candidates[kept] = next;
        kept += !is_better(last, next);
    }
    sampler->count = kept;
    return last.logit;
}

/* The first index from `start` on whose logit exceeds `floor`, or `count`. */
static uint32_t next_above(const float *logits, uint32_t start, uint32_t count, float floor)
{
    for (; start < count; start++) {
        while (start % SCAN_BLOCK == 0 && count - start > SCAN_BLOCK) {
            const float *block = logits + start;
            int above = 0;
            for (int i = 0; i < SCAN_BLOCK; i++)
                above += block[i] > floor;
            if (above > 0)
                break;
            start += SCAN_BLOCK;
        }
        if (logits[start] > floor)
            break;
    }
    return start;
}

/* Gathers the `top_k` best logits that exceed `floor`, or with `top_k` 0 all of them. Each has the weight 1. */
static void gather(struct sampler *sampler, const float *logits, uint32_t top_k, float floor)
{
    const uint32_t end = sampler->logit_count;
    sampler->count = 0;
    for (uint32_t i = next_above(logits, 0, end, floor); i < end; i = next_above(logits, i + 1, end, floor)) {
        sampler->candidates[sampler->count++] = (struct candidate){logits[i], 1, (int32_t)i};
        if (top_k > 0 && sampler->count == 2 * (uint64_t)top_k + TOP_K_SLACK)
            floor = keep_best(sampler, top_k);
    }
    if (top_k > 0 && sampler->count > top_k)
        keep_best(sampler, top_k);
}

/* Without top-k: a logit below which no token can matter. Top-p needs the weight of all that min-p would drop. */
static float useful_floor(struct sampler *sampler, const float *logits)
{
    const struct sampling *settings = &sampler->settings;
    gather(sampler, logits, 1, -INFINITY);
    if (sampler->count == 0)
        return INFINITY;
    const bool min_p_alone = settings->min_p > 0 && settings->top_p == 1;
    const double least_log_weight = min_p_alone ? log((double)settings->min_p) - 0.01 : LEAST_LOG_WEIGHT;
    return nextafterf((float)(sampler->candidates[0].logit + least_log_weight * settings->temperature), -INFINITY);
}

/* Gives each candidate its probability as a fraction of the best one's. */
static void weigh(struct sampler *sampler)
{
    struct candidate *list = sampler->candidates;
    float best = -INFINITY;
    for (uint32_t i = 0; i < sampler->count; i++)
        best = list[i].logit > best ? list[i].logit : best;
    const double scale = 1.0 / sampler->settings.temperature;
    for (uint32_t i = 0; i < sampler->count; i++)
        list[i].weight = expf((float)(((double)list[i].logit - best) * scale));
}

static void drop_lighter_than(struct sampler *sampler, double least)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sampler->count; i++) {
        const struct candidate next = sampler->candidates[i];
        sampler->candidates[kept] = next;
        kept += !(next.weight < least);
    }
    sampler->count = kept;
}

static void apply_top_p_and_min_p(struct sampler *sampler)
{
    const double top_p = sampler->settings.top_p;
    const double total = total_weight(sampler->candidates, sampler->count);

    /* Tokens lighter than this cannot fill top-p's tail even all together, so they lie in it. */
    const double surely_in_tail = 0.99 * (1 - top_p) * total / sampler->count;
    drop_lighter_than(sampler, fmax(sampler->settings.min_p, surely_in_tail));
    if (top_p < 1)
        keep_best(sampler, top_p * total);
}

static int32_t draw(const struct sampler *sampler)
{
    const double fraction = (double)(tenon_scramble(sampler->random_state) >> 11) * 0x1p-53;
    double left = fraction * total_weight(sampler->candidates, sampler->count);
    uint32_t i = 0;
    for (; i + 1 < sampler->count; i++) {
        left -= sampler->candidates[i].weight;
        if (left < 0)
            break;
    }
    return sampler->candidates[i].id;
}

int32_t sampler_choose(struct sampler *sampler, const float *logits)
{
    sampler->random_state += GOLDEN_STEP;
    const uint32_t top_k = sampler->settings.top_k;
    gather(sampler, logits, top_k, top_k > 0 ? -INFINITY : useful_floor(sampler, logits));
    if (sampler->count <= 1)
        return sampler->count == 1 ? sampler->candidates[0].id : 0;
    weigh(sampler);
    apply_top_p_and_min_p(sampler);
    return draw(sampler);
}
