#include "graph/placement.h"

#include <string.h>

#include "graph/standard_ops.h"
#include "sdk/fault.h"

#define FIRST_DEVICE 0

struct placer {
    const struct graph *graph;
    struct devices *devices;
    struct placement *placement;
};

static tenon_status move_to_host(struct placer *placer, uint32_t node_index, tenon_fault *fault)
{
    const tenon_node *node = placer->graph->nodes[node_index];
    uint32_t host = 0;
    const tenon_status status = devices_open(placer->devices, HOST_DEVICE_NAME, &host, fault);
    if (status != TENON_OK) {
        tenon_fault_locate(fault, "%s has to run on the host", node->op);
        return status;
    }
    if (!device_supports(&placer->devices->list[host], node))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade the backend", "no device can run %s in \"%s\"",
                          node->op, node->scope);
    placer->placement->node_devices[node_index] = (uint8_t)host;
    return TENON_OK;
}

/* A step reads only a few rows of such a table, so it stays mapped rather than fill a device's memory. */
static bool looks_up_input(const tenon_node *node)
{
    return strcmp(node->op, OP_LOOKUP) == 0 && node->inputs[1]->index < INPUT_COUNT;
}

/* A state lives in one place, so one of its nodes on the host takes the others there. */
static tenon_status gather_around_states(struct placer *placer, bool *changed, tenon_fault *fault)
{
    for (uint32_t n = 0; n < placer->graph->node_count; n++) {
        const tenon_node *node = placer->graph->nodes[n];
        const uint8_t *node_device = &placer->placement->node_devices[n];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_STATE)
                continue;
            uint8_t *state_device = &placer->placement->state_devices[node->inputs[i]->index];
            if (*state_device == *node_device)
                continue;
            if (*node_device == FIRST_DEVICE && *state_device != NO_DEVICE)
                TENON_TRY(move_to_host(placer, n, fault));
            *state_device = *node_device;
            *changed = true;
        }
    }
    return TENON_OK;
}

static void tell_of_fallback(const struct placer *placer)
{
    const tenon_node *example = NULL;
    uint32_t count = 0;
    for (uint32_t n = 0; n < placer->graph->node_count; n++) {
        const tenon_node *node = placer->graph->nodes[n];
        if (placer->placement->node_devices[n] == FIRST_DEVICE || looks_up_input(node))
            continue;
        example = example ? example : node;
        count++;
    }
    if (example)
        tenon_notice(placer->devices->core, "%u of %u nodes run on the host instead of %s, the first being %s", count,
                     placer->graph->node_count, placer->devices->list[FIRST_DEVICE].choice.info.name, example->op);
}

static void tell_of_kernels(const struct placer *placer)
{
    for (uint32_t n = 0; n < placer->graph->node_count; n++) {
        const tenon_node *node = placer->graph->nodes[n];
        if (node->kernel) {
            tenon_notice(placer->devices->core, "no backend knows %s, so the plugin's portable kernel runs on the host",
                         node->op);
            return;
        }
    }
}

tenon_status place_graph(struct graph *graph, struct devices *devices, struct placement *placement, tenon_fault *fault)
{
    placement->node_devices = tenon_arena_allocate(&graph->arena, graph->node_count, 1);
    placement->state_devices = tenon_arena_allocate(&graph->arena, graph->state_count, 1);
    if (!placement->node_devices || !placement->state_devices)
        return tenon_fail_memory(fault, "the placement of the graph");
    memset(placement->state_devices, NO_DEVICE, graph->state_count);

    struct placer placer = {.graph = graph, .devices = devices, .placement = placement};
    for (uint32_t n = 0; n < graph->node_count; n++) {
        if (looks_up_input(graph->nodes[n]) || !device_supports(&devices->list[FIRST_DEVICE], graph->nodes[n]))
            TENON_TRY(move_to_host(&placer, n, fault));
    }
    for (bool changed = true; changed;) {
        changed = false;
        TENON_TRY(gather_around_states(&placer, &changed, fault));
    }
    tell_of_fallback(&placer);
    tell_of_kernels(&placer);
    return TENON_OK;
}
