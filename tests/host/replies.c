#include "host/replies.h"

#include <stdio.h>
#include <string.h>

#include "sdk/bytes.h"
#include "sdk/utf8.h"
#include "support/texts.h"

tenon_reply *start(tenon_context *context, const char *request)
{
    tenon_reply *reply = NULL;
    ASSERT_OK(tenon_reply_start(context, request, strlen(request), &reply, &error));
    return reply;
}

bool read_event(tenon_reply *reply, struct outcome *outcome)
{
    const tenon_event *event = NULL;
    ASSERT_OK(tenon_reply_next(reply, &event, &error));
    cr_assert_eq(tenon_utf8_valid_length(event->text, event->text_len), event->text_len);
    if (event->kind == TENON_EVENT_TEXT || event->kind == TENON_EVENT_REASONING) {
        const size_t length = strlen(outcome->text);
        snprintf(outcome->text + length, sizeof outcome->text - length, "%s", event->text);
    } else if (event->kind == TENON_EVENT_TOKEN) {
        cr_assert_lt(outcome->score_count, MOST_SCORES);
        outcome->scores[outcome->score_count++] = (struct score){event->token, event->logprob};
    }
    outcome->done = *event;
    return event->kind != TENON_EVENT_DONE;
}

struct outcome finish(tenon_reply *reply)
{
    struct outcome outcome = {0};
    while (read_event(reply, &outcome))
        continue;
    tenon_reply_free(reply);
    return outcome;
}

struct outcome ask(tenon_context *context, const char *request)
{
    return finish(start(context, request));
}

const char *greedy_request(const int32_t *ids, uint32_t count, uint32_t max_tokens)
{
    tenon_bytes list = {0};
    for (uint32_t i = 0; i < count; i++)
        tenon_bytes_print(&list, "%s%d", i > 0 ? "," : "", ids[i]);
    return format_text(
        "{\"prompt\": [%s], \"max_tokens\": %u, \"temperature\": 0, \"logprobs\": true, \"ignore_eos\": true}",
        keep_and_free(&list), max_tokens);
}

void assert_starts_alike(const struct outcome *outcome, const struct outcome *expected)
{
    cr_assert_leq(outcome->score_count, expected->score_count);
    for (uint32_t i = 0; i < outcome->score_count; i++) {
        cr_assert_eq(outcome->scores[i].token, expected->scores[i].token, "token %u differs", i);
        cr_assert_eq(outcome->scores[i].logprob, expected->scores[i].logprob, "the odds of token %u differ by %g", i,
                     outcome->scores[i].logprob - expected->scores[i].logprob);
    }
}
