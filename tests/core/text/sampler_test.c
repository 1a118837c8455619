#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include "core/text/tokenizer/sources.h"
#include "support/allocations.h"
#include "support/random.h"
#include "text/sampler.h"

#define LOGIT_COUNT 301
#define DRAWS 12000

struct ranked {
    double weight;
    int id;
};

static int by_weight(const void *first, const void *second)
{
    const struct ranked *a = first;
    const struct ranked *b = second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : a->id - b->id;
}

static double sum_of_first(const struct ranked *list, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += list[i].weight;
    return sum;
}

/* The definition, with a full sort. */
static void exact_probabilities(const struct sampling *sampling, const float *logits, double *probabilities)
{
    struct ranked list[LOGIT_COUNT];
    for (int id = 0; id < LOGIT_COUNT; id++)
        list[id] = (struct ranked){exp((double)logits[id] / sampling->temperature), id};
    qsort(list, LOGIT_COUNT, sizeof *list, by_weight);

    size_t kept = sampling->top_k > 0 && sampling->top_k < LOGIT_COUNT ? sampling->top_k : LOGIT_COUNT;
    const double needed = sampling->top_p * sum_of_first(list, kept);
    while (kept > 1 && sum_of_first(list, kept - 1) >= needed)
        kept--;
    while (list[kept - 1].weight < sampling->min_p * list[0].weight)
        kept--;
    const double total = sum_of_first(list, kept);
    for (size_t i = 0; i < LOGIT_COUNT; i++)
        probabilities[list[i].id] = i < kept ? list[i].weight / total : 0;
}

static struct sampler *create(struct sampling sampling, uint32_t count)
{
    struct sampler *sampler = NULL;
    tenon_fault fault;
    cr_assert_eq(sampler_create(&sampling, count, &sampler, &fault), TENON_OK, "%s", fault.cause);
    return sampler;
}

/* No excluded token is ever drawn, every likely one is, and the counts pass Pearson's test. */
static void expect_distribution(struct sampling sampling, const float *logits, bool reseed)
{
    double probabilities[LOGIT_COUNT];
    exact_probabilities(&sampling, logits, probabilities);
    int counts[LOGIT_COUNT] = {0};
    struct sampler *sampler = create(sampling, LOGIT_COUNT);
    for (int draw = 0; draw < DRAWS; draw++) {
        counts[sampler_choose(sampler, logits)]++;
        if (reseed) {
            sampler_free(sampler);
            sampling.seed++;
            sampler = create(sampling, LOGIT_COUNT);
        }
    }
    sampler_free(sampler);

    double statistic = 0;
    double cells = 0;
    for (int id = 0; id < LOGIT_COUNT; id++) {
        const double expected = probabilities[id] * DRAWS;
        cr_expect(expected == 0 ? counts[id] == 0 : expected < 15 || counts[id] > 0, "token %d: %d for %g", id,
                  counts[id], expected);
        if (expected >= 5) {
            statistic += (counts[id] - expected) * (counts[id] - expected) / expected;
            cells++;
        }
    }
    cr_expect_lt(statistic, cells + 5 * sqrt(2 * cells), "%g over %g cells, with top_k %u", statistic, cells,
                 sampling.top_k);
}

static void fill_randomly(float *logits)
{
    uint64_t seed = 1;
    for (int id = 0; id < LOGIT_COUNT; id++)
        logits[id] = id % 17 == 3 ? -INFINITY : 3 * random_signed(&seed);
}

Test(sampler, draws_from_the_exact_distribution)
{
    static const struct sampling settings[] = {
        {1, 0, 1, 0, 1},
        {0.5F, 0, 1, 0, 2},
        {2, 7, 1, 0, 3},
        {1, 0, 0.6F, 0, 4},
        {1, 0, 1, 0.3F, 5},
        {1, 0, 0.5F, 0.1F, 6},
        {0.8F, 40, 0.95F, 0.05F, 7},
        {1, 200, 0.9F, 0.5F, 8},
        {1, UINT32_MAX, 0, 0, 9},
        {1, 0, 1, 1, 10},
    };
    float logits[LOGIT_COUNT];
    fill_randomly(logits);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        expect_distribution(settings[i], logits, false);
}

Test(sampler, consecutive_seeds_are_unrelated)
{
    float logits[LOGIT_COUNT];
    fill_randomly(logits);
    expect_distribution((struct sampling){1, 20, 1, 0, 0}, logits, true);
}

Test(sampler, ties_go_to_the_lower_id_even_as_logits_rise)
{
    float logits[LOGIT_COUNT];
    for (int id = 0; id < LOGIT_COUNT; id++)
        logits[id] = floorf((float)id / 8) / 4;
    expect_distribution((struct sampling){1, 10, 1, 0, 1}, logits, false);
    expect_distribution((struct sampling){1, 0, 0.45F, 0, 1}, logits, false);
}

static int32_t choose_once(struct sampling sampling, const float *logits, uint32_t count)
{
    struct sampler *sampler = create(sampling, count);
    const int32_t id = sampler_choose(sampler, logits);
    sampler_free(sampler);
    return id;
}

Test(sampler, finds_the_best_wherever_it_is)
{
    static const struct sampling settings[] = {{0, 40, 0.5F, 0, 1}, {1e-44F, 0, 1, 0, 1}, {1e30F, 1, 1, 0, 1}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        for (int32_t best = 0; best < 96; best++) {
            float logits[96] = {0};
            logits[best] = 3e38F;
            logits[(best + 1) % 96] = -3e38F;
            cr_expect_eq(choose_once(settings[i], logits, 96), best);
        }
        cr_expect_eq(choose_once(settings[i], (float[]){-INFINITY, -INFINITY}, 2), 0);
    }
    cr_expect_eq(choose_once(settings[0], (float[]){1, 2, 2}, 3), 1);
}

Test(sampler, the_seed_decides_and_choosing_allocates_nothing)
{
    float logits[LOGIT_COUNT];
    fill_randomly(logits);
    int32_t tokens[3][20];
    for (size_t run = 0; run < 3; run++) {
        struct sampler *sampler = create((struct sampling){1, 0, 0.9F, 0, run / 2}, LOGIT_COUNT);
        fail_allocation(0);
        for (size_t i = 0; i < 20; i++)
            tokens[run][i] = sampler_choose(sampler, logits);
        cr_expect_not(allocation_failed());
        sampler_free(sampler);
    }
    cr_expect(memcmp(tokens[0], tokens[1], sizeof *tokens) == 0 && memcmp(tokens[0], tokens[2], sizeof *tokens) != 0);
}

Test(sampler, refuses_settings_by_name)
{
    const struct {
        struct sampling sampling;
        const char *name;
    } cases[] = {
        {{.temperature = -1}, "temperature"}, {{.temperature = INFINITY}, "temperature"},
        {{.top_p = 1.5F}, "top_p"},           {{.top_p = NAN}, "top_p"},
        {{.min_p = -0.1F}, "min_p"},
    };
    struct sampler *sampler = NULL;
    tenon_fault fault;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_eq(sampler_create(&cases[i].sampling, 10, &sampler, &fault), TENON_ERR_INVALID);
        cr_expect(strstr(fault.cause, cases[i].name));
    }
    for (long successes = 0; successes < 3; successes++) {
        fail_allocation(successes);
        cr_expect_eq(sampler_create(&(struct sampling){0}, 10, &sampler, &fault), TENON_ERR_NO_MEMORY);
    }
}

static void expect_defaults(const char *keys, struct sampling expected)
{
    tenon_source *source = make_source(keys);
    const struct sampling actual = sampling_defaults(source);
    cr_expect(actual.temperature == expected.temperature && actual.top_k == expected.top_k &&
                  actual.top_p == expected.top_p && actual.min_p == expected.min_p,
              "%s", keys);
    cr_expect_neq(actual.seed, sampling_defaults(source).seed);
    source_close(source);
}

Test(sampler, takes_defaults_from_the_file)
{
    const struct sampling usual = {0.8F, 40, 0.95F, 0.05F, 0};
    expect_defaults("{}", usual);
    expect_defaults("{`general.sampling.temp`: 1, `general.sampling.top_k`: 0, `generation.top_k`: 5,"
                    "`generation.top_p`: 0.5, `general.sampling.min_p`: 0.0}",
                    (struct sampling){1, 0, 0.5F, 0, 0});
    cr_expect_eq(strlen(heard_notices()), 0);
    expect_defaults("{`general.sampling.temp`: `NaN`, `general.sampling.top_k`: -3, `general.sampling.top_p`: 7,"
                    "`general.sampling.min_p`: `low`}",
                    usual);
    assert_mentions(heard_notices(), "sampling.temp*sampling.top_k*sampling.top_p*sampling.min_p");
}
