/* On random machines, with random wishes: a plan honours them and fits, or else every suggestion does. */
#include <stdlib.h>
#include <string.h>

#include "core/graph/fit/large_model.h"
#include "core/graph/fit/plans.h"
#include "host/models.h"
#include "sdk/checked.h"
#include "support/random.h"
#include "support/texts.h"

#define DEVICE_COUNT 3
#define HOST 2
#define LARGE_TRIALS 100
#define SMALL_TRIALS 40

enum change { LENGTH, SEQUENCES, CACHE, STEP, SPLIT, LAYERS, EXPERTS, CHANGE_COUNT };

static const char *const suggestions[CHANGE_COUNT] = {
    [LENGTH] = "a context of ", [SEQUENCES] = " sequence",     [CACHE] = "a cache of type q8_0", [STEP] = "steps of ",
    [LAYERS] = " layers off",   [EXPERTS] = "the experts of ", [SPLIT] = "a split of "};

struct trial {
    struct order order;
    struct remote_device *devices;
    tenon_budget budget; /* of the host */
    float split[2];
    bool allocates;
};

struct tally {
    uint32_t plans;
    uint32_t changes[CHANGE_COUNT];
};

static uint32_t sometimes(uint64_t *seed, uint32_t value)
{
    return random_below(seed, 2) ? value : 0;
}

static uint32_t as_option(uint32_t count)
{
    return count == 0 ? TENON_ZERO : count;
}

/* `scale` is about what the model needs. */
static void draw_machine(struct trial *trial, uint64_t scale, uint64_t *seed)
{
    struct remote_device devices[DEVICE_COUNT] = {{.name = "remote:0"}, {.name = "remote:1"}, {.name = "cpu"}};
    for (int d = 0; d < DEVICE_COUNT; d++)
        devices[d].memory = scale / 64 * (1 + random_below(seed, 96));
    devices[0].reserve = scale / 64 * sometimes(seed, 1);
    devices[0].flags = random_below(seed, 5) == 0 ? TENON_DEVICE_HOST_POOL : 0;
    trial->budget = (tenon_budget){"cpu", devices[HOST].memory};
    devices[HOST].flags = TENON_DEVICE_HOST_POOL;
    devices[HOST].memory += HEADROOM;
    trial->devices = connect_remotes(devices, DEVICE_COUNT);
}

static void draw_wishes(struct trial *trial, uint32_t layers, uint32_t longest, uint64_t *seed)
{
    static const char *const names[] = {NULL, NULL, "remote:0", "remote:0,remote:1", "cpu"};
    tenon_model_options *model = &trial->order.model;
    model->device = names[random_below(seed, TENON_COUNT(names))];
    model->device_layers = sometimes(seed, as_option(random_below(seed, layers + 1)));
    model->host_expert_layers = sometimes(seed, as_option(random_below(seed, layers + 1)));
    model->budgets = &trial->budget;
    model->budget_count = sometimes(seed, 1);
    trial->split[0] = (float)random_below(seed, 4);
    trial->split[1] = (float)(1 + random_below(seed, 3));
    model->split = trial->split;
    model->split_count = !model->device || strchr(model->device, ',') ? sometimes(seed, 2) : 0;

    tenon_context_options *context = &trial->order.context;
    context->length = sometimes(seed, 1 + random_below(seed, longest));
    context->sequences = sometimes(seed, 1 + random_below(seed, 4));
    context->step_tokens = sometimes(seed, 1 + random_below(seed, 100));
    context->checkpoints = sometimes(seed, as_option(random_below(seed, 4)));
}

static void check_wish(uint32_t option, uint64_t planned)
{
    if (option != 0)
        cr_assert_eq(planned, option == TENON_ZERO ? 0 : option);
}

static void check_wishes(const struct order *order, const json_t *plan)
{
    check_wish(order->context.length, number_of(plan, "context"));
    check_wish(order->context.sequences, number_of(plan, "sequences"));
    check_wish(order->context.checkpoints, number_of(plan, "checkpoints"));
    if (!order->model.device || strcmp(order->model.device, "cpu") != 0)
        check_wish(order->model.device_layers, number_of(plan, "layers") - on_device(plan, "cpu", "layers"));
}

static void check_rooms(const struct trial *trial, const json_t *plan)
{
    uint64_t pool = on_device(plan, "cpu", "total");
    if (concedes(plan, "read from the disk again")) {
        cr_assert_eq(trial->order.model.budget_count, 0);
        pool -= on_device(plan, "cpu", "mapped");
    }
    for (const struct remote_device *device = trial->devices; device < trial->devices + HOST; device++) {
        const uint64_t bytes = on_device(plan, device->name, "total") + on_device(plan, device->name, "reserve");
        cr_assert_leq(bytes, device->memory);
        pool += device->flags & TENON_DEVICE_HOST_POOL ? bytes : 0;
    }
    cr_assert_leq(pool, trial->budget.bytes);
}

static void check_allocations(const struct trial *trial, const struct order *order, const json_t *plan)
{
    tenon_model *model = open_remote_model(order->path, order->model);
    tenon_context *context = open_context(model, order->context);
    const tenon_run run = {.size = sizeof run, .tokens = &(int32_t){1}, .token_count = 1};
    ASSERT_OK(tenon_evaluate(context, &run, 1, sizeof run, &error));
    for (int d = 0; d < DEVICE_COUNT; d++)
        cr_assert_eq(trial->devices[d].allocated, on_device(plan, trial->devices[d].name, "buffers"));
    tenon_context_free(context);
    tenon_model_free(model);
}

static void check_plan(const struct trial *trial, const struct order *order, const json_t *plan)
{
    check_wishes(order, plan);
    check_rooms(trial, plan);
    if (trial->allocates)
        check_allocations(trial, order, plan);
}

/* `split` is room for the order's. */
static enum change follow(const char *suggestion, struct order *order, float *split)
{
    enum change change = LENGTH;
    while (change < CHANGE_COUNT && !strstr(suggestion, suggestions[change]))
        change++;
    cr_assert_lt(change, CHANGE_COUNT, "%s", suggestion);
    char *rest = NULL;
    const uint32_t number = (uint32_t)strtoul(strpbrk(suggestion, "0123456789"), &rest, 10);
    uint32_t *const counts[CHANGE_COUNT] = {[LENGTH] = &order->context.length,
                                            [SEQUENCES] = &order->context.sequences,
                                            [STEP] = &order->context.step_tokens,
                                            [LAYERS] = &order->model.device_layers,
                                            [EXPERTS] = &order->model.host_expert_layers};
    if (counts[change]) {
        *counts[change] = as_option(number);
    } else if (change == CACHE) {
        order->context.kv_type = "q8_0";
    } else {
        split[0] = (float)number;
        split[1] = strtof(rest + 1, NULL);
        order->model.split = split;
        if (strstr(suggestion, suggestions[LAYERS]))
            order->model.device_layers = (uint32_t)(split[0] + split[1]);
    }
    return change;
}

static void check_suggestions(const struct trial *trial, const tenon_error *refusal, struct tally *tally)
{
    const char *cause = tenon_error_cause(refusal);
    cr_assert_eq(tenon_error_code(refusal), TENON_ERR_NO_MEMORY, "%s", cause);
    const char *numbers = strrchr(cause, ':') + 1;
    cr_assert_gt(strtoull(numbers, NULL, 10), strtoull(strrchr(numbers, ' '), NULL, 10), "%s", cause);

    char *list = strstr(format_text("%s", tenon_error_remedy(refusal)), "this would fit: ");
    for (const char *suggestion = strsep(&list, ";"); suggestion; suggestion = strsep(&list, ";")) {
        struct order order = trial->order;
        float split[2];
        tally->changes[follow(suggestion, &order, split)]++;
        const json_t *plan = NULL;
        tenon_error *error = NULL;
        const tenon_status status = try_plan(&order, &plan, &error);
        cr_assert_eq(status, TENON_OK, "\"%s\" came with \"%s\", and led to: %s", cause, suggestion,
                     tenon_error_cause(error));
        check_plan(trial, &order, plan);
    }
}

static void run_trial(const struct trial *trial, struct tally *tally)
{
    const json_t *plan = NULL;
    tenon_error *error = NULL;
    if (try_plan(&trial->order, &plan, &error) == TENON_OK) {
        check_plan(trial, &trial->order, plan);
        tally->plans++;
    } else {
        check_suggestions(trial, error, tally);
    }
    tenon_error_free(error);
}

Test(refusals, of_a_large_model)
{
    const char *path = write_large_model().path;
    struct tally tally = {0};
    for (uint64_t number = 0; number < LARGE_TRIALS; number++) {
        uint64_t seed = number;
        struct trial trial = {.order.path = path};
        draw_machine(&trial, 1500 * MIB, &seed);
        draw_wishes(&trial, LARGE_LAYERS, 30000, &seed);
        run_trial(&trial, &tally);
    }
    cr_assert_gt(tally.plans, 20);
    for (int change = 0; change < CHANGE_COUNT; change++)
        cr_assert_gt(tally.changes[change], 0, "no refusal suggested \"%s\"", suggestions[change]);
}

Test(refusals, of_every_architecture_with_the_plans_carried_out)
{
    for (int f = 0; f < FAMILY_COUNT; f++) {
        connect_remote("", PLENTY);
        const json_t *roomy = plan_of(&(struct order){family_file(families[f]), .context.length = 128});
        struct tally tally = {0};
        for (uint64_t number = 0; number < SMALL_TRIALS; number++) {
            uint64_t seed = number * FAMILY_COUNT + (uint64_t)f;
            struct trial trial = {.order.path = family_file(families[f]), .allocates = true};
            draw_machine(&trial, on_device(roomy, "remote:0", "total"), &seed);
            draw_wishes(&trial, (uint32_t)number_of(roomy, "layers"), 256, &seed);
            run_trial(&trial, &tally);
        }
        cr_assert_gt(tally.plans, 0);
        cr_assert_gt(tally.changes[LENGTH], 0);
    }
}
