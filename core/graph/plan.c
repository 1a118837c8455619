#include "graph/plan.h"

#include "sdk/checked.h"
#include "sdk/fault.h"

static tenon_status plan_state(struct plan *plan, const struct network *network, uint32_t index, tenon_fault *fault)
{
    tenon_state *state = &plan->states[index];
    *state = network->graph.states[index];
    if (state->kind == TENON_STATE_CACHE) {
        state->type = plan->capacity.kv_type;
        state->page_tokens = PAGE_TOKENS;
        state->unit_count = capacity_pages(&plan->capacity, state->window);
    } else {
        state->unit_count = capacity_slots(&plan->capacity);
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

static tenon_status plan_stage(struct plan *plan, const struct network *network, struct stage *stage,
                               const tenon_state *const *states, tenon_fault *fault)
{
    tenon_segment *segment = &stage->segment;
    segment->size = sizeof *segment;
    segment->weights = network->weights.by_index[stage->device];
    segment->states = states;
    segment->value_count = network->graph.value_count;
    segment->max_rows = plan->max_rows;
    segment->row_set_count = ROW_SET_COUNT;
    segment->max_sequences = capacity_step_sequences(&plan->capacity);
    segment->max_length = plan->capacity.length;
    segment->group_count = network->graph.group_count;
    segment->scratch_offset = plan->schedule.port_bytes[stage->device];

    const struct device *device = &network->devices.list[stage->device];
    uint64_t bytes = 0;
    TENON_TRY(device_blame(device, device->backend->plan_segment(device->handle, segment, &bytes, fault), fault));
    uint64_t *scratch_bytes = &plan->scratch_bytes[stage->device];
    *scratch_bytes = tenon_max(*scratch_bytes, tenon_sum(segment->scratch_offset, bytes));
    return TENON_OK;
}

tenon_status plan_create(struct plan *plan, const struct network *network, const struct capacity *capacity,
                         uint32_t output, tenon_fault *fault)
{
    plan->capacity = *capacity;
    plan->output = output;
    plan->row_width = graph_output_width(&network->graph, output);
    plan->max_rows[TENON_ROWS_TOKENS] = capacity->step_tokens;
    plan->max_rows[TENON_ROWS_OUTPUTS] = capacity->step_outputs;

    const uint32_t state_count = network->graph.state_count;
    const tenon_state **states = tenon_arena_allocate(&plan->arena, state_count, sizeof *states);
    plan->states = tenon_arena_allocate(&plan->arena, state_count, sizeof *plan->states);
    if (!states || !plan->states)
        return tenon_fail_memory(fault, "the plan");
    for (uint32_t i = 0; i < state_count; i++) {
        states[i] = &plan->states[i];
        TENON_TRY(plan_state(plan, network, i, fault));
    }

    TENON_TRY(schedule_create(&plan->schedule, network, output, plan->max_rows, &plan->arena, fault));
    for (uint32_t s = 0; s < plan->schedule.stage_count; s++)
        TENON_TRY(plan_stage(plan, network, &plan->schedule.stages[s], states, fault));
    return TENON_OK;
}

void plan_free(struct plan *plan)
{
    tenon_arena_free(&plan->arena);
    *plan = (struct plan){0};
}

/* Replies draw their tokens from one step's logits, which the context keeps on the host. */
static uint64_t reply_row_bytes(const struct plan *plan, const struct graph *graph)
{
    if (plan->output != graph_find_output(graph, LOGITS_OUTPUT))
        return 0;
    return (uint64_t)plan->capacity.step_outputs * plan->row_width * sizeof(float);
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
        usage.core = plan->schedule.staging_bytes + reply_row_bytes(plan, &network->graph);
    if (usage.scratch > 0)
        usage.reserve = network->devices.list[device].choice.info.memory_reserve;
    return usage;
}

uint64_t usage_of_context(const struct usage *usage)
{
    return tenon_sum(tenon_sum(usage->state, usage->scratch), usage->core);
}
