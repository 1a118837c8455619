/* What gives way when memory is short, and in which order. */
#include <sys/resource.h>

#include "core/graph/fit/large_model.h"
#include "core/graph/fit/plans.h"
#include "host/models.h"
#include "support/texts.h"

#define VAST (64 * GIB)

static struct large_model large;

static void write_model(void)
{
    large = write_large_model();
}

TestSuite(fitting, .init = write_model);

static struct remote_device host_with(uint64_t free_bytes)
{
    return (struct remote_device){.name = "cpu", .flags = TENON_DEVICE_HOST_POOL, .memory = free_bytes + HEADROOM};
}

static void connect_host(uint64_t free_bytes)
{
    const struct remote_device host = host_with(free_bytes);
    connect_remotes(&host, 1);
}

static struct remote_device *connect_pair(uint64_t first, uint64_t second)
{
    const struct remote_device devices[] = {
        {.name = "remote:0", .memory = first}, {.name = "remote:1", .memory = second}, host_with(VAST)};
    return connect_remotes(devices, TENON_COUNT(devices));
}

static struct remote_device *connect_single(uint64_t memory)
{
    const struct remote_device devices[] = {{.name = "remote:0", .memory = memory}, host_with(VAST)};
    return connect_remotes(devices, TENON_COUNT(devices));
}

static uint64_t total_for(const char *device, tenon_model_options model, uint32_t length)
{
    return on_device(plan_of(&(struct order){large.path, model, {.length = length}}), device, "total");
}

static void assert_near(uint64_t bytes, uint64_t expected, double share)
{
    cr_assert_float_eq((double)bytes, (double)expected, share * (double)expected, "%zu is not near %zu", (size_t)bytes,
                       (size_t)expected);
}

static uint64_t peak_resident_bytes(void)
{
    struct rusage usage;
    cr_assert_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return (uint64_t)usage.ru_maxrss * KIB;
}

Test(fitting, a_plan_comes_from_the_header_alone)
{
    const struct remote_device *remote = connect_single(VAST);
    const uint64_t before = peak_resident_bytes();
    const json_t *plan = plan_of(&(struct order){large.path, .context.length = 1000});
    cr_assert_lt(peak_resident_bytes() - before, 48 * MIB);
    cr_assert_eq(remote[0].weight_bytes + remote[1].weight_bytes, 0);

    assert_near(on_device(plan, "remote:0", "weights"), large.weight_bytes, 0.02);
    assert_near(on_device(plan, "remote:0", "state"), 1024 * LARGE_TOKEN_BYTES, 0.001);
    cr_assert_eq(on_device(plan, "cpu", "tables"), large.table_bytes);
    cr_assert_eq(on_device(plan, "cpu", "weights"), 0);
}

Test(fitting, the_default_context_does_not_grow_with_the_memory)
{
    connect_host(VAST);
    const json_t *plan = plan_of(&(struct order){.path = large.path});
    cr_assert_eq(number_of(plan, "context"), 8192);
    cr_assert(concedes_nothing(plan));

    tenon_model *model = open_remote_model(family_file("llama"), (tenon_model_options){0});
    tenon_context *context = open_context(model, (tenon_context_options){0});
    cr_assert_eq(tenon_context_length(context), tenon_model_trained_length(model));
    tenon_context_free(context);
    tenon_model_free(model);
}

Test(fitting, sequences_do_not_divide_the_context)
{
    connect_host(VAST);
    const json_t *plan = plan_of(&(struct order){large.path, .context = {.length = 4096, .sequences = 5}});
    cr_assert_eq(number_of(plan, "context"), 4096);
    assert_near(on_device(plan, "cpu", "state"), LARGE_TOKEN_BYTES * 5 * 4096, 0.001);
}

Test(fitting, an_open_context_is_the_longest_that_a_budget_allows)
{
    connect_host(VAST);
    tenon_budget budget = {"cpu", total_for("cpu", (tenon_model_options){0}, 3008)};
    const struct order order = {large.path, .model = {.budgets = &budget, .budget_count = 1}};
    const json_t *plan = plan_of(&order);
    cr_assert_eq(number_of(plan, "context"), 3008);
    cr_assert_eq(on_device(plan, "cpu", "available"), budget.bytes);
    cr_assert(concedes(plan, "the context is 3008 tokens, because 8192 do not fit"));
    budget.bytes--;
    cr_assert_eq(number_of(plan_of(&order), "context"), 3008 - 64);
}

Test(fitting, a_budget_may_be_anything)
{
    connect_host(MIB);
    tenon_budget budget = {"cpu", UINT64_MAX};
    const struct order order = {
        large.path, .model = {.budgets = &budget, .budget_count = 1}, {.length = LARGE_TRAINED_LENGTH}};
    const json_t *plan = plan_of(&order);
    cr_assert_gt(on_device(plan, "cpu", "total"), 8 * GIB);
    budget.bytes = 0;
    ASSERT_FAILS(try_plan(&order, &plan, &error), TENON_ERR_NO_MEMORY, "but its budget is 0 KiB");
}

Test(fitting, the_host_keeps_some_room_for_the_process_itself)
{
    connect_host(VAST);
    const uint64_t total = total_for("cpu", (tenon_model_options){0}, 2048);
    connect_host(total);
    const json_t *plan = plan_of(&(struct order){.path = large.path});
    cr_assert_eq(number_of(plan, "context"), 2048);
    cr_assert_eq(on_device(plan, "cpu", "available"), total);
}

Test(fitting, the_context_shrinks_to_4096_before_experts_move_and_they_before_layers)
{
    const tenon_model_options no_experts = {.host_expert_layers = TENON_ALL_LAYERS};
    connect_single(VAST);
    const uint64_t whole = total_for("remote:0", (tenon_model_options){0}, 4096);
    const uint64_t without_experts = total_for("remote:0", no_experts, 4096);
    const struct order order = {.path = large.path};

    connect_single(whole);
    const json_t *plan = plan_of(&order);
    cr_assert_eq(number_of(plan, "context"), 4096);
    cr_assert_eq(number_of(plan, "host_expert_layers"), 0);

    connect_single(whole - 1);
    plan = plan_of(&order);
    cr_assert_gt(number_of(plan, "context"), 4096, "the room that the experts leave goes back to the context");
    cr_assert(concedes(plan, "the experts of 1 of 32 layers stay on the host"));

    connect_single(without_experts);
    plan = plan_of(&order);
    cr_assert_eq(on_device(plan, "remote:0", "layers"), LARGE_LAYERS);
    cr_assert_eq(number_of(plan, "host_expert_layers"), LARGE_LAYERS);

    connect_single(without_experts - 1);
    cr_assert(concedes(plan_of(&order), "1 of 32 layers run on the host"));

    connect_single(KIB);
    cr_assert(concedes(plan_of(&order), "32 of 32 layers run on the host"));
}

Test(fitting, a_second_device_joins_only_when_the_first_is_too_small)
{
    const struct order order = {.path = large.path};
    connect_pair(VAST, VAST);
    cr_assert_eq(json_array_size(json_object_get(plan_of(&order), "devices")), 2);

    connect_pair(2 * GIB, 6 * GIB);
    const json_t *plan = plan_of(&order);
    cr_assert(concedes(plan, "other devices join remote:0"));
    cr_assert_eq(number_of(plan, "context"), 8192);
    cr_assert_eq(on_device(plan, "remote:0", "layers"), 8);
    cr_assert_eq(on_device(plan, "remote:1", "layers"), 24);

    plan = plan_of(&(struct order){large.path, .model = {.device = "remote:0"}});
    cr_assert_eq(on_device(plan, "remote:1", "layers"), 0);
    cr_assert(concedes(plan, "the experts of"));
}

Test(fitting, other_programs_and_the_driver_take_their_share)
{
    struct remote_device *remote = connect_single(VAST);
    remote->reserve = 300 * MIB;
    remote->used_by_others = VAST - total_for("remote:0", (tenon_model_options){0}, 6400) - remote->reserve;
    const json_t *plan = plan_of(&(struct order){.path = large.path});
    cr_assert_eq(number_of(plan, "context"), 6400);
    cr_assert_eq(on_device(plan, "remote:0", "reserve"), remote->reserve);
}

Test(fitting, an_integrated_device_and_the_host_are_one_pool)
{
    struct remote_device *devices = connect_single(VAST);
    const tenon_model_options all = {.device_layers = TENON_ALL_LAYERS, .host_expert_layers = 16};
    const uint64_t both = total_for("remote:0", all, 4096) + total_for("cpu", all, 4096);
    const struct order order = {large.path, .model = all, .context = {.length = 4096}};
    const json_t *plan = NULL;

    /* Its own idea of what is free is not believed, since that leaves out cached files. */
    devices[0].flags = TENON_DEVICE_HOST_POOL;
    devices[0].used_by_others = VAST;
    devices[1] = host_with(both);
    cr_assert(concedes_nothing(plan_of(&order)));

    const tenon_budget budget = {"remote:0", both - 1};
    struct order bounded = order;
    bounded.model.budgets = &budget;
    bounded.model.budget_count = 1;
    ASSERT_FAILS(try_plan(&bounded, &plan, &error), TENON_ERR_NO_MEMORY,
                 format_text(": %zu bytes against %zu", (size_t)both, (size_t)both - 1));

    devices[1] = host_with(both * 3 / 4);
    ASSERT_FAILS(try_plan(&order, &plan, &error), TENON_ERR_NO_MEMORY, "cpu with remote:0 needs");
    devices[0].flags = 0;
    devices[0].used_by_others = 0;
    cr_assert(concedes_nothing(plan_of(&order)));
}

Test(fitting, checkpoints_go_before_the_context_shrinks)
{
    connect_host(VAST);
    struct order order = {family_file("qwen35moe"), .context.checkpoints = 2};
    const json_t *roomy = plan_of(&order);
    const tenon_budget budget = {"cpu", on_device(roomy, "cpu", "total")};
    order.model = (tenon_model_options){.budgets = &budget, .budget_count = 1};
    order.context.checkpoints = 0;
    const json_t *plan = plan_of(&order);
    cr_assert_eq(number_of(plan, "context"), number_of(roomy, "context"));
    cr_assert(concedes(plan, "checkpoints are cut to 2"));
}

Test(fitting, a_later_context_has_what_the_earlier_ones_leave)
{
    struct remote_device *remote = connect_single(VAST);
    const struct order order = {family_file("llama"), .context.length = 256};
    const json_t *alone = plan_of(&order);
    remote->memory = 2 * on_device(alone, "remote:0", "total") - on_device(alone, "remote:0", "weights");

    tenon_model *model = open_remote_model(order.path, order.model);
    tenon_context *first = open_context(model, order.context);
    tenon_context *second = open_context(model, order.context);
    cr_assert_eq(remote->allocated, remote->memory);
    tenon_context *third = NULL;
    ASSERT_FAILS(tenon_context_create(model, NULL, &third, &error), TENON_ERR_NO_MEMORY, "other contexts");
    tenon_context_free(first);
    tenon_context_free(open_context(model, order.context));
    tenon_context_free(second);
    tenon_model_free(model);
}
