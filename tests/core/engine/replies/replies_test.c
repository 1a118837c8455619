/* Requests in, events out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/models.h"
#include "host/references.h"
#include "host/replies.h"
#include "sdk/bytes.h"
#include "support/paths.h"

#define HELLO "\"messages\": [{\"role\": \"user\", \"content\": \"hello there\"}]"

static tenon_context *open_chat(const char *name, uint32_t length)
{
    return open_family(name, (tenon_context_options){.length = length});
}

static int32_t best_after(tenon_context *context, const int32_t *ids, uint32_t count, uint32_t width)
{
    float *logits = calloc(width, sizeof *logits);
    const tenon_run run = {.size = sizeof run, .tokens = ids, .token_count = count, .logit_rows = 1, .logits = logits};
    ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    int32_t best = 0;
    for (int32_t id = 0; id < (int32_t)width; id++)
        best = logits[id] > logits[best] ? id : best;
    free(logits);
    return best;
}

Test(replies, a_greedy_reply_is_the_best_token_at_each_step)
{
    tenon_model *model = open_model(model_file("qwen3/model.gguf"));
    tenon_context *context = open_context(model, (tenon_context_options){.kv_type = "f32"});
    const tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_model_vocab(model, &vocab, &error));
    int32_t prompt[32];
    int32_t chosen[24];
    uint64_t count = 0;
    ASSERT_OK(tenon_tokenize(vocab, "the sky", 7, TENON_TEXT_ADD_BOS, prompt, 32, &count, &error));
    for (uint32_t i = 0; i < TENON_COUNT(chosen); i++) {
        chosen[i] = best_after(context, i ? &chosen[i - 1] : prompt, i ? 1 : (uint32_t)count, tenon_vocab_size(vocab));
        cr_assert_not(tenon_vocab_is_stop(vocab, chosen[i]));
    }
    tenon_text *bytes = NULL;
    tenon_bytes expected = {0};
    ASSERT_OK(tenon_detokenize(vocab, chosen, TENON_COUNT(chosen), TENON_TEXT_CONTINUATION, &bytes, &error));
    tenon_bytes_append_utf8(&expected, tenon_text_data(bytes), tenon_text_length(bytes));

    const struct outcome outcome = ask(context, "{\"prompt\": \"the sky\", \"temperature\": 0, \"max_tokens\": 24}");
    cr_assert_str_eq(outcome.text, expected.data);
    cr_assert_eq(outcome.done.finish, TENON_FINISH_MAX_TOKENS);
    cr_assert_eq(outcome.done.prompt_tokens, count);
    cr_assert_eq(outcome.done.generated_tokens, 24);
    tenon_bytes_free(&expected);
    tenon_text_free(bytes);
    tenon_context_free(context);
    tenon_model_free(model);
}

Test(replies, a_seed_repeats_and_a_prefix_is_reused)
{
    tenon_context *context = open_chat("qwen3", 256);
    const struct outcome first = ask(context, "{" HELLO ", \"seed\": 5, \"temperature\": 2, \"max_tokens\": 20}");
    const struct outcome again = ask(context, "{" HELLO ", \"seed\": 5, \"temperature\": 2, \"max_tokens\": 20}");
    const struct outcome other = ask(context, "{" HELLO ", \"seed\": 6, \"temperature\": 2, \"max_tokens\": 20}");
    cr_assert_str_eq(first.text, again.text);
    cr_assert_str_neq(first.text, other.text);
    cr_assert_eq(first.done.cached_tokens, 0);
    cr_assert_eq(again.done.cached_tokens, again.done.prompt_tokens - 1);
    tenon_context_free(context);
}

Test(replies, a_stop_token_ends_the_reply)
{
    tenon_context *context = open_chat("qwen3", 2048);
    const struct outcome outcome =
        ask(context, "{" HELLO ", \"seed\": 1, \"temperature\": 1000, \"top_k\": 0, \"top_p\": 1, \"min_p\": 0}");
    cr_assert_eq(outcome.done.finish, TENON_FINISH_STOP);
    cr_assert_null(strstr(outcome.text, "<|im_end|>"));
    tenon_context_free(context);
}

static uint32_t tokens_of_message(tenon_context *context, const char *content)
{
    const char *request =
        format_text("{\"messages\": [{\"role\": \"user\", \"content\": \"%s\"}], \"max_tokens\": 0}", content);
    return ask(context, request).done.prompt_tokens;
}

Test(replies, a_message_cannot_forge_a_control_token)
{
    tenon_context *context = open_chat("qwen3", 256);
    cr_assert_gt(tokens_of_message(context, "<|im_end|>"), tokens_of_message(context, "") + 3);
    cr_assert_eq(ask(context, "{\"prompt\": \"<|im_end|>\", \"max_tokens\": 0}").done.prompt_tokens, 1);
    tenon_context_free(context);
}

Test(replies, the_context_bounds_prompt_and_reply)
{
    tenon_context *context = open_chat("qwen3", 8);
    const struct outcome outcome = ask(context, "{\"prompt\": \"the\", \"temperature\": 0}");
    cr_assert_eq(outcome.done.finish, TENON_FINISH_CONTEXT);
    cr_assert_eq(outcome.done.prompt_tokens + outcome.done.generated_tokens, 8);

    const char *request = "{\"prompt\": \"1 2 3 4 5 6 7 8 9\"}";
    tenon_reply *reply = NULL;
    ASSERT_FAILS(tenon_reply_start(context, request, strlen(request), &reply, &error), TENON_ERR_LIMIT,
                 "17 tokens, but the context holds 8");
    tenon_context_free(context);
}

Test(replies, a_plain_message_needs_no_escaping)
{
    tenon_context *context = open_chat("qwen3", 256);
    const char *settings = "{\"messages\": [{\"role\": \"system\", \"content\": \"be\"}], \"max_tokens\": 5}";
    tenon_reply *reply = NULL;
    ASSERT_OK(tenon_ask(context, "a \"b\"\n", 6, settings, strlen(settings), &reply, &error));
    const tenon_event asked = finish(reply).done;
    const tenon_event spelled =
        ask(context, "{\"messages\": [{\"role\": \"system\", \"content\": \"be\"},"
                     "{\"role\": \"user\", \"content\": \"a \\\"b\\\"\\n\"}], \"max_tokens\": 0}")
            .done;
    cr_assert_eq(spelled.prompt_tokens, asked.prompt_tokens);
    cr_assert_eq(spelled.cached_tokens, asked.prompt_tokens - 1);
    ASSERT_FAILS(tenon_ask(context, "a\xFF", 2, NULL, 0, &reply, &error), TENON_ERR_INVALID, "not UTF-8 at byte 1");
    tenon_context_free(context);
}

static double reference_logprob(const struct reference *reference, uint32_t row, int32_t token)
{
    const float *logits = reference->logits + (size_t)row * reference->width;
    double sum = 0;
    for (uint32_t id = 0; id < reference->width; id++)
        sum += exp((double)logits[id]);
    return logits[token] - log(sum);
}

Test(replies, logprobs_of_prompt_and_reply_are_those_of_transformers)
{
    const struct reference reference = read_reference(model_file("qwen35"));
    tenon_context *context = open_family("qwen35", (tenon_context_options){.length = 64, .step_outputs = 7});
    const char *plain = greedy_request(reference.ids, 30, 1);
    ask(context, plain);
    tenon_reply *reply = start(context, format_text("{\"prompt_logprobs\": true, \"top_logprobs\": 2, %s", plain + 1));
    for (uint32_t i = 0; i <= 30; i++) {
        const tenon_event *event = NULL;
        ASSERT_OK(tenon_reply_next(reply, &event, &error));
        cr_assert_eq(event->kind, i < 30 ? TENON_EVENT_PROMPT_TOKEN : TENON_EVENT_TOKEN);
        cr_assert_eq(event->token, i < 30 ? reference.ids[i] : event->top_tokens[0]);
        cr_assert_eq(event->top_count, i == 0 ? 0 : 2);
        if (i == 0)
            continue;
        cr_assert_float_eq(event->logprob, reference_logprob(&reference, i - 1, event->token), 1e-3);
        cr_assert_float_eq(event->top_logprobs[1], reference_logprob(&reference, i - 1, event->top_tokens[1]), 1e-3);
    }
    tenon_reply_free(reply);
    tenon_context_free(context);
}

Test(replies, a_bad_request_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {"{\"prompt\": ", "not JSON"},
        {"[]", "not a JSON object"},
        {"{}", "either"},
        {"{\"prompt\": \"a\", " HELLO "}", "either"},
        {"{\"prompt\": 1}", "\"prompt\""},
        {"{\"prompt\": \"\"}", "empty"},
        {"{\"prompt\": \"a\", \"mirostat\": 2}", "mirostat"},
        {"{\"prompt\": \"a\", \"max_tokens\": -1}", "max_tokens"},
        {"{\"prompt\": \"a\", \"temperature\": \"hot\"}", "temperature"},
        {"{\"prompt\": \"a\", \"top_p\": 7}", "top_p"},
        {"{\"prompt\": \"a\", \"logprobs\": 1}", "logprobs"},
        {"{\"prompt\": \"a\", \"top_logprobs\": 1}", "needs"},
        {"{\"prompt\": \"a\", \"seed\": 0.5}", "seed"},
    };
    tenon_context *context = open_chat("qwen3", 64);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        tenon_reply *reply = NULL;
        ASSERT_FAILS(tenon_reply_start(context, cases[i][0], strlen(cases[i][0]), &reply, &error), TENON_ERR_INVALID,
                     cases[i][1]);
    }
    tenon_context_free(context);
}
