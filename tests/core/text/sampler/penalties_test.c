#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/sampler/rig.h"
#include "sdk/checked.h"
#include "text/sampler/penalties.h"

static void penalise(const json_t *request, const int32_t *history, size_t prompt_count, size_t count, float *logits)
{
    struct sampler_setup setup = plain_setup(request, ORACLE_LOGITS);
    setup.prompt = history;
    setup.prompt_count = prompt_count;
    struct sampling sampling;
    struct penalties penalties = {0};
    tenon_fault fault;
    assert_ok(sampling_read(setup.source, request, &sampling, &fault), &fault);
    assert_ok(penalties_start(&penalties, &sampling, &setup, &fault), &fault);

    /* As in a reply, they are applied before each token, and must leave no trace of it. */
    for (size_t i = prompt_count; i <= count; i++) {
        fill_as_the_oracle(logits);
        assert_ok(penalties_apply(&penalties, logits, &fault), &fault);
        if (i < count)
            assert_ok(penalties_record(&penalties, history[i], &fault), &fault);
    }
    penalties_free(&penalties);
}

static void expect_logits(const float *actual, const float *expected, size_t trial)
{
    for (int id = 0; id < ORACLE_LOGITS; id++)
        if (!(fabsf(actual[id] - expected[id]) <= 2e-6F * (1 + fabsf(expected[id]))))
            cr_expect_fail("case %zu, token %d: %g, not %g", trial, id, actual[id], expected[id]);
}

static size_t read_ids(const json_t *list, int32_t *ids)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        ids[i] = (int32_t)json_integer_value(json_array_get(list, i));
    return json_array_size(list);
}

Test(penalties, equal_those_of_llama_cpp_and_transformers)
{
    const json_t *cases = oracle_cases("penalties");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        int32_t history[64];
        const size_t prompt_count = read_ids(json_object_get(entry, "prompt"), history);
        const size_t count = prompt_count + read_ids(json_object_get(entry, "reply"), history + prompt_count);
        float actual[ORACLE_LOGITS];
        float expected[ORACLE_LOGITS];
        fill_as_the_oracle(expected);
        scatter_pairs(json_object_get(entry, "changed"), expected);
        penalise(json_object_get(entry, "request"), history, prompt_count, count, actual);
        expect_logits(actual, expected, i);
    }
}

Test(penalties, presence_and_frequency_count_the_whole_reply_and_not_the_prompt)
{
    const int32_t history[] = {5, 6, 6, 7, 7, 7, 306};
    float actual[ORACLE_LOGITS];
    float expected[ORACLE_LOGITS];
    fill_as_the_oracle(expected);
    expected[6] -= 1.25F;
    expected[7] -= 1.75F;
    expected[306] -= 1.25F;
    penalise(request_of("{`presence_penalty`: 1, `frequency_penalty`: 0.25, `repeat_last_n`: 2, `dry_multiplier`: 1}"),
             history, 2, 7, actual);
    expect_logits(actual, expected, 0);
}

/* For each token, the longest run before it that the history also ends with. */
static void penalise_runs_naively(const int32_t *history, size_t count, size_t allowed, float *logits)
{
    size_t longest[ORACLE_LOGITS] = {0};
    for (size_t next = 1; next < count; next++) {
        size_t length = 0;
        while (length < next && history[next - 1 - length] == history[count - 1 - length])
            length++;
        longest[history[next]] = tenon_max(longest[history[next]], length);
    }
    for (int id = 0; id < ORACLE_LOGITS; id++)
        if (longest[id] >= allowed)
            logits[id] -= (float)(2 * pow(1.0625, (double)(longest[id] - allowed)));
}

Test(penalties, dry_finds_the_longest_run_in_histories_full_of_repeats)
{
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 300; trial++) {
        int32_t history[120];
        const size_t count = 1 + random_below(&seed, 120);
        const size_t period = 1 + random_below(&seed, 9);
        for (size_t i = 0; i < count; i++)
            history[i] =
                i < period || random_below(&seed, 12) == 0 ? (int32_t)random_below(&seed, 3) : history[i - period];
        const size_t allowed = 1 + trial % 3;
        const char *request = format_text(
            "{`dry_multiplier`: 2, `dry_base`: 1.0625, `dry_allowed_length`: %zu, `dry_sequence_breakers`: []}",
            allowed);
        float actual[ORACLE_LOGITS];
        float expected[ORACLE_LOGITS];
        fill_as_the_oracle(expected);
        penalise_runs_naively(history, count, allowed, expected);
        penalise(request_of(request), history, count - 1, count, actual);
        expect_logits(actual, expected, trial);
    }
}

/* Comparing every run afresh would take 5e11 steps. */
Test(penalties, dry_copes_with_a_million_equal_tokens)
{
    const size_t count = 1000000;
    int32_t *history = calloc(count, sizeof *history);
    cr_assert_not_null(history);
    float logits[ORACLE_LOGITS];
    penalise(request_of("{`dry_multiplier`: 1, `dry_sequence_breakers`: []}"), history, count, count, logits);
    cr_expect_eq(logits[0], -FLT_MAX);
    free(history);
}

Test(penalties, the_sampler_remembers_what_it_chose)
{
    struct sampler_setup setup =
        plain_setup(request_of("{`temperature`: 0, `repeat_penalty`: 9, `repeat_last_n`: 2}"), 4);
    setup.prompt = (int32_t[]){3};
    setup.prompt_count = 1;
    struct sampler *sampler = create(&setup);
    const int32_t expected[] = {2, 1, 3, 2, 1, 3};
    for (size_t i = 0; i < TENON_COUNT(expected); i++)
        cr_expect_eq(choose(sampler, (float[]){1, 2, 3, 4}, NULL), expected[i]);
    sampler_free(sampler);
}
