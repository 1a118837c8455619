#include <string.h>

#include "graph/plan.h"

static json_t *report_device(const struct plan *plan, const struct network *network, uint32_t index)
{
    const char *name = network->devices.list[index].choice.info.name;
    json_int_t nodes = 0;
    for (uint32_t n = 0; n < network->graph.node_count; n++)
        nodes += network->placement.node_devices[n] == index;

    const uint64_t staging = strcmp(name, HOST_DEVICE_NAME) == 0 ? plan->schedule.staging_bytes : 0;
    const json_int_t mapped = (json_int_t)network->weights.mapped_bytes[index];
    const json_int_t weights = mapped + (json_int_t)network->weights.owned_bytes[index];
    const json_int_t state = (json_int_t)plan->state_bytes[index];
    const json_int_t scratch = (json_int_t)(plan->scratch_bytes[index] + staging);
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:I, s:I}", "name", name, "nodes", nodes, "weights", weights, "mapped",
                     mapped, "state", state, "scratch", scratch, "total", weights + state + scratch);
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    }
    return false;
}

json_t *plan_report(const struct plan *plan, const struct network *network)
{
    json_t *kernels = json_array();
    json_t *devices = json_array();
    bool whole = true;
    for (uint32_t n = 0; n < network->graph.node_count; n++) {
        const tenon_node *node = network->graph.nodes[n];
        if (node->kernel && !lists(kernels, node->op))
            whole = json_array_append_new(kernels, json_string(node->op)) == 0 && whole;
    }
    for (uint32_t d = 0; d < network->devices.count; d++)
        whole = json_array_append_new(devices, report_device(plan, network, d)) == 0 && whole;

    const struct capacity *capacity = &plan->capacity;
    json_t *report = whole ? json_pack("{s:I, s:I, s:s, s:O, s:O}", "context", (json_int_t)capacity->length,
                                       "sequences", (json_int_t)capacity->sequences, "kv_type", capacity->kv_type->name,
                                       "host_kernels", kernels, "devices", devices)
                           : NULL;
    json_decref(kernels);
    json_decref(devices);
    return report;
}
