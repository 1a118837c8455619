/* Requests in, events out. */
#include <stdlib.h>
#include <string.h>

#include "host/host.h"
#include "sdk/bytes.h"
#include "sdk/utf8.h"
#include "support/paths.h"

#define HELLO "\"messages\": [{\"role\": \"user\", \"content\": \"hello there\"}]"

struct outcome {
    const char *text;
    tenon_event done;
};

static tenon_context *open_chat(const char *name, uint32_t length)
{
    tenon_model *model = open_model(source_file(format_text("tests/models/%s/model.gguf", name)));
    tenon_context *context = open_context(model, (tenon_context_options){.length = length, .kv_type = "f32"});
    tenon_model_free(model);
    return context;
}

static tenon_reply *start(tenon_context *context, const char *request)
{
    tenon_reply *reply = NULL;
    ASSERT_OK(tenon_reply_start(context, request, strlen(request), &reply, &error));
    return reply;
}

static struct outcome finish(tenon_reply *reply)
{
    tenon_bytes text = {0};
    const tenon_event *event = NULL;
    do {
        ASSERT_OK(tenon_reply_next(reply, &event, &error));
        cr_assert_eq(tenon_utf8_valid_length(event->text, event->text_len), event->text_len);
        tenon_bytes_append(&text, event->text, event->text_len);
    } while (event->kind != TENON_EVENT_DONE);
    const struct outcome outcome = {.text = format_text("%s", tenon_bytes_string(&text)), .done = *event};
    tenon_bytes_free(&text);
    tenon_reply_free(reply);
    return outcome;
}

static struct outcome ask(tenon_context *context, const char *request)
{
    return finish(start(context, request));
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
    tenon_model *model = open_model(source_file("tests/models/qwen3/model.gguf"));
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

Test(replies, a_reply_holds_its_sequence_until_it_is_cancelled)
{
    tenon_context *context = open_chat("qwen35", 256);
    const char *request = "{" HELLO ", \"temperature\": 0}";
    tenon_reply *reply = start(context, request);
    tenon_reply *second = NULL;
    ASSERT_FAILS(tenon_reply_start(context, request, strlen(request), &second, &error), TENON_ERR_BUSY, "has a reply");
    ASSERT_FAILS(tenon_sequence_truncate(context, 0, 0, NULL, &error), TENON_ERR_BUSY, "sequence 0");

    tenon_reply_cancel(reply);
    const struct outcome cancelled = finish(reply);
    cr_assert_eq(cancelled.done.finish, TENON_FINISH_CANCELLED);
    cr_assert_eq(cancelled.done.generated_tokens, 0);

    second = start(context, request);
    tenon_context_free(context);
    cr_assert_gt(finish(second).done.generated_tokens, 0);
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
