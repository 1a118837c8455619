/* How much of a prompt is reused, on every kind of state, and that reuse changes no answer. */
#include <string.h>

#include "host/models.h"
#include "host/replies.h"
#include "sdk/bytes.h"
#include "support/texts.h"

#define LENGTH 2048
#define SETTINGS "\"temperature\": 0, \"logprobs\": true, \"ignore_eos\": true, \"max_tokens\": 150"
#define MESSAGE "{\"role\": \"%s\", \"content\": \"%s\"}"

static const char *message(const char *role, const char *words, int repeats)
{
    tenon_bytes content = {0};
    for (int i = 0; i < repeats; i++)
        tenon_bytes_print(&content, "%s %d. ", words, i);
    return format_text(MESSAGE, role, keep_and_free(&content));
}

static tenon_event chat(tenon_context *context, const char *family, const char *messages)
{
    const char *request = format_text("{\"messages\": [%s], " SETTINGS "}", messages);
    tenon_context *cold = open_family(family, (tenon_context_options){.length = LENGTH});
    const struct outcome expected = ask(cold, request);
    const struct outcome outcome = ask(context, request);
    cr_assert_eq(outcome.score_count, 150);
    assert_starts_alike(&outcome, &expected);
    tenon_context_free(cold);
    return outcome.done;
}

static uint32_t tokens_without_generation_prompt(const char *family, const char *messages)
{
    tenon_context *context = open_family(family, (tenon_context_options){.length = LENGTH});
    const char *request = format_text("{\"messages\": [%s], \"add_generation_prompt\": false}", messages);
    tenon_reply *reply = start(context, request);
    tenon_reply_cancel(reply);
    tenon_context_free(context);
    return finish(reply).done.prompt_tokens;
}

/* The history holds other words than were generated, as when a template drops the reasoning. */
Test(prefixes, a_turn_computes_only_what_follows_the_last_question)
{
    for (int f = 0; f < FAMILY_COUNT; f++) {
        tenon_context *context = open_family(families[f], (tenon_context_options){.length = LENGTH, .step_tokens = 32});
        const char *history = message("user", "the first question", 10);
        cr_assert_eq(chat(context, families[f], history).cached_tokens, 0);
        for (int turn = 0; turn < 4; turn++) {
            const uint32_t known = tokens_without_generation_prompt(families[f], history);
            history = format_text("%s, %s, %s", history, message("assistant", "so", 2), message("user", "and", 2));
            cr_assert_geq(chat(context, families[f], history).cached_tokens, known - 1, "%s", families[f]);
        }
        tenon_context_free(context);
    }
}

Test(prefixes, a_shared_system_message_is_reused_once_it_has_been_seen_twice)
{
    const char *system = message("system", "a rule", 30);
    for (int f = 0; f < FAMILY_COUNT; f++) {
        tenon_context *context = open_family(families[f], (tenon_context_options){.length = LENGTH, .step_tokens = 32});
        const char *const questions[] = {"why", "how", "when", "and"};
        for (int q = 0; q < 4; q++) {
            const tenon_event done =
                chat(context, families[f], format_text("%s, %s", system, message("user", questions[q], 20)));
            if (q >= 2)
                cr_assert_gt(done.cached_tokens, 100, "%s", families[f]);
        }
        tenon_context_free(context);
    }
}

Test(prefixes, conversations_keep_their_own_sequences)
{
    tenon_context *context = open_family("qwen3", (tenon_context_options){.length = LENGTH, .sequences = 2});
    const char *system = message("system", "a rule", 10);
    const char *histories[] = {format_text("%s, %s", system, message("user", "why", 10)),
                               format_text("%s, %s", system, message("user", "how", 10))};
    uint32_t known[] = {0, 0};
    for (uint32_t turn = 0; turn < 5; turn++) {
        const uint32_t c = turn == 1 || turn == 4;
        const tenon_event done = chat(context, "qwen3", histories[c]);
        cr_assert_eq(done.sequence, c);
        cr_assert_geq(done.cached_tokens, known[c]);
        cr_assert(turn == 0 || done.cached_tokens > 30);
        known[c] = done.prompt_tokens;
        histories[c] =
            format_text("%s, %s, %s", histories[c], message("assistant", "so", 1), message("user", "and", 1));
    }
    tenon_context_free(context);
}

Test(prefixes, requests_that_arrive_together_compute_a_long_start_once)
{
    tenon_context *context =
        open_family("llama", (tenon_context_options){.length = LENGTH, .sequences = 2, .step_tokens = 32});
    const char *request = format_text("{\"messages\": [%s], \"max_tokens\": 5}", message("user", "why", 60));
    tenon_reply *first = start(context, request);
    const tenon_event second = ask(context, request).done;
    cr_assert_gt(second.prompt_tokens, 200);
    cr_assert_geq(second.cached_tokens + 32, second.prompt_tokens);
    cr_assert_eq(finish(first).done.cached_tokens, 0);
    tenon_context_free(context);
}

Test(prefixes, a_request_can_decline_reuse)
{
    tenon_context *context = open_family("llama", (tenon_context_options){.length = 64});
    ask(context, "{\"prompt\": [5, 6, 7], \"max_tokens\": 0}");
    cr_assert_eq(ask(context, "{\"prompt\": [5, 6, 7], \"max_tokens\": 0}").done.cached_tokens, 2);
    cr_assert_eq(ask(context, "{\"prompt\": [5, 6, 7], \"max_tokens\": 0, \"cache_prompt\": false}").done.cached_tokens,
                 0);
    tenon_context_free(context);
}
