/* A draft changes no token of a reply, nor its odds, whatever else is going on. */
#include <string.h>

#include "core/engine/drafts/rig.h"
#include "host/models.h"
#include "host/replies.h"
#include "support/paths.h"

#define REPLY_TOKENS 90
#define TOGETHER 3

struct pairing {
    const char *model;
    const char *draft;
    uint32_t kind;
};

/* Random drafts are nearly always wrong, a model is always right about itself, and its rounded copy mostly. */
static const struct pairing pairings[] = {
    {"gemma4/model.gguf", "drafts/gemma4/draft.gguf", TENON_DRAFT_FILE},
    {"drafts/qwen35/model.gguf", NULL, TENON_DRAFT_OWN},
    {"gemma4-e/model.gguf", "gemma4-e/hf", TENON_DRAFT_FILE},
    {"qwen35moe/model.gguf", "qwen35moe/model.gguf", TENON_DRAFT_FILE},
    {"qwen35moe/model.gguf", "qwen35/model.gguf", TENON_DRAFT_FILE},
    {"gptoss/model.gguf", "gptoss/model-mxfp4.gguf", TENON_DRAFT_FILE},
    {"llama/model.gguf", NULL, TENON_DRAFT_LOOKUP},
    {"qwen35/model.gguf", NULL, TENON_DRAFT_LOOKUP},
    {"gemma4-e/model.gguf", NULL, TENON_DRAFT_LOOKUP},
};

static tenon_context *open_pairing(const struct pairing *pairing, uint32_t guesses, tenon_context_options options)
{
    const tenon_model_options model = {.draft = pairing->draft ? model_file(pairing->draft) : NULL,
                                       .draft_kind = pairing->kind,
                                       .draft_tokens = guesses};
    return open_drafted(model_file(pairing->model), model, options);
}

static struct outcome ask_plainly(const struct pairing *pairing, const char *request, uint32_t length)
{
    tenon_context *context =
        open_drafted(model_file(pairing->model), (tenon_model_options){0}, (tenon_context_options){.length = length});
    const struct outcome outcome = ask(context, request);
    tenon_context_free(context);
    return outcome;
}

static void assert_same(const struct outcome *outcome, const struct outcome *expected)
{
    cr_assert_eq(outcome->score_count, expected->score_count);
    assert_starts_alike(outcome, expected);
    cr_assert_str_eq(outcome->text, expected->text);
    cr_assert_eq(outcome->done.finish, expected->done.finish);
    cr_assert_leq(outcome->done.accepted_tokens, outcome->done.drafted_tokens);
}

static const char *request_with(const char *prompt, const char *settings)
{
    return format_text("{\"prompt\": \"%s\", \"logprobs\": true, %s}", prompt, settings);
}

static const char *greedy(const char *prompt, uint32_t max_tokens)
{
    return request_with(prompt,
                        format_text("\"temperature\": 0, \"ignore_eos\": true, \"max_tokens\": %u", max_tokens));
}

static void assert_no_draft_changes(const char *request, uint32_t length)
{
    static const uint32_t guesses[] = {0, 1, 5};
    for (size_t p = 0; p < TENON_COUNT(pairings); p++) {
        const struct outcome expected = ask_plainly(&pairings[p], request, length);
        for (size_t g = 0; g < TENON_COUNT(guesses); g++) {
            tenon_context *context = open_pairing(&pairings[p], guesses[g], (tenon_context_options){.length = length});
            const struct outcome outcome = ask(context, request);
            assert_same(&outcome, &expected);
            if (guesses[g] > 0 && pairings[p].kind != TENON_DRAFT_LOOKUP && outcome.score_count > 3)
                cr_assert_gt(outcome.done.drafted_tokens, 0, "pairing %zu", p);
            tenon_context_free(context);
        }
    }
}

static size_t replies_that_end_by(uint32_t reason, const char *request, uint32_t length)
{
    size_t count = 0;
    for (size_t p = 0; p < TENON_COUNT(pairings); p++)
        count += ask_plainly(&pairings[p], request, length).done.finish == reason;
    return count;
}

Test(drafted_answers, are_the_same_when_greedy)
{
    assert_no_draft_changes(greedy("the joint is tight, the joint is", REPLY_TOKENS), 0);
}

/* Each token takes the same random number from the same distribution, so the distribution is kept exactly. */
Test(drafted_answers, are_the_same_when_sampled_with_a_seed)
{
    assert_no_draft_changes(request_with("the fit", "\"temperature\": 0.3, \"seed\": 7, \"repeat_penalty\": 1.1, "
                                                    "\"ignore_eos\": true, \"max_tokens\": 40"),
                            0);
}

Test(drafted_answers, are_the_same_under_a_grammar)
{
    assert_no_draft_changes(request_with("the fit", "\"temperature\": 0, \"max_tokens\": 60, "
                                                    "\"grammar\": \"root ::= ([a-e] [a-z] \\\" \\\"){12}\""),
                            0);
}

Test(drafted_answers, are_the_same_at_a_stop_string)
{
    const char *request = request_with("the fit", "\"temperature\": 0, \"max_tokens\": 60, \"stop\": [\"e\", \"T\"]");
    cr_assert_gt(replies_that_end_by(TENON_FINISH_STOP_STRING, request, 0), 0);
    assert_no_draft_changes(request, 0);
}

Test(drafted_answers, are_the_same_when_the_context_fills)
{
    const char *request = greedy("the fit", REPLY_TOKENS);
    cr_assert_eq(replies_that_end_by(TENON_FINISH_CONTEXT, request, 37), TENON_COUNT(pairings));
    assert_no_draft_changes(request, 37);
}

Test(drafted_answers, are_the_same_in_a_batch)
{
    const char *const requests[TOGETHER] = {greedy("the fit", 50), greedy("a tight joint, a tight joint, a tight", 30),
                                            greedy("tests", 70)};
    for (size_t p = 0; p < TENON_COUNT(pairings); p++) {
        tenon_context *context =
            open_pairing(&pairings[p], 3, (tenon_context_options){.sequences = TOGETHER, .step_tokens = 10});
        tenon_reply *replies[TOGETHER];
        for (size_t r = 0; r < TOGETHER; r++)
            replies[r] = start(context, requests[r]);
        for (size_t r = 0; r < TOGETHER; r++) {
            const struct outcome outcome = finish(replies[r]);
            const struct outcome expected = ask_plainly(&pairings[p], requests[r], 0);
            assert_same(&outcome, &expected);
        }
        tenon_context_free(context);
    }
}

Test(drafted_answers, leave_a_prefix_that_the_next_request_reuses)
{
    enum { PROMPT = 20, ANSWER = 60, MORE = 4 };
    for (size_t p = 0; p < TENON_COUNT(pairings); p++) {
        int32_t ids[PROMPT + ANSWER + MORE];
        for (uint32_t i = 0; i < TENON_COUNT(ids); i++)
            ids[i] = (int32_t)(100 + i % 7);
        tenon_context *context = open_pairing(&pairings[p], 4, (tenon_context_options){0});
        const struct outcome first = ask(context, greedy_request(ids, PROMPT, ANSWER));
        for (uint32_t i = 0; i < ANSWER; i++)
            ids[PROMPT + i] = first.scores[i].token;

        const char *request = greedy_request(ids, TENON_COUNT(ids), 20);
        const struct outcome second = ask(context, request);
        const struct outcome expected = ask_plainly(&pairings[p], request, 0);
        assert_same(&second, &expected);
        cr_assert_eq(second.done.cached_tokens, PROMPT + ANSWER - 1, "pairing %zu", p);
        tenon_context_free(context);
    }
}

static tenon_event totals_of(const struct pairing *pairing)
{
    tenon_context *context = open_pairing(pairing, 4, (tenon_context_options){0});
    const tenon_event done = ask(context, greedy("the joint is tight", REPLY_TOKENS + 1)).done;
    tenon_context_free(context);
    return done;
}

Test(acceptance, is_whole_when_a_model_guesses_for_itself)
{
    for (size_t f = 0; f < FAMILY_COUNT; f++) {
        const char *file = format_text("%s/model.gguf", families[f]);
        const tenon_event done = totals_of(&(struct pairing){file, file, TENON_DRAFT_FILE});
        cr_assert_eq(done.drafted_tokens, REPLY_TOKENS / 5 * 4, "%s: %u", file, done.drafted_tokens);
        cr_assert_eq(done.accepted_tokens, done.drafted_tokens, "%s: %u", file, done.accepted_tokens);
    }
}

Test(acceptance, is_high_for_a_rounded_copy_and_low_for_a_random_draft)
{
    const tenon_event rounded = totals_of(&pairings[5]);
    cr_assert_gt(2 * rounded.accepted_tokens, rounded.drafted_tokens);
    const tenon_event random = totals_of(&pairings[0]);
    cr_assert_lt(10 * random.accepted_tokens, random.drafted_tokens);
}
