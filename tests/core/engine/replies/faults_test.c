/* One reply's failure is its own, and no failure costs a sequence. */
#include <string.h>

#include "host/models.h"
#include "host/references.h"
#include "host/remotes.h"
#include "host/replies.h"
#include "support/allocations.h"
#include "support/paths.h"

static tenon_context *open_remotely(const char *family, uint32_t sequences)
{
    const char *path = family_file(family);
    tenon_model *model = open_remote_model(path, (tenon_model_options){.device = "remote:0"});
    return open_sole_context(model, (tenon_context_options){.length = 128, .sequences = sequences, .kv_type = "f32"});
}

Test(faults, a_failed_step_is_tried_again_for_each_reply)
{
    struct remote_device *remote = connect_remote("", PLENTY);
    tenon_context *context = open_remotely("qwen35", 2);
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
    tenon_context *context = open_remotely("gptoss", 1);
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

Test(faults, sequences_move_between_a_device_and_the_host)
{
    connect_remote("", PLENTY);
    const struct reference reference = read_reference(model_file("qwen35"));
    tenon_context *remote = open_remotely("qwen35", 2);
    tenon_context *local = open_family("qwen35", (tenon_context_options){.length = 128});
    static char saved[1 << 20];
    uint64_t bytes = 0;
    feed_reference(local, 0, &reference, 0, 10, 10);
    ASSERT_OK(tenon_sequence_save(local, 0, saved, sizeof saved, &bytes, &error));
    ASSERT_OK(tenon_sequence_restore(remote, 0, saved, bytes, &error));
    ASSERT_OK(tenon_sequence_copy(remote, 1, 0, &error));
    cr_assert_leq(feed_reference(remote, 1, &reference, 10, 20, 10), 1e-4);
    ASSERT_OK(tenon_sequence_save(remote, 1, saved, sizeof saved, &bytes, &error));
    ASSERT_OK(tenon_sequence_restore(local, 0, saved, bytes, &error));
    cr_assert_leq(feed_reference(local, 0, &reference, 20, 30, 10), 1e-4);
    tenon_context_free(remote);
    tenon_context_free(local);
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
