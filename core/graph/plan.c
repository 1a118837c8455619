#include "graph/plan.h"

#include <inttypes.h>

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
    segment->weights = network->weights.list;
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
                         tenon_fault *fault)
{
    plan->capacity = *capacity;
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

    TENON_TRY(schedule_create(&plan->schedule, network, plan->max_rows, &plan->arena, fault));
    for (uint32_t s = 0; s < plan->schedule.stage_count; s++)
        TENON_TRY(plan_stage(plan, network, &plan->schedule.stages[s], states, fault));
    return TENON_OK;
}

void plan_free(struct plan *plan)
{
    tenon_arena_free(&plan->arena);
    *plan = (struct plan){0};
}

static bool share_memory(const struct device *a, const struct device *b)
{
    return a == b || (a->choice.info.flags & b->choice.info.flags & TENON_DEVICE_HOST_POOL);
}

static uint64_t mebibytes(uint64_t bytes)
{
    return tenon_divide_up(bytes, UINT64_C(1) << 20);
}

/* Mapped weights don't count: the system can drop and reread their pages. */
static tenon_status check_pool(const struct plan *plan, const struct network *network, const struct device *device,
                               tenon_fault *fault)
{
    uint64_t weights = 0;
    uint64_t state = 0;
    uint64_t scratch = 0;
    for (uint32_t d = 0; d < network->devices.count; d++) {
        if (!share_memory(device, &network->devices.list[d]))
            continue;
        weights = tenon_sum(weights, network->weights.loaded ? 0 : network->weights.owned_bytes[d]);
        state = tenon_sum(state, plan->state_bytes[d]);
        scratch = tenon_sum(scratch, plan->scratch_bytes[d]);
    }
    tenon_device_info now = {.size = sizeof now};
    TENON_TRY(device_blame(
        device, device->backend->describe_device(network->devices.core, device->choice.index, &now, fault), fault));
    const uint64_t total = tenon_sum(weights, tenon_sum(state, scratch));
    if (total <= now.memory_free)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_NO_MEMORY,
                      weights > now.memory_free ? "use a smaller model or quantisation, or free some memory"
                                                : "use a shorter context or fewer sequences, or free some memory",
                      "with a context of %u tokens, %s needs %" PRIu64 " MiB (weights %" PRIu64 ", state %" PRIu64
                      ", scratch %" PRIu64 "), but %" PRIu64 " MiB are free",
                      plan->capacity.length, device->choice.info.name, mebibytes(total), mebibytes(weights),
                      mebibytes(state), mebibytes(scratch), now.memory_free >> 20);
}

tenon_status plan_check_fit(const struct plan *plan, const struct network *network, tenon_fault *fault)
{
    for (uint32_t d = 0; d < network->devices.count; d++)
        TENON_TRY(check_pool(plan, network, &network->devices.list[d], fault));
    return TENON_OK;
}
