/* Gemma 4 31B with its draft and its projector on a card of 32 GB. */
#include "core/graph/fit/gemma_31b.h"
#include "core/graph/fit/plans.h"
#include "model/damage/damage.h"
#include "sdk/fault.h"

#define CARD (32 * GIB)

/* The files are holes, and reading 20 GB of zeros would only take time. */
uint32_t __wrap_damage_screen(const tenon_type *type, const void *rows, uint64_t bytes); // NOLINT
uint32_t __wrap_damage_screen(const tenon_type *type, const void *rows, uint64_t bytes)  // NOLINT
{
    (void)type, (void)rows, (void)bytes;
    return 0;
}

static struct remote_device *connect_card(uint64_t memory)
{
    const struct remote_device devices[] = {
        {.name = "remote:0", .memory = memory, .reserve = 300 * MIB, .is_hollow = true},
        {.name = "cpu", .flags = TENON_DEVICE_HOST_POOL, .memory = 64 * GIB, .is_hollow = true}};
    return connect_remotes(devices, TENON_COUNT(devices));
}

static struct order order_all_three(void)
{
    return (struct order){write_gemma_model(),
                          {.draft = write_gemma_draft(), .projector = write_gemma_projector(), .allow_zeros = 1},
                          {.sequences = 5}};
}

static uint64_t weights_of(const json_t *plan, const char *part)
{
    return number_of(json_object_get(json_array_get(json_object_get(plan, "devices"), 0), part), "weights");
}

Test(companions, the_fitted_context_leaves_room_for_all_three)
{
    const struct remote_device *devices = connect_card(CARD);
    struct order order = order_all_three();
    const json_t *alone = plan_of(&(struct order){order.path, {0}, order.context});

    tenon_model *model = open_remote_model(order.path, order.model);
    tenon_context *context = open_context(model, order.context);
    tenon_text *text = NULL;
    ASSERT_OK(tenon_context_plan(context, &text, &error));
    const json_t *plan = read_plan(text);

    cr_assert_lt(number_of(plan, "context"), number_of(alone, "context"));
    cr_assert_eq(on_device(plan, "remote:0", "layers"), GEMMA_LAYERS);
    cr_assert_gt(number_of(plan, "draft_tokens"), 0);
    cr_assert_gt(weights_of(plan, "draft"), 470 * MIB);
    cr_assert_gt(weights_of(plan, "projector"), 1000 * MIB);
    cr_assert_eq(devices[0].allocated, on_device(plan, "remote:0", "buffers"));
    cr_assert_eq(devices[1].allocated, on_device(plan, "cpu", "buffers"));
    cr_assert_gt(devices[0].allocated, CARD - GIB);

    tenon_context_free(context);
    tenon_model_free(model);
    cr_assert_eq(devices[0].allocated, 0);
}

Test(companions, a_context_that_leaves_no_room_for_them_is_refused_with_the_numbers)
{
    connect_card(CARD);
    struct order order = order_all_three();
    order.context.length = (uint32_t)number_of(plan_of(&(struct order){order.path, {0}, order.context}), "context");
    order.context.kv_type = "f16";
    order.model.device_layers = TENON_ALL_LAYERS;
    const json_t *plan = NULL;
    ASSERT_FAILS(try_plan(&order, &plan, &error), TENON_ERR_NO_MEMORY, "draft");
}
