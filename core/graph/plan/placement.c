#include "graph/plan/placement.h"

#include <string.h>

#include "graph/build/standard_ops.h"
#include "sdk/fault.h"

#define FIRST_DEVICE 0

struct placer {
    const struct graph *graph;
    const struct devices *devices;
    struct placement *placement;
    uint8_t host;
    uint8_t *layer_devices;
    uint32_t (*users)[MOST_DEVICES]; /* by state: how many of its nodes each device has */
};

static const tenon_node *node_at(const struct placer *placer, uint32_t index)
{
    return &placer->graph->nodes[index]->node;
}

static bool can_run(const struct placer *placer, uint8_t device, uint32_t node)
{
    return device_supports(&placer->devices->list[device], node_at(placer, node));
}

static tenon_status displace(const struct placer *placer, uint32_t node, uint8_t device, tenon_fault *fault)
{
    struct placement *placement = placer->placement;
    if (!can_run(placer, device, node))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade the backend", "no device can run %s in \"%s\"",
                          node_at(placer, node)->op, node_at(placer, node)->scope);
    if (placement->displaced_count++ == 0) {
        placement->first_displaced = node_at(placer, node);
        placement->first_decliner = placement->node_devices[node];
    }
    placement->node_devices[node] = device;
    return TENON_OK;
}

static void deal_layers(const struct placer *placer)
{
    const uint32_t *counts = placer->placement->arrangement.layers;
    uint8_t *next = placer->layer_devices;
    memset(next, placer->host, counts[placer->host]);
    next += counts[placer->host];
    for (uint8_t d = 0; d < placer->devices->count; d++) {
        if (d == placer->host)
            continue;
        memset(next, d, counts[d]);
        next += counts[d];
    }
}

/* A step reads only a few rows of such a table, so it stays mapped rather than fill a device's memory. */
static bool looks_up_input(const tenon_node *node)
{
    return strcmp(node->op, OP_LOOKUP) == 0 && node->inputs[1]->index < FIRST_FEED;
}

static tenon_status place_node(const struct placer *placer, uint32_t index, tenon_fault *fault)
{
    const struct graph_node *entry = placer->graph->nodes[index];
    const bool is_host_expert = entry->is_expert && entry->layer < placer->placement->arrangement.host_expert_layers;
    const uint8_t device =
        is_host_expert || looks_up_input(&entry->node) ? placer->host : placer->layer_devices[entry->layer];
    placer->placement->node_devices[index] = device;
    if (can_run(placer, device, index))
        return TENON_OK;

    /* An operation that the first device knows was not lowered, so no other may be able to run it. */
    return displace(placer, index, can_run(placer, placer->host, index) ? placer->host : FIRST_DEVICE, fault);
}

/* Layers on several devices may share a cache. It goes where most of its nodes are, so that few have to travel. */
static void place_states(const struct placer *placer)
{
    const struct placement *placement = placer->placement;
    memset(placement->state_devices, NO_DEVICE, placer->graph->state_count);
    for (uint32_t n = 0; n < placer->graph->node_count; n++) {
        const tenon_node *node = node_at(placer, n);
        const uint8_t device = placement->node_devices[n];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_STATE)
                continue;
            uint32_t *users = placer->users[node->inputs[i]->index];
            uint8_t *leader = &placement->state_devices[node->inputs[i]->index];
            users[device]++;
            if (*leader == NO_DEVICE || users[device] >= users[*leader])
                *leader = device;
        }
    }
}

static void follow_states(const struct placer *placer)
{
    const struct placement *placement = placer->placement;
    for (uint32_t n = 0; n < placer->graph->node_count; n++) {
        const tenon_node *node = node_at(placer, n);
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_STATE)
                continue;
            const uint8_t device = placement->state_devices[node->inputs[i]->index];
            if (device != placement->node_devices[n] && can_run(placer, device, n))
                placement->node_devices[n] = device;
        }
    }
}

/* A node that could not follow its state meets it on the host, which brings the state's other nodes there. */
static tenon_status meet_on_host(const struct placer *placer, bool *changed, tenon_fault *fault)
{
    const struct placement *placement = placer->placement;
    for (uint32_t n = 0; n < placer->graph->node_count; n++) {
        const tenon_node *node = node_at(placer, n);
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_STATE)
                continue;
            uint8_t *state_device = &placement->state_devices[node->inputs[i]->index];
            if (*state_device == placement->node_devices[n])
                continue;
            if (placement->node_devices[n] != placer->host)
                TENON_TRY(displace(placer, n, placer->host, fault));
            *state_device = placer->host;
            *changed = true;
        }
    }
    return TENON_OK;
}

tenon_status place_graph(struct placement *placement, const struct graph *graph, const struct devices *devices,
                         const struct arrangement *arrangement, tenon_fault *fault)
{
    tenon_arena *arena = &placement->arena;
    const struct placer placer = {.graph = graph,
                                  .devices = devices,
                                  .placement = placement,
                                  .host = (uint8_t)devices->host,
                                  .layer_devices = tenon_arena_allocate(arena, graph->layer_count, 1),
                                  .users = tenon_arena_allocate(arena, graph->state_count, sizeof *placer.users)};
    placement->arrangement = *arrangement;
    placement->node_devices = tenon_arena_allocate(arena, graph->node_count, 1);
    placement->state_devices = tenon_arena_allocate(arena, graph->state_count, 1);
    if (!placer.layer_devices || !placer.users || !placement->node_devices || !placement->state_devices)
        return tenon_fail_memory(fault, "the placement of the graph");

    deal_layers(&placer);
    for (uint32_t n = 0; n < graph->node_count; n++)
        TENON_TRY(place_node(&placer, n, fault));
    place_states(&placer);
    follow_states(&placer);
    for (bool changed = true; changed;) {
        changed = false;
        TENON_TRY(meet_on_host(&placer, &changed, fault));
    }
    return TENON_OK;
}

void placement_announce(const struct placement *placement, const struct graph *graph, const struct devices *devices)
{
    if (placement->displaced_count > 0) {
        const struct device *decliner = &devices->list[placement->first_decliner];
        const bool on_host = device_supports(&devices->list[devices->host], placement->first_displaced);
        tenon_notice(devices->core, "%u of %u nodes run on %s instead of %s, the first being %s",
                     placement->displaced_count, graph->node_count,
                     on_host ? "the host" : device_name(&devices->list[FIRST_DEVICE]), device_name(decliner),
                     placement->first_displaced->op);
    }
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        if (node->kernel) {
            tenon_notice(devices->core, "no backend knows %s, so the plugin's portable kernel runs on the host",
                         node->op);
            return;
        }
    }
}

void placement_free(struct placement *placement)
{
    tenon_arena_free(&placement->arena);
    *placement = (struct placement){0};
}
