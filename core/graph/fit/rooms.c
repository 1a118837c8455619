#include "graph/fit/rooms.h"

#include "sdk/checked.h"
#include "sdk/fault.h"

/* For what no plan counts: the tokenizer, the graph, stacks and code. Filling a control group to the byte is fatal. */
#define HOST_HEADROOM (UINT64_C(48) << 20)

bool is_in_host_pool(const struct devices *devices, uint32_t device)
{
    return device == devices->host || (devices->list[device].choice.info.flags & TENON_DEVICE_HOST_POOL);
}

static bool lies_in_room(const struct devices *devices, uint32_t member, uint32_t device)
{
    return member == device || (device == devices->host && is_in_host_pool(devices, member));
}

/* What the device no longer reports as free. Mapped weights are cached files, which still count as free. */
static uint64_t taken_bytes(const struct network *network, uint32_t device)
{
    uint64_t bytes = network->context_bytes[device];
    for (uint32_t p = 0; p < PART_COUNT; p++) {
        if (network->weights.parts[p].loaded)
            bytes += network->weights.parts[p].bytes[device].owned;
    }
    return bytes > 0 ? tenon_sum(bytes, network->devices.list[device].choice.info.memory_reserve) : 0;
}

static tenon_status measure(struct room *room, const struct network *network, uint32_t index, tenon_fault *fault)
{
    const struct devices *devices = &network->devices;
    uint64_t taken = 0;
    *room = (struct room){.bytes = UINT64_MAX};
    for (uint32_t d = 0; d < devices->count; d++) {
        if (!lies_in_room(devices, d, index))
            continue;
        taken = tenon_sum(taken, taken_bytes(network, d));
        const struct budget *budget = wishes_budget(&network->wishes, &devices->list[d]);
        if (budget)
            *room = (struct room){.bytes = tenon_min(room->bytes, budget->bytes), .is_budget = true};
    }
    if (room->is_budget)
        return TENON_OK;

    const struct device *device = &devices->list[index];
    tenon_device_info now = {.size = sizeof now};
    TENON_TRY(device_blame(device, device->backend->describe_device(devices->core, device->choice.index, &now, fault),
                           fault));
    room->bytes = tenon_max(now.memory_total, now.memory_free);

    /* An integrated device's idea of what is free leaves out the cache that the system can reclaim. */
    if (index == devices->host || !is_in_host_pool(devices, index))
        room->bytes = tenon_min(room->bytes, tenon_sum(now.memory_free, taken));
    if (index == devices->host)
        room->bytes -= tenon_min(room->bytes, HOST_HEADROOM);
    return TENON_OK;
}

tenon_status rooms_measure(struct room *rooms, const struct network *network, tenon_fault *fault)
{
    const struct devices *devices = &network->devices;
    for (uint32_t d = 0; d < devices->count; d++) {
        TENON_TRY(measure(&rooms[d], network, d, fault));
        for (uint32_t member = 0; member < devices->count; member++) {
            if (lies_in_room(devices, member, d))
                rooms[d].bytes -= tenon_min(rooms[d].bytes, wishes_set_aside(&network->wishes, &devices->list[member]));
        }
    }
    return TENON_OK;
}

static void add_demand(struct demand *demand, const struct plan *plan, const struct network *network, uint32_t device)
{
    for (uint32_t p = 0; p < PART_COUNT; p++) {
        const struct weight_part *part = &network->weights.parts[p];
        if (part->loaded || p == COMMON_PART || p == plan->output) {
            demand->owned = tenon_sum(demand->owned, part->bytes[device].owned);
            demand->mapped = tenon_sum(demand->mapped, part->bytes[device].mapped);
        }
    }
    const struct usage usage = plan_usage(plan, network, device);
    demand->state = tenon_sum(demand->state, usage.state);
    demand->scratch = tenon_sum(demand->scratch, tenon_sum(usage.scratch, usage.core));
    demand->contexts = tenon_sum(demand->contexts, network->context_bytes[device]);
    demand->reserve = tenon_sum(demand->reserve, usage.reserve);
}

struct demand room_demand(const struct plan *plan, const struct network *network, uint32_t device)
{
    struct demand demand = {0};
    for (uint32_t d = 0; d < network->devices.count; d++) {
        if (lies_in_room(&network->devices, d, device))
            add_demand(&demand, plan, network, d);
    }
    return demand;
}

uint64_t demand_total(const struct demand *demand)
{
    const uint64_t weights = tenon_sum(demand->owned, demand->mapped);
    const uint64_t contexts = tenon_sum(tenon_sum(demand->state, demand->scratch), demand->contexts);
    return tenon_sum(tenon_sum(weights, contexts), demand->reserve);
}
