#include <string.h>

#include "graph/standard_ops.h"
#include "graph/weights.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

/* A tensor may be needed on each device, and there both as a table and otherwise. */
#define MOST_COPIES (MOST_DEVICES * 2)

static uint32_t copy_number(uint8_t device, const tenon_node *node)
{
    return device * 2U + (strcmp(node->op, OP_LOOKUP) == 0);
}

static void add_weight(struct weights *weights, const struct graph_weight *declared, uint32_t copy)
{
    const tenon_tensor *tensor = declared->tensor;
    weights->placed[weights->count++] = (struct placed_weight){
        .weight = {.size = sizeof(tenon_weight),
                   .name = tensor->name,
                   .type = declared->type,
                   .shape = declared->shape,
                   .mapped = declared->type->id == tensor->type->id ? tensor->data : NULL},
        .tensor = tensor,
        .device = (uint8_t)(copy / 2),
        .is_table = copy % 2,
    };
}

/* Weights are numbered in the order of their first use, so a step walks through memory once. */
static bool renumber(struct weights *weights, struct graph *graph, const struct placement *placement)
{
    const uint64_t most = (uint64_t)graph->weight_count * MOST_COPIES;
    uint32_t *numbers = tenon_arena_allocate(&graph->arena, most, sizeof *numbers); /* from 1 */
    weights->placed = tenon_arena_allocate(&graph->arena, most, sizeof *weights->placed);
    if (!numbers || !weights->placed)
        return false;

    for (uint32_t n = 0; n < graph->node_count; n++) {
        tenon_node *node = graph->nodes[n];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_WEIGHT)
                continue;
            tenon_operand *input = graph_detach_input(graph, node, i);
            if (!input)
                return false;
            const uint32_t copy = copy_number(placement->node_devices[n], node);
            uint32_t *number = &numbers[input->index * MOST_COPIES + copy];
            if (*number == 0) {
                add_weight(weights, &graph->weights[input->index], copy);
                *number = weights->count;
            }
            input->index = *number - 1;
            weights->placed[input->index].weight.use_count++;
        }
    }
    return true;
}

static bool list_uses(struct weights *weights, struct graph *graph)
{
    weights->list = tenon_arena_allocate(&graph->arena, weights->count, sizeof *weights->list);
    if (!weights->list)
        return false;
    for (uint32_t w = 0; w < weights->count; w++) {
        tenon_weight *weight = &weights->placed[w].weight;
        weights->list[w] = weight;
        weight->uses = tenon_arena_allocate(&graph->arena, weight->use_count, sizeof *weight->uses);
        weight->use_count = 0;
        if (!weight->uses)
            return false;
    }
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = graph->nodes[n];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_WEIGHT)
                continue;
            tenon_weight *weight = &weights->placed[node->inputs[i]->index].weight;
            ((const tenon_node **)weight->uses)[weight->use_count++] = node;
        }
    }
    return true;
}

static tenon_status plan_weight(struct weights *weights, struct placed_weight *placed, const struct device *device,
                                tenon_fault *fault)
{
    tenon_weight *weight = &placed->weight;
    TENON_TRY(device->backend->plan_weight(device->handle, weight, &weight->layout, &placed->owned_bytes, fault));
    if (placed->owned_bytes > 0) {
        weight->offset = reserve_bytes(&weights->owned_bytes[placed->device], placed->owned_bytes);
    } else if (!weight->mapped) {
        return tenon_fail(fault, TENON_ERR_PLUGIN, "report this to the backend's authors",
                          "it wants to borrow %s, which is not mapped", weight->name);
    } else if (!placed->is_table) {
        uint64_t *mapped = &weights->mapped_bytes[placed->device];
        *mapped = tenon_sum(*mapped, tenon_type_bytes(weight->type, tenon_shape_elements(&weight->shape)));
    }
    return TENON_OK;
}

tenon_status weights_plan(struct weights *weights, struct graph *graph, const struct placement *placement,
                          const struct devices *devices, tenon_fault *fault)
{
    if (!renumber(weights, graph, placement) || !list_uses(weights, graph))
        return tenon_fail_memory(fault, "the list of weights");
    for (uint32_t w = 0; w < weights->count; w++) {
        const struct device *device = &devices->list[weights->placed[w].device];
        TENON_TRY(device_blame(device, plan_weight(weights, &weights->placed[w], device, fault), fault));
    }
    return TENON_OK;
}
