#include "graph/plan/plan.h"

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

/* A draft that is a model of its own reads a prompt in steps of this many tokens. */
#define DRAFT_STEP_TOKENS 128

/* It returns to the end of the conversation's history, and to where it began to guess. */
#define DRAFT_CHECKPOINTS 2

static struct capacity companion_capacity(const struct graph_pass *pass, const struct capacity *model)
{
    /* The cache of a pass with bounded rows lasts for one step, so quantising it would save next to nothing. */
    const uint32_t *most_rows = pass->most_rows;
    const bool is_quantised = model->kv_type->block_weights > 1;
    if (most_rows[TENON_ROWS_TOKENS] > 0)
        return (struct capacity){.length = most_rows[TENON_ROWS_TOKENS],
                                 .sequences = 1,
                                 .step_tokens = most_rows[TENON_ROWS_TOKENS],
                                 .step_outputs = most_rows[TENON_ROWS_OUTPUTS],
                                 .kv_type = is_quantised ? tenon_type_by_id(TENON_TYPE_F16) : model->kv_type};

    /* Each sequence that is guessed for takes at least two of the model's outputs. */
    const uint32_t rows = (uint32_t)tenon_min(model->sequences, tenon_divide_up(model->step_outputs, 2));
    const uint64_t tokens = pass->keeper == PASS_MODEL ? rows : tenon_min(model->step_tokens, DRAFT_STEP_TOKENS);
    return (struct capacity){.length = model->length,
                             .sequences = model->sequences,
                             .step_tokens = (uint32_t)tenon_max(tokens, rows),
                             .step_outputs = rows,
                             .checkpoints = DRAFT_CHECKPOINTS,
                             .kv_type = model->kv_type};
}

/* Companions serve replies, so only a context with logits runs them. */
static void choose_passes(struct plan *plan, const struct graph *graph)
{
    struct pass_plan *model = &plan->passes[PASS_MODEL];
    *model = (struct pass_plan){.outputs = 1U << plan->output, .capacity = plan->capacity};
    if (plan->output != graph_find_output(graph, LOGITS_OUTPUT))
        return;
    for (enum pass pass = PASS_MODEL + 1; pass < PASS_COUNT; pass++)
        plan->passes[pass] = (struct pass_plan){.outputs = graph_pass_outputs(graph, pass),
                                                .capacity = companion_capacity(&graph->passes[pass], &plan->capacity)};
    model->outputs |= graph_output_bit(graph, SHORTLIST_OUTPUT);
    if (graph_find_feed(graph, PASS_DRAFT, HIDDEN_OUTPUT))
        model->outputs |= graph_output_bit(graph, HIDDEN_OUTPUT);
}

static tenon_status plan_state(struct plan *plan, const struct network *network, uint32_t index, tenon_fault *fault)
{
    tenon_state *state = &plan->states[index];
    *state = network->graph.states[index];
    const struct pass_plan *keeper = &plan->passes[network->graph.state_origins[index].keeper];
    if (!keeper->outputs)
        return TENON_OK;
    if (state->kind == TENON_STATE_CACHE) {
        state->type = keeper->capacity.kv_type;
        state->page_tokens = PAGE_TOKENS;
        state->unit_count = capacity_pages(&keeper->capacity, state->window);
    } else {
        state->unit_count = capacity_slots(&keeper->capacity);
    }
    const uint8_t place = network->placement.state_devices[index];
    if (place == NO_DEVICE)
        return TENON_OK;
    const struct device *device = &network->devices.list[place];
    TENON_TRY(
        device_blame(device, device->backend->plan_state(device->handle, state, &state->unit_bytes, fault), fault));
    state->offset = reserve_bytes(&plan->state_bytes[place], tenon_product(state->unit_bytes, state->unit_count));
    return TENON_OK;
}

static tenon_status plan_stage(struct plan *plan, const struct network *network, enum pass pass, struct stage *stage,
                               const tenon_state *const *states, tenon_fault *fault)
{
    const struct pass_plan *planned = &plan->passes[pass];
    const struct graph_pass *passes = network->graph.passes;
    tenon_segment *segment = &stage->segment;
    segment->size = sizeof *segment;
    segment->weights = network->weights.by_index[stage->device];
    segment->states = states;
    segment->value_count = network->graph.value_count;
    segment->max_rows = planned->max_rows;
    segment->row_set_count = ROW_SET_COUNT;
    segment->max_sequences = capacity_step_sequences(&planned->capacity);
    segment->max_length = planned->capacity.length;
    segment->group_count = passes[passes[pass].keeper].group_count;
    segment->scratch_offset = planned->schedule.port_bytes[stage->device];

    const struct device *device = &network->devices.list[stage->device];
    uint64_t bytes = 0;
    TENON_TRY(device_blame(device, device->backend->plan_segment(device->handle, segment, &bytes, fault), fault));
    uint64_t *scratch_bytes = &plan->scratch_bytes[stage->device];
    *scratch_bytes = tenon_max(*scratch_bytes, tenon_sum(segment->scratch_offset, bytes));
    return TENON_OK;
}

static tenon_status plan_pass(struct plan *plan, const struct network *network, enum pass pass,
                              const tenon_state *const *states, tenon_fault *fault)
{
    struct pass_plan *planned = &plan->passes[pass];
    struct schedule *schedule = &planned->schedule;
    planned->max_rows[TENON_ROWS_TOKENS] = planned->capacity.step_tokens;
    planned->max_rows[TENON_ROWS_OUTPUTS] = planned->capacity.step_outputs;
    TENON_TRY(schedule_create(schedule, network, planned->outputs, planned->max_rows, &plan->arena, fault));
    for (uint32_t s = 0; s < schedule->stage_count; s++)
        TENON_TRY(plan_stage(plan, network, pass, &schedule->stages[s], states, fault));
    plan->staging_bytes = tenon_max(plan->staging_bytes, schedule->staging_bytes);
    return TENON_OK;
}

tenon_status plan_create(struct plan *plan, const struct network *network, const struct capacity *capacity,
                         uint32_t output, tenon_fault *fault)
{
    plan->capacity = *capacity;
    plan->output = output;
    plan->row_width = graph_output_width(&network->graph, output);
    choose_passes(plan, &network->graph);

    const uint32_t state_count = network->graph.state_count;
    const tenon_state **states = tenon_arena_allocate(&plan->arena, state_count, sizeof *states);
    plan->states = tenon_arena_allocate(&plan->arena, state_count, sizeof *plan->states);
    if (!states || !plan->states)
        return tenon_fail_memory(fault, "the plan");
    for (uint32_t i = 0; i < state_count; i++) {
        states[i] = &plan->states[i];
        TENON_TRY(plan_state(plan, network, i, fault));
    }

    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++) {
        if (plan->passes[pass].outputs)
            TENON_TRY(plan_pass(plan, network, pass, states, fault));
    }
    return TENON_OK;
}

void plan_free(struct plan *plan)
{
    tenon_arena_free(&plan->arena);
    *plan = (struct plan){0};
}

/* For replies, the context keeps on the host one step's feeds and outputs of each pass. */
static uint64_t reply_row_bytes(const struct plan *plan, const struct graph *graph)
{
    if (plan->output != graph_find_output(graph, LOGITS_OUTPUT))
        return 0;
    uint64_t numbers = 0;
    for (uint32_t output = 0; output < graph->output_count; output++) {
        const struct pass_plan *pass = &plan->passes[graph->outputs[output].pass];
        if (pass->outputs & ~graph_output_bit(graph, SHORTLIST_OUTPUT) & 1U << output) /* it takes the logits' room */
            numbers += (uint64_t)pass->capacity.step_outputs * graph_output_width(graph, output);
    }
    for (uint32_t i = 0; i < graph->feed_count; i++)
        numbers += plan->passes[graph->feeds[i].pass].max_rows[graph->feeds[i].rows] *
                   tenon_shape_elements(&graph->feeds[i].shape);
    return numbers * sizeof(float);
}

struct usage plan_usage(const struct plan *plan, const struct network *network, uint32_t device)
{
    const struct weight_bytes *common = &network->weights.parts[COMMON_PART].bytes[device];
    const struct weight_bytes *own = &network->weights.parts[plan->output].bytes[device];
    struct usage usage = {.weights = {.owned = tenon_sum(common->owned, own->owned),
                                      .mapped = tenon_sum(common->mapped, own->mapped),
                                      .tables = tenon_sum(common->tables, own->tables)},
                          .state = plan->state_bytes[device],
                          .scratch = plan->scratch_bytes[device]};
    if (device == network->devices.host)
        usage.core = plan->staging_bytes + reply_row_bytes(plan, &network->graph);
    if (usage.scratch > 0)
        usage.reserve = network->devices.list[device].choice.info.memory_reserve;
    return usage;
}

struct usage plan_pass_usage(const struct plan *plan, const struct network *network, enum pass pass, uint32_t device)
{
    const struct graph *graph = &network->graph;
    struct usage usage = {.weights = network->weights.by_owner[pass][device]};
    for (uint32_t i = 0; i < graph->state_count; i++) {
        const tenon_state *state = &plan->states[i];
        if (graph->state_origins[i].owner == pass && network->placement.state_devices[i] == device)
            usage.state = tenon_sum(usage.state, tenon_product(state->unit_bytes, state->unit_count));
    }
    return usage;
}

uint64_t usage_of_context(const struct usage *usage)
{
    return tenon_sum(tenon_sum(usage->state, usage->scratch), usage->core);
}
