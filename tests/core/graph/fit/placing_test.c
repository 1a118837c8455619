/* Wherever the layers and experts are put, the logits are the CPU's and the allocations are the plan's. */
#include <stdlib.h>

#include "core/graph/fit/plans.h"
#include "host/models.h"
#include "host/references.h"
#include "support/paths.h"

#define DEVICE_COUNT 4
#define ALL_THREE "remote:0,remote:1,remote:2"

static const tenon_context_options options = {.length = 256, .step_tokens = 16, .step_outputs = 16, .kv_type = "f32"};

static struct remote_device *connect_three(void)
{
    const struct remote_device devices[] = {{.name = "remote:0", .memory = PLENTY},
                                            {.name = "remote:1", .memory = PLENTY},
                                            {.name = "remote:2", .memory = PLENTY}};
    return connect_remotes(devices, TENON_COUNT(devices));
}

static float *logits_of(tenon_context *context, const struct reference *reference)
{
    float *logits = calloc((size_t)reference->count * reference->width, sizeof *logits);
    const tenon_run run = {.size = sizeof run,
                           .tokens = reference->ids,
                           .token_count = reference->count,
                           .logit_rows = reference->count,
                           .logits = logits};
    ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    return logits;
}

static float *logits_on_the_cpu(const char *family, const struct reference *reference)
{
    tenon_model *model = open_model(family_file(family));
    tenon_context *context = open_context(model, options);
    float *logits = logits_of(context, reference);
    tenon_context_free(context);
    tenon_model_free(model);
    return logits;
}

/* Returns the plan that was followed. */
static const json_t *check_placement(const char *family, tenon_model_options wishes)
{
    const struct remote_device *devices = connect_three();
    const json_t *foreseen = plan_of(&(struct order){family_file(family), wishes, options});
    tenon_model *model = open_remote_model(family_file(family), wishes);
    tenon_context *context = open_context(model, options);
    tenon_text *text = NULL;
    ASSERT_OK(tenon_context_plan(context, &text, &error));
    const json_t *plan = read_plan(text);
    cr_assert(json_equal(plan, foreseen));

    struct reference reference = read_reference(model_file(family));
    float *expected = logits_on_the_cpu(family, &reference);
    float *logits = logits_of(context, &reference);
    reference.logits = expected;
    const double difference = logit_error(&reference, logits, 0, reference.count);
    cr_assert_eq(difference, 0, "%s differs by %g", family, difference);
    for (int d = 0; d < DEVICE_COUNT; d++) {
        cr_assert_eq(devices[d].allocated, on_device(plan, devices[d].name, "buffers"));
        cr_assert_eq(devices[d].run_count > 0, on_device(plan, devices[d].name, "nodes") > 0);
    }

    free(logits);
    free(expected);
    tenon_context_free(context);
    tenon_model_free(model);
    for (int d = 0; d < DEVICE_COUNT; d++)
        cr_assert_eq(devices[d].allocated + devices[d].open_count, 0);
    return plan;
}

Test(placing, any_number_of_layers_off_the_host)
{
    for (int f = 0; f < FAMILY_COUNT; f++) {
        const json_t *plan = check_placement(families[f], (tenon_model_options){.device_layers = TENON_ZERO});
        const uint64_t layers = number_of(plan, "layers");
        cr_assert_eq(on_device(plan, "cpu", "layers"), layers);
        for (uint32_t count = 1; count <= layers; count++) {
            plan = check_placement(families[f], (tenon_model_options){.device_layers = count});
            cr_assert_eq(on_device(plan, "remote:0", "layers"), count);
            cr_assert_eq(on_device(plan, "cpu", "layers"), layers - count);
        }
        plan = check_placement(families[f], (tenon_model_options){.device_layers = 99});
        cr_assert_eq(on_device(plan, "remote:0", "layers"), layers);
    }
}

Test(placing, layers_are_split_over_devices)
{
    for (int f = 0; f < FAMILY_COUNT; f++) {
        const tenon_model_options wishes = {.split = (const float[]){1, 0, 1}, .split_count = 3};
        const json_t *plan = check_placement(families[f], wishes);
        cr_assert_eq(on_device(plan, "remote:1", "total"), 0);
        cr_assert_eq(on_device(plan, "remote:2", "layers"), number_of(plan, "layers") / 2);
        cr_assert_eq(on_device(plan, "cpu", "layers"), 0);
    }
}

Test(placing, layers_that_share_a_cache_may_lie_on_four_devices)
{
    const tenon_model_options wishes = {.device = "remote:2,remote:0,remote:1",
                                        .device_layers = 4,
                                        .split = (const float[]){2, 1, 1},
                                        .split_count = 3};
    const json_t *plan = check_placement("gemma4-e", wishes);
    cr_assert_eq(on_device(plan, "cpu", "layers"), 1);
    cr_assert_eq(on_device(plan, "remote:2", "layers"), 2);
    cr_assert_eq(on_device(plan, "remote:0", "layers"), 1);
    cr_assert_eq(on_device(plan, "remote:1", "layers"), 1);
}

Test(placing, experts_stay_on_the_host)
{
    static const char *const mixtures[] = {"mixtral", "qwen35moe", "gemma4-moe", "gptoss"};
    for (size_t m = 0; m < TENON_COUNT(mixtures); m++) {
        const json_t *before = check_placement(mixtures[m], (tenon_model_options){.host_expert_layers = TENON_ZERO});
        for (uint32_t count = 1; count <= number_of(before, "layers"); count++) {
            const json_t *plan = check_placement(mixtures[m], (tenon_model_options){.host_expert_layers = count});
            cr_assert_eq(number_of(plan, "host_expert_layers"), count);
            cr_assert_lt(on_device(plan, "remote:0", "weights"), on_device(before, "remote:0", "weights"));
            cr_assert_gt(on_device(plan, "cpu", "weights"), on_device(before, "cpu", "weights"));
            cr_assert_eq(on_device(plan, "cpu", "state"), 0);
            before = plan;
        }
        check_placement(mixtures[m], (tenon_model_options){.device = ALL_THREE, .host_expert_layers = 99});
    }
    const json_t *dense = check_placement("llama", (tenon_model_options){.host_expert_layers = 99});
    cr_assert_eq(number_of(dense, "host_expert_layers"), 0);
}

static void refuses(tenon_model_options wishes, tenon_status code, const char *words)
{
    const struct remote_device *devices = connect_three();
    tenon_model *model = NULL;
    ASSERT_FAILS(try_remote_model(family_file("llama"), wishes, &model, &error), code, words);
    for (int d = 0; d < DEVICE_COUNT; d++)
        cr_assert_eq(devices[d].open_count, 0);
}

Test(placing, wishes_that_make_no_sense_are_refused)
{
    const float shares[] = {1, 1, 1, 1, -1, 0};
    refuses((tenon_model_options){.device = "remote:0,remote:0"}, TENON_ERR_INVALID, "named twice");
    refuses((tenon_model_options){.device = "remote:0,cpu"}, TENON_ERR_INVALID, "one of several");
    refuses((tenon_model_options){.device = "remote:0,remote:7"}, TENON_ERR_NOT_FOUND, "remote:7");
    refuses((tenon_model_options){.split = shares, .split_count = 4}, TENON_ERR_INVALID, "4 shares");
    refuses((tenon_model_options){.device = ALL_THREE, .split = shares, .split_count = 2}, TENON_ERR_INVALID,
            "2 shares");
    refuses((tenon_model_options){.split = shares + 2, .split_count = 3}, TENON_ERR_INVALID, "not negative");
    refuses((tenon_model_options){.split = shares + 5, .split_count = 1}, TENON_ERR_INVALID, "not all zero");
    refuses((tenon_model_options){.split_count = 2}, TENON_ERR_INVALID, "NULL");
    refuses((tenon_model_options){.split = shares, .split_count = 17}, TENON_ERR_LIMIT, "at most 16");

    const tenon_budget budgets[] = {{"cpu", GIB}, {"cpu", GIB}, {"remote:7", GIB}, {NULL, GIB}};
    refuses((tenon_model_options){.budgets = budgets, .budget_count = 2}, TENON_ERR_INVALID, "two budgets");
    refuses((tenon_model_options){.budgets = budgets + 2, .budget_count = 1}, TENON_ERR_NOT_FOUND, "remote:7");
    refuses((tenon_model_options){.budgets = budgets + 3, .budget_count = 1}, TENON_ERR_INVALID, "NULL");
    refuses((tenon_model_options){.budget_count = 1}, TENON_ERR_INVALID, "NULL");
}
