/* One reply's failure is its own, and no failure costs a sequence. */
#include <string.h>

#include "host/models.h"
#include "host/remotes.h"
#include "host/replies.h"
#include "support/allocations.h"

Test(faults, a_failed_step_is_tried_again_for_each_reply)
{
    struct remote_device *remote = connect_remote("", PLENTY);
    tenon_context *context = open_remote_family("qwen35", (tenon_context_options){.length = 128, .sequences = 2});
    const char *requests[] = {greedy_request((int32_t[]){5, 6, 7}, 3, 6), greedy_request((int32_t[]){8, 9}, 2, 6)};
    const struct outcome alone[] = {ask(context, requests[0]), ask(context, requests[1])};

    remote->failing_run = 3;
    tenon_reply *replies[] = {start(context, requests[0]), start(context, requests[1])};
    for (int r = 0; r < 2; r++) {
        const struct outcome outcome = finish(replies[r]);
        cr_assert_eq(outcome.score_count, 6);
        assert_starts_alike(&outcome, &alone[r]);
    }
    cr_assert_eq(remote->failing_run, 0, "the device never failed");
    tenon_context_free(context);
}

Test(faults, a_failure_repeats_and_frees_the_sequence)
{
    struct remote_device *remote = connect_remote("", PLENTY);
    tenon_context *context = open_remote_family("gptoss", (tenon_context_options){.length = 128, .sequences = 1});
    const char *request = greedy_request((int32_t[]){5, 6, 7}, 3, 6);
    remote->failing_run = 1;
    tenon_reply *reply = start(context, request);
    const tenon_event *event = NULL;
    for (int i = 0; i < 2; i++)
        ASSERT_FAILS(tenon_reply_next(reply, &event, &error), TENON_ERR_DEVICE, "remote:0");
    cr_assert_eq(ask(context, request).score_count, 6);
    tenon_reply_free(reply);
    tenon_context_free(context);
}

static tenon_status answer_and_save(tenon_context *context, const char *request)
{
    static char saved[1 << 20];
    uint64_t bytes = 0;
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    tenon_status status = tenon_ask(context, "hello", 5, request, strlen(request), &reply, NULL);
    while (status == TENON_OK && (!event || event->kind != TENON_EVENT_DONE))
        status = tenon_reply_next(reply, &event, NULL);
    tenon_reply_free(reply);
    if (status == TENON_OK)
        status = tenon_sequence_save(context, 0, saved, sizeof saved, &bytes, NULL);
    return status == TENON_OK ? tenon_sequence_restore(context, 0, saved, bytes, NULL) : status;
}

Test(faults, after_any_failed_allocation_the_context_answers_as_before)
{
    const char *request =
        "{\"max_tokens\": 4, \"seed\": 1, \"logprobs\": true, \"top_logprobs\": 2, \"stop\": [\"never\"],"
        " \"dry_multiplier\": 1, \"response_format\": {\"type\": \"json_object\"}}";
    const char *probe = greedy_request((int32_t[]){5, 6, 7}, 3, 3);
    tenon_context *context = open_family("qwen35", (tenon_context_options){.length = 128});
    const struct outcome before = ask(context, probe);
    long successes = 0;
    for (bool failed = true; failed; successes++) {
        fail_allocation(successes);
        const tenon_status status = answer_and_save(context, request);
        failed = allocation_failed();
        cr_assert(status == TENON_OK || (failed && status == TENON_ERR_NO_MEMORY), "allocation %ld", successes);
    }
    cr_assert_gt(successes, 20);
    const struct outcome after = ask(context, probe);
    cr_assert_eq(after.score_count, 3);
    assert_starts_alike(&after, &before);
    tenon_context_free(context);
}
