#include <string.h>

#include "graph/plan/plan.h"
#include "json/report.h"
#include "sdk/checked.h"
#include "sdk/fault.h"

static uint64_t count_nodes(const struct plan *plan, uint32_t device)
{
    uint64_t nodes = 0;
    for (enum pass pass = PASS_MODEL; pass < PASS_COUNT; pass++) {
        const struct schedule *schedule = &plan->passes[pass].schedule;
        for (uint32_t s = 0; s < schedule->stage_count; s++) {
            if (schedule->stages[s].device == device)
                nodes += schedule->stages[s].segment.node_count;
        }
    }
    return nodes;
}

static json_t *report_companion(const struct plan *plan, const struct network *network, enum pass pass, uint32_t device)
{
    const struct usage usage = plan_pass_usage(plan, network, pass, device);
    json_t *report = json_object();
    report = report_set(report, "weights", report_count(tenon_sum(usage.weights.owned, usage.weights.mapped)));
    return report_set(report, "state", report_count(usage.state));
}

static json_t *report_device(const struct plan *plan, const struct network *network, uint32_t index)
{
    const struct usage usage = plan_usage(plan, network, index);
    const uint64_t weights = tenon_sum(usage.weights.owned, usage.weights.mapped);
    const uint64_t loading =
        index == network->devices.host ? weights_loading_bytes(&network->weights, plan->output) : 0;
    const struct {
        const char *name;
        uint64_t count;
    } fields[] = {
        {"layers", network->placement.arrangement.layers[index]},
        {"nodes", count_nodes(plan, index)},
        {"weights", weights},
        {"state", usage.state},
        {"scratch", tenon_sum(usage.scratch, usage.core)},
        {"total", tenon_sum(weights, usage_of_context(&usage))},
        {"buffers", tenon_sum(usage.weights.owned, tenon_sum(usage.state, usage.scratch))},
        {"mapped", usage.weights.mapped},
        {"tables", usage.weights.tables},
        {"loading_peak", tenon_sum(weights, loading)},
        {"reserve", usage.reserve},
        {"available", plan->available[index]},
    };
    json_t *report = report_set(json_object(), "name", report_string(device_name(&network->devices.list[index])));
    for (size_t i = 0; i < TENON_COUNT(fields); i++)
        report = report_set(report, fields[i].name, report_count(fields[i].count));
    for (enum pass pass = PASS_MODEL + 1; pass < PASS_COUNT; pass++) {
        if (network->graph.passes[pass].source)
            report = report_set(report, pass_name(pass), report_companion(plan, network, pass, index));
    }
    return report;
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    }
    return false;
}

static json_t *report_kernels(const struct plan *plan, const struct graph *graph)
{
    json_t *kernels = json_array();
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        const bool runs = graph->nodes[n]->outputs & plan->passes[graph->nodes[n]->pass].outputs;
        if (node->kernel && runs && !lists(kernels, node->op))
            kernels = report_append(kernels, report_string(node->op));
    }
    return kernels;
}

json_t *plan_report(const struct plan *plan, const struct network *network)
{
    json_t *concessions = json_array();
    for (uint32_t i = 0; i < plan->concession_count; i++)
        concessions = report_append(concessions, report_string(plan->concessions[i]));
    json_t *devices = json_array();
    for (uint32_t d = 0; d < plan->device_count; d++)
        devices = report_append(devices, report_device(plan, network, d));

    const struct capacity *capacity = &plan->capacity;
    json_t *report = report_set(json_object(), "context", report_count(capacity->length));
    report = report_set(report, "sequences", report_count(capacity->sequences));
    report = report_set(report, "step_tokens", report_count(capacity->step_tokens));
    report = report_set(report, "checkpoints", report_count(capacity->checkpoints));
    report = report_set(report, "draft_tokens", report_count(capacity->draft_tokens));
    report = report_set(report, "kv_type", report_string(capacity->kv_type->name));
    report = report_set(report, "output", report_string(network->graph.outputs[plan->output].name));
    report = report_set(report, "layers", report_count(network->graph.layer_count));
    report = report_set(report, "host_expert_layers", report_count(network->placement.arrangement.host_expert_layers));
    report = report_set(report, "fitted", concessions);
    report = report_set(report, "host_kernels", report_kernels(plan, &network->graph));
    return report_set(report, "devices", devices);
}
