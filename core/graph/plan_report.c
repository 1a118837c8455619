#include <string.h>

#include "graph/plan.h"
#include "json_report.h"

static json_t *report_device(const struct plan *plan, const struct network *network, uint32_t index)
{
    const char *name = network->devices.list[index].choice.info.name;
    uint64_t nodes = 0;
    for (uint32_t n = 0; n < network->graph.node_count; n++)
        nodes += network->placement.node_devices[n] == index;

    const uint64_t staging = strcmp(name, HOST_DEVICE_NAME) == 0 ? plan->schedule.staging_bytes : 0;
    const uint64_t mapped = network->weights.mapped_bytes[index];
    const uint64_t weights = mapped + network->weights.owned_bytes[index];
    const uint64_t state = plan->state_bytes[index];
    const uint64_t scratch = plan->scratch_bytes[index] + staging;

    json_t *report = report_set(json_object(), "name", report_string(name));
    report = report_set(report, "nodes", report_count(nodes));
    report = report_set(report, "weights", report_count(weights));
    report = report_set(report, "mapped", report_count(mapped));
    report = report_set(report, "state", report_count(state));
    report = report_set(report, "scratch", report_count(scratch));
    return report_set(report, "total", report_count(weights + state + scratch));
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
    for (uint32_t n = 0; n < network->graph.node_count; n++) {
        const tenon_node *node = network->graph.nodes[n];
        if (node->kernel && !lists(kernels, node->op))
            kernels = report_append(kernels, report_string(node->op));
    }
    json_t *devices = json_array();
    for (uint32_t d = 0; d < network->devices.count; d++)
        devices = report_append(devices, report_device(plan, network, d));

    json_t *report = report_set(json_object(), "context", report_count(plan->capacity.length));
    report = report_set(report, "sequences", report_count(plan->capacity.sequences));
    report = report_set(report, "kv_type", report_string(plan->capacity.kv_type->name));
    report = report_set(report, "host_kernels", kernels);
    return report_set(report, "devices", devices);
}
