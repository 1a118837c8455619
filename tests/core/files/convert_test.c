/* Converting and adapters through the C API: progress, cancelling, failed allocations and saved sequences. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/host.h"
#include "host/references.h"
#include "support/allocations.h"
#include "support/paths.h"

struct watcher {
    uint64_t done;
    uint64_t total;
    int calls_left;
};

static int32_t watch(void *user, uint64_t done, uint64_t total)
{
    struct watcher *watcher = user;
    cr_assert(done > watcher->done && done <= total);
    *watcher = (struct watcher){done, total, watcher->calls_left - 1};
    return watcher->calls_left == 0;
}

Test(convert, progress_reaches_the_size_and_can_cancel)
{
    tenon_runtime *runtime = open_runtime(NULL);
    const char *model = model_file("qwen3/hf");
    const char *output = scratch_file("out.gguf");
    struct watcher watcher = {.calls_left = 5};
    const tenon_convert_options options = {.size = sizeof options, .progress = watch, .progress_user = &watcher};
    tenon_text *report = NULL;
    ASSERT_FAILS(tenon_convert(runtime, model, output, "Q8_0", &options, &report, &error), TENON_ERR_CANCELLED,
                 "cancelled");
    cr_assert(!report && access(output, F_OK) != 0);

    watcher = (struct watcher){0};
    ASSERT_OK(tenon_quantize(runtime, model, output, "Q8_0", &options, NULL, &error));
    size_t length = 0;
    read_whole_file(output, &length);
    cr_assert(watcher.done == length && watcher.total == length);
    tenon_runtime_free(runtime);
}

Test(convert, mistakes_in_the_call_are_errors)
{
    tenon_runtime *runtime = open_runtime(NULL);
    const char *model = model_file("llama/model.gguf");
    const char *output = scratch_file("out.gguf");
    ASSERT_FAILS(tenon_quantize(runtime, model, output, NULL, NULL, NULL, &error), TENON_ERR_INVALID, "NULL");
    const struct {
        tenon_convert_options options;
        const char *words;
    } cases[] = {
        {{.flags = 1 << 9}, "bits that mean nothing"},
        {{.override_count = 1}, "the overrides are NULL"},
        {{.override_count = 1, .overrides = &(tenon_type_override){NULL, "F16"}}, "has no pattern"},
        {{.override_count = 1, .overrides = &(tenon_type_override){"attn", NULL}}, "of the type \"\""},
        {{.adapter_count = 1}, "the adapters are NULL"},
        {{.adapter_count = 1, .adapters = &(tenon_adapter){NULL, 1}}, "path is empty"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        tenon_convert_options options = cases[i].options;
        options.size = sizeof options;
        ASSERT_FAILS(tenon_convert(runtime, model, output, NULL, &options, NULL, &error), TENON_ERR_INVALID,
                     cases[i].words);
    }
    tenon_runtime_free(runtime);
}

/* Every allocation at first, and then ever fewer. */
Test(convert, a_failed_allocation_leaves_no_file_and_no_other_bytes)
{
    tenon_runtime *runtime = open_runtime(NULL);
    const char *model = model_file("llama/hf");
    const char *output = scratch_file("out.gguf");
    const tenon_adapter adapter = {model_file("lora/llama/peft"), 1};
    const tenon_convert_options options = {
        .size = sizeof options, .threads = 1, .adapters = &adapter, .adapter_count = 1};
    ASSERT_OK(tenon_convert(runtime, model, output, "Q4_0", &options, NULL, &error));
    size_t length = 0;
    const char *whole = read_whole_file(output, &length);

    long successes = 0;
    for (bool failed = true; failed; successes += 1 + successes / 100) {
        unlink(output);
        tenon_error *error = NULL;
        tenon_text *report = NULL;
        fail_allocation(successes);
        const tenon_status status = tenon_convert(runtime, model, output, "Q4_0", &options, &report, &error);
        failed = allocation_failed();
        if (status == TENON_OK)
            cr_assert_arr_eq(read_whole_file(output, NULL), whole, length, "allocation %ld", successes);
        else
            cr_assert(failed && status == TENON_ERR_NO_MEMORY && access(output, F_OK) != 0, "allocation %ld: %s",
                      successes, tenon_error_cause(error));
        tenon_text_free(report);
        tenon_error_free(error);
    }
    cr_assert_gt(successes, 30);
    tenon_runtime_free(runtime);
}

static tenon_context *open_variant(tenon_runtime *runtime, double scale, const char *quant)
{
    const tenon_adapter adapter = {model_file("lora/llama/adapter.gguf"), scale};
    const tenon_model_options options = {
        .size = sizeof options, .device = "cpu", .adapters = &adapter, .adapter_count = 1, .quant = quant};
    tenon_model *model = NULL;
    ASSERT_OK(tenon_model_open(runtime, model_file("llama/model.gguf"), &options, &model, &error));
    return open_sole_context(model, (tenon_context_options){.length = 64});
}

Test(convert, a_saved_sequence_belongs_to_its_adapters_and_mix)
{
    tenon_runtime *runtime = open_runtime(NULL);
    tenon_context *contexts[] = {open_variant(runtime, 1, NULL), open_variant(runtime, 1, NULL),
                                 open_variant(runtime, 0.5, NULL), open_variant(runtime, 1, "F16")};
    const struct reference reference = read_reference(model_file("lora/llama"));
    cr_assert_lt(feed_reference(contexts[0], 0, &reference, 0, 4, 4), 5e-3);
    static char saved[1 << 16];
    uint64_t length = 0;
    ASSERT_OK(tenon_sequence_save(contexts[0], 0, saved, sizeof saved, &length, &error));
    for (size_t i = 0; i < TENON_COUNT(contexts); i++) {
        cr_assert_eq(tenon_sequence_restore(contexts[i], 0, saved, length, NULL) == TENON_OK, i < 2);
        tenon_context_free(contexts[i]);
    }
    tenon_runtime_free(runtime);
}
