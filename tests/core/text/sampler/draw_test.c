#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/sampler/rig.h"
#include "text/sampler/settings.h"

#define LOGIT_COUNT 701
#define WORDS (LOGIT_COUNT / 64 + 1)
#define DRAWS 6000

struct ranked {
    double key, weight;
    int id;
};

static int by_key(const void *first, const void *second)
{
    const struct ranked *a = first;
    const struct ranked *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->id - b->id;
}

static double sum_of_first(const struct ranked *list, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += list[i].weight;
    return sum;
}

static size_t fewest_that_weigh(const struct ranked *list, size_t count, double share)
{
    const double needed = share * sum_of_first(list, count);
    while (share < 1 && count > 1 && sum_of_first(list, count - 1) >= needed)
        count--;
    return count;
}

static size_t keep_typical(struct ranked *list, size_t count, double share)
{
    const double total = sum_of_first(list, count);
    double entropy = 0;
    for (size_t i = 0; i < count; i++)
        entropy -= list[i].weight / total * log(list[i].weight / total);
    for (size_t i = 0; i < count; i++)
        list[i].key = fabs(-log(list[i].weight / total) - entropy);
    qsort(list, count, sizeof *list, by_key);
    return fewest_that_weigh(list, count, share);
}

static bool is_allowed(const uint64_t *allowed, int id)
{
    return !allowed || (allowed[id / 64] >> id % 64 & 1);
}

/* The definitions, with full sorts. */
static void exact_odds(const struct sampling *sampling, const float *logits, const uint64_t *allowed, float *odds)
{
    struct ranked list[LOGIT_COUNT];
    size_t kept = 0;
    for (int id = 0; id < LOGIT_COUNT; id++)
        if (is_allowed(allowed, id) && logits[id] > -INFINITY)
            list[kept++] = (struct ranked){-logits[id], exp((double)logits[id] / sampling->temperature), id};
    qsort(list, kept, sizeof *list, by_key);

    if (sampling->top_k > 0 && sampling->top_k < kept)
        kept = sampling->top_k;
    kept = fewest_that_weigh(list, kept, sampling->top_p);
    while (kept > 1 && list[kept - 1].weight < sampling->min_p * list[0].weight)
        kept--;
    kept = keep_typical(list, kept, sampling->typical_p);
    const double total = sum_of_first(list, kept);
    for (size_t i = 0; i < kept; i++)
        odds[list[i].id] = (float)(list[i].weight / total);
}

/* No excluded token is ever drawn, every likely one is, and the counts pass Pearson's test. */
static void expect_counts(const int *counts, const float *odds, const char *label)
{
    double statistic = 0;
    double cells = 0;
    for (int id = 0; id < LOGIT_COUNT; id++) {
        const double expected = (double)odds[id] * DRAWS;
        if (expected == 0 ? counts[id] > 0 : expected >= 15 && counts[id] == 0)
            cr_expect_fail("%s: token %d came %d times, not %g", label, id, counts[id], expected);
        if (expected >= 5) {
            statistic += (counts[id] - expected) * (counts[id] - expected) / expected;
            cells++;
        }
    }
    cr_expect_lt(statistic, cells + 5 * sqrt(2 * cells), "%s: %g over %g cells", label, statistic, cells);
}

static void expect_draws(struct sampler_setup setup, const float *logits, const uint64_t *allowed, const float *odds,
                         const char *label)
{
    json_t *seeded = json_deep_copy(setup.request);
    json_object_set_new(seeded, "seed", json_integer(1));
    setup.request = seeded;
    int counts[LOGIT_COUNT] = {0};
    struct sampler *sampler = create(&setup);
    for (int draw = 0; draw < DRAWS; draw++)
        counts[choose(sampler, logits, allowed)]++;
    sampler_free(sampler);
    json_decref(seeded);
    expect_counts(counts, odds, label);
}

static void expect_exact_draws(const char *request, const float *logits, const uint64_t *allowed)
{
    const struct sampler_setup setup = plain_setup(request_of(request), LOGIT_COUNT);
    struct sampling sampling;
    tenon_fault fault;
    assert_ok(sampling_read(setup.source, setup.request, &sampling, &fault), &fault);
    float odds[LOGIT_COUNT] = {0};
    exact_odds(&sampling, logits, allowed, odds);
    expect_draws(setup, logits, allowed, odds, request);
}

static void fill_randomly(float *logits)
{
    uint64_t seed = 1;
    for (int id = 0; id < LOGIT_COUNT; id++)
        logits[id] = id % 17 == 3 ? -INFINITY : 3 * (random_signed(&seed) + random_signed(&seed));
}

static const char *const requests[] = {
    "{}",
    "{`temperature`: 0.5}",
    "{`temperature`: 2, `top_k`: 7}",
    "{`temperature`: 9, `top_k`: 150}",
    "{`top_p`: 0.6}",
    "{`top_p`: 0.1, `temperature`: 3}",
    "{`min_p`: 0.3}",
    "{`min_p`: 1}",
    "{`top_p`: 0.5, `min_p`: 0.1}",
    "{`top_k`: 200, `top_p`: 0.9, `min_p`: 0.5}",
    "{`top_k`: 4000000000000, `top_p`: 0}",
    "{`typical_p`: 0.4}",
    "{`typical_p`: 0}",
    "{`top_p`: 0.7, `min_p`: 0.02, `typical_p`: 0.6}",
    "{`top_k`: 30, `top_p`: 0.9, `typical_p`: 0.8}",
};

Test(sampler, draws_with_the_odds_that_transformers_gives)
{
    float logits[ORACLE_LOGITS];
    fill_as_the_oracle(logits);
    const json_t *cases = oracle_cases("filters");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        float odds[LOGIT_COUNT] = {0};
        scatter_pairs(json_object_get(entry, "odds"), odds);
        expect_draws(plain_setup(json_object_get(entry, "request"), ORACLE_LOGITS), logits, NULL, odds,
                     format_text("case %zu", i));
    }
}

Test(sampler, draws_with_the_exact_odds)
{
    float logits[LOGIT_COUNT];
    fill_randomly(logits);
    for (size_t i = 0; i < TENON_COUNT(requests); i++)
        expect_exact_draws(requests[i], logits, NULL);
}

Test(sampler, a_grammar_applies_before_every_filter)
{
    float logits[LOGIT_COUNT];
    fill_randomly(logits);
    uint64_t seed = 2;
    uint64_t allowed[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        allowed[i] = i % 4 == 0 ? 0 : i % 4 == 2 ? UINT64_MAX : random_bits(&seed);
    for (size_t i = 0; i < TENON_COUNT(requests); i++)
        expect_exact_draws(requests[i], logits, allowed);
}

Test(sampler, ties_go_to_the_lower_id)
{
    float rising[LOGIT_COUNT];
    float level[LOGIT_COUNT];
    for (int id = 0; id < LOGIT_COUNT; id++) {
        rising[id] = floorf((float)id / 8) / 4;
        level[id] = id % 2 ? 0.0F : -0.0F;
    }
    static const char *const cutting[] = {"{`top_k`: 10}", "{`top_k`: 70}", "{`top_p`: 0.3}", "{`typical_p`: 0.2}",
                                          "{`top_p`: 0.3, `typical_p`: 0.999}"};
    for (size_t i = 0; i < TENON_COUNT(cutting); i++) {
        expect_exact_draws(cutting[i], rising, NULL);
        expect_exact_draws(cutting[i], level, NULL);
    }
    cr_expect_eq(choose_once("{`temperature`: 0}", (float[]){1, 2, 2}, 3, NULL), 1);
}

Test(sampler, consecutive_seeds_are_unrelated)
{
    const float logits[] = {0, 0, 0, 0, logf(4)};
    const float odds[LOGIT_COUNT] = {0.125F, 0.125F, 0.125F, 0.125F, 0.5F};
    int counts[LOGIT_COUNT] = {0};
    for (int seed = 0; seed < DRAWS; seed++)
        counts[choose_once(format_text("{`seed`: %d}", seed), logits, 5, NULL)]++;
    expect_counts(counts, odds, "first draws");
}

Test(sampler, the_seed_decides)
{
    float logits[LOGIT_COUNT];
    fill_randomly(logits);
    const int seeds[] = {7, 7, 8, -1, -1};
    int32_t tokens[5][20];
    for (size_t run = 0; run < 5; run++) {
        const json_t *request = request_of(format_text("{`top_p`: 0.9, `seed`: %d}", seeds[run]));
        const struct sampler_setup setup = plain_setup(request, LOGIT_COUNT);
        struct sampler *sampler = create(&setup);
        for (size_t i = 0; i < 20; i++)
            tokens[run][i] = choose(sampler, logits, NULL);
        sampler_free(sampler);
    }
    cr_expect_arr_eq(tokens[0], tokens[1], sizeof *tokens);
    cr_expect_arr_neq(tokens[0], tokens[2], sizeof *tokens);
    cr_expect_arr_neq(tokens[3], tokens[4], sizeof *tokens);
}

Test(sampler, finds_the_best_wherever_it_is)
{
    static const char *const sure[] = {"{`temperature`: 0}", "{`temperature`: 1e-44}",
                                       "{`temperature`: 1e30, `top_k`: 1}", "{`temperature`: 3e38, `top_p`: 1e-30}"};
    for (size_t i = 0; i < TENON_COUNT(sure); i++) {
        for (int32_t best = 0; best < 150; best++) {
            float logits[150] = {0};
            logits[best] = 3e38F;
            logits[(best + 1) % 150] = -3e38F;
            cr_expect_eq(choose_once(sure[i], logits, 150, NULL), best, "%s", sure[i]);
        }
    }
}

static json_t *wild_request(uint64_t *seed)
{
    static const struct {
        const char *name;
        double values[5];
    } choices[] = {
        {"temperature", {0, 1e-44, 1, 1e10, FLT_MAX}},      {"top_k", {0, 0, 2, 11, 700}},
        {"top_p", {1e-44, 0.01, 0.9999999, 1, 1}},          {"min_p", {0, 0, 1e-44, 0.5, 1}},
        {"typical_p", {0, 1e-44, 0.9999999, 1, 1}},         {"repeat_penalty", {FLT_MIN, 1, 1, 2, FLT_MAX}},
        {"presence_penalty", {-FLT_MAX, 0, 0, 1, FLT_MAX}}, {"frequency_penalty", {-FLT_MAX, 0, 0, 1, FLT_MAX}},
        {"dry_multiplier", {0, 0, 1e-44, 1, FLT_MAX}},      {"dry_base", {1, 2, 1e10, FLT_MAX, FLT_MAX}},
        {"dry_allowed_length", {0, 0, 1, 2, 1e18}},
    };
    json_t *request = parse_json("{`seed`: 1, `logit_bias`: [[0, false], [0, 1e300], [1, 1e300], [1, 1e300]]}");
    for (size_t i = 0; i < TENON_COUNT(choices); i++)
        json_object_set_new(request, choices[i].name, json_real(choices[i].values[random_below(seed, 5)]));
    return request;
}

Test(sampler, never_chooses_a_forbidden_token_whatever_the_numbers)
{
    static const float extremes[] = {-FLT_MAX, -INFINITY, -1e30F, -1, -0.0F, 1e-44F, 2, 1e30F, FLT_MAX};
    uint64_t seed = 3;
    for (int trial = 0; trial < 1500; trial++) {
        const uint32_t count = 3 + random_below(&seed, LOGIT_COUNT - 3);
        const uint32_t variety = 1 + random_below(&seed, TENON_COUNT(extremes));
        float logits[LOGIT_COUNT];
        uint64_t allowed[WORDS];
        for (uint32_t id = 0; id < count; id++)
            logits[id] = extremes[random_below(&seed, variety)];
        for (size_t i = 0; i < WORDS; i++)
            allowed[i] = trial % 3 == 0 ? 1 : random_bits(&seed);
        logits[2] = -FLT_MAX;
        allowed[0] |= 1 << 2;

        json_t *request = wild_request(&seed);
        const struct sampler_setup setup = plain_setup(request, count);
        struct sampler *sampler = create(&setup);
        for (int step = 0; step < 16; step++) {
            const int32_t id = choose(sampler, logits, allowed);
            if (id <= 0 || (uint32_t)id >= count || !is_allowed(allowed, id) || logits[id] == -INFINITY)
                cr_assert_fail("trial %d chose %d", trial, id);
        }
        sampler_free(sampler);
        json_decref(request);
    }
}

Test(sampler, fails_if_no_token_is_left_and_can_go_on)
{
    const struct sampler_setup setup = plain_setup(request_of("{`logit_bias`: {`1`: -100}}"), 3);
    struct sampler *sampler = create(&setup);
    const float logits[] = {0, 1000, 0};
    int32_t token = 0;
    tenon_fault fault;
    assert_refused(sampler_choose(sampler, logits, &(uint64_t){0xFA}, &token, &fault), &fault, TENON_ERR_INVALID,
                   "no token*logit_bias*grammar");
    cr_expect_eq(choose(sampler, logits, &(uint64_t){6}), 2);
    sampler_free(sampler);
}
