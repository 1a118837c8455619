/* Placement, transfers and the plan, on a device that is not the host. */
#include <dlfcn.h>
#include <string.h>

#include "host/host.h"
#include "host/plugins/remote.h"
#include "support/paths.h"

#define BOUND 1e-4
#define PLENTY (UINT64_C(1) << 30)

static const void *table_of(const char *plugin, const char *name)
{
    void *library = dlopen(build_file(plugin), RTLD_NOW);
    cr_assert_not_null(library);
    const void *(*table)(const char *) = NULL;
    *(void **)&table = dlsym(library, "tenon_plugin_table");
    return table(name);
}

static struct remote_control *connect_remote(const char *declined, uint64_t memory)
{
    struct remote_control *control =
        (struct remote_control *)table_of("tests/host/plugins/backend-remote.so", REMOTE_CONTROL_TABLE);
    *control = (struct remote_control){.cpu = table_of("lib/tenon/backend-cpu.so", TENON_BACKEND_TABLE),
                                       .declined = declined,
                                       .memory = memory,
                                       .runs_before_failure = -1};
    return control;
}

static tenon_model *open_remotely(const char *folder)
{
    tenon_runtime *runtime = open_runtime(build_file("tests/host/plugins"));
    const tenon_model_options options = {
        .size = sizeof options, .device = "remote:0", .threads = 1, .device_layers = TENON_ALL_LAYERS};
    tenon_model *model = NULL;
    ASSERT_OK(tenon_model_open(runtime, format_text("%s/model.gguf", folder), &options, &model, &error));
    tenon_runtime_free(runtime);
    return model;
}

static void check_split(const char *name, const char *declined)
{
    const struct remote_control *control = connect_remote(declined, PLENTY);
    const char *folder = source_file(format_text("tests/models/%s", name));
    const struct reference reference = read_reference(folder);
    tenon_model *model = open_remotely(folder);
    cr_assert_eq(control->allocated, 0, "opening a model allocates nothing");

    tenon_context *context = open_context(
        model, (tenon_context_options){.length = 256, .step_tokens = 16, .step_outputs = 5, .kv_type = "f32"});
    cr_assert_eq(control->allocated, (uint64_t)planned_bytes(context, "remote:0", "total"));
    cr_assert_leq(feed_reference(context, 0, &reference, 0, reference.count, 23), BOUND, "%s without %s", name,
                  declined);
    tenon_context_free(context);
    tenon_model_free(model);
    cr_assert_eq(control->allocated, 0);
}

Test(devices, only_tables_stay_on_the_host_if_the_device_knows_every_operation)
{
    check_split("gemma4-e", "");
    cr_assert_str_empty(notices());
}

Test(devices, declined_nodes_run_on_the_host_with_a_notice)
{
    check_split("qwen3", "rope/1");
    cr_assert_not_null(strstr(notices(), "on the host instead of remote:0, the first being rope/1"), "%s", notices());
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
        struct remote_control *control = connect_remote("", PLENTY);
        const char *folder = source_file(format_text("tests/models/%s", names[i]));
        const struct reference reference = read_reference(folder);
        tenon_model *model = open_remotely(folder);
        tenon_context *context = open_context(model, (tenon_context_options){.step_tokens = 30, .kv_type = "f32"});

        control->runs_before_failure = 2;
        const tenon_run run = {.size = sizeof run, .tokens = reference.ids, .token_count = reference.count};
        ASSERT_FAILS(tenon_evaluate(context, &run, 1, sizeof run, &error), TENON_ERR_DEVICE,
                     "device remote:0 (backend remote): the cable came loose");
        cr_assert_eq(tenon_sequence_length(context, 0), 60);
        cr_assert_leq(feed_reference(context, 0, &reference, 60, reference.count, 9), BOUND);
        tenon_context_free(context);
        tenon_model_free(model);
    }
}

Test(devices, a_fixed_context_is_refused_with_the_numbers_and_an_open_one_is_fitted)
{
    struct remote_control *control = connect_remote("", PLENTY);
    tenon_model *model = open_remotely(source_file("tests/models/qwen3"));
    const uint32_t trained = tenon_model_trained_length(model);
    tenon_context *context = open_context(model, (tenon_context_options){.length = trained / 2});
    control->memory = control->allocated;
    tenon_context_free(context);

    const tenon_context_options fixed = {.size = sizeof fixed, .length = trained};
    ASSERT_FAILS(tenon_context_create(model, &fixed, &context, &error), TENON_ERR_NO_MEMORY,
                 format_text("with a context of %u tokens and 2 of 2 layers off the host, remote:0 needs", trained));
    cr_assert_null(context);

    context = open_context(model, (tenon_context_options){0});
    cr_assert_eq(tenon_context_length(context), trained / 2);
    cr_assert_not_null(strstr(notices(), "do not fit in memory"));
    tenon_context_free(context);
    tenon_model_free(model);
}

static int32_t cancel_halfway(void *calls, uint64_t done_bytes, uint64_t total_bytes)
{
    ++*(int *)calls;
    return done_bytes > total_bytes / 2;
}

Test(devices, a_cancelled_load_frees_everything_and_can_be_tried_again)
{
    const struct remote_control *control = connect_remote("", PLENTY);
    const char *folder = source_file("tests/models/llama");
    tenon_model *model = open_remotely(folder);
    int calls = 0;
    const tenon_context_options options = {.size = sizeof options, .progress = cancel_halfway, .progress_user = &calls};
    tenon_context *context = NULL;
    ASSERT_FAILS(tenon_context_create(model, &options, &context, &error), TENON_ERR_CANCELLED, "cancelled");
    cr_assert_gt(calls, 1);
    cr_assert_eq(control->allocated, 0);

    const struct reference reference = read_reference(folder);
    context = open_context(model, (tenon_context_options){.kv_type = "f32"});
    cr_assert_leq(feed_reference(context, 0, &reference, 0, reference.count, reference.count), BOUND);
    tenon_context_free(context);
    tenon_model_free(model);
}
