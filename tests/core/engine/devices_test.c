/* Placement, transfers and the plan, on a device that is not the host. */
#include "host/models.h"
#include "host/references.h"
#include "host/remotes.h"
#include "support/messages.h"
#include "support/paths.h"

#define BOUND 1e-4

static tenon_model *open_remotely(const char *family)
{
    return open_remote_model(family_file(family), (tenon_model_options){.device = "remote:0"});
}

static void check_split(const char *name, const char *declined)
{
    const struct remote_device *remote = connect_remote(declined, PLENTY);
    const struct reference reference = read_reference(model_file(name));
    tenon_model *model = open_remotely(name);
    cr_assert_eq(remote->allocated, 0, "opening a model allocates nothing");

    tenon_context *context = open_context(
        model, (tenon_context_options){.length = 256, .step_tokens = 16, .step_outputs = 5, .kv_type = "f32"});
    cr_assert_eq(remote->allocated, (uint64_t)planned_bytes(context, "remote:0", "total"));
    cr_assert_leq(feed_reference(context, 0, &reference, 0, reference.count, 23), BOUND, "%s without %s", name,
                  declined);
    tenon_context_free(context);
    tenon_model_free(model);
    cr_assert_eq(remote->allocated, 0);
}

Test(devices, only_tables_stay_on_the_host_if_the_device_knows_every_operation)
{
    check_split("gemma4-e", "");
    cr_assert_str_empty(heard_notices());
}

Test(devices, declined_nodes_run_on_the_host_with_a_notice)
{
    check_split("qwen3", "rope/1");
    assert_mentions(heard_notices(), "on the host instead of remote:0, the first being rope/1");
    check_split("gemma4-moe", "top_k/1 add/1 take_rows/1");
    check_split("gptoss", "expert_matmul/1");
    check_split("qwen35moe", "delta_rule/1 rms_norm/1");
}

Test(devices, a_cache_and_all_its_nodes_stay_together)
{
    check_split("gemma4-e", "attention/1");
    check_split("gemma4-e", "cache_write/1");
}

Test(devices, a_failed_step_leaves_the_sequence_as_it_was)
{
    static const char *const names[] = {"qwen35", "gptoss"};
    for (size_t i = 0; i < TENON_COUNT(names); i++) {
        struct remote_device *remote = connect_remote("", PLENTY);
        const struct reference reference = read_reference(model_file(names[i]));
        tenon_context *context = open_remote_family(names[i], (tenon_context_options){.step_tokens = 30});

        remote->failing_run = 3;
        const tenon_run run = {.size = sizeof run, .tokens = reference.ids, .token_count = reference.count};
        ASSERT_FAILS(tenon_evaluate(context, &run, 1, sizeof run, &error), TENON_ERR_DEVICE,
                     "device remote:0 (backend remote): the cable came loose");
        cr_assert_eq(tenon_sequence_length(context, 0), 60);
        cr_assert_leq(feed_reference(context, 0, &reference, 60, reference.count, 9), BOUND);
        tenon_context_free(context);
    }
}

static int32_t cancel_halfway(void *calls, uint64_t done_bytes, uint64_t total_bytes)
{
    ++*(int *)calls;
    return done_bytes > total_bytes / 2;
}

Test(devices, a_cancelled_load_frees_everything_and_can_be_tried_again)
{
    const struct remote_device *remote = connect_remote("", PLENTY);
    tenon_model *model = open_remotely("llama");
    int calls = 0;
    const tenon_context_options options = {.size = sizeof options, .progress = cancel_halfway, .progress_user = &calls};
    tenon_context *context = NULL;
    ASSERT_FAILS(tenon_context_create(model, &options, &context, &error), TENON_ERR_CANCELLED, "cancelled");
    cr_assert_gt(calls, 1);
    cr_assert_eq(remote->allocated, 0);

    const struct reference reference = read_reference(model_file("llama"));
    context = open_context(model, (tenon_context_options){.kv_type = "f32"});
    cr_assert_leq(feed_reference(context, 0, &reference, 0, reference.count, reference.count), BOUND);
    tenon_context_free(context);
    tenon_model_free(model);
}
