#include "graph/weights/weights.h"
#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"

/* A small weight is never borrowed: reading it would make the file's pages around it resident too. */
static struct placed_weight *add_weight(struct weights *weights, const struct graph *graph, uint32_t index,
                                        uint8_t device)
{
    const struct graph_weight *declared = &graph->weights[index];
    const tenon_tensor *tensor = declared->tensor;
    struct placed_weight *placed = &weights->placed[weights->count++];
    *placed = (struct placed_weight){
        .weight = {.size = sizeof(tenon_weight),
                   .name = tensor->name,
                   .type = declared->type,
                   .shape = declared->shape,
                   .mapped = declared->is_small ? NULL : tensor->data},
        .tensor = tensor,
        .source = graph->passes[declared->owner].source,
        .owner = declared->owner,
        .device = device,
        .is_table = declared->is_table,
    };
    return placed;
}

static struct placed_weight *placed_at(const struct weights *weights, uint8_t device, uint32_t index)
{
    return (struct placed_weight *)weights->by_index[device][index];
}

static bool make_room(struct weights *weights, const struct graph *graph, uint32_t device_count)
{
    uint64_t uses = 0;
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        for (uint32_t i = 0; i < node->input_count; i++)
            uses += node->inputs[i]->kind == TENON_OPERAND_WEIGHT;
    }
    for (uint32_t d = 0; d < device_count; d++) {
        weights->by_index[d] = tenon_arena_allocate(&weights->arena, graph->weight_count, sizeof *weights->by_index[d]);
        if (!weights->by_index[d])
            return false;
    }
    weights->placed = tenon_arena_allocate(&weights->arena, uses, sizeof *weights->placed);
    return weights->placed != NULL;
}

static void place_weights(struct weights *weights, const struct graph *graph, const struct placement *placement)
{
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        const uint8_t device = placement->node_devices[n];
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_WEIGHT)
                continue;
            const uint32_t index = node->inputs[i]->index;
            if (!weights->by_index[device][index])
                weights->by_index[device][index] = &add_weight(weights, graph, index, device)->weight;
            struct placed_weight *placed = placed_at(weights, device, index);
            placed->weight.use_count++;
            placed->outputs |= graph->nodes[n]->outputs;
        }
    }
}

static bool list_uses(struct weights *weights, const struct graph *graph, const struct placement *placement)
{
    for (uint32_t w = 0; w < weights->count; w++) {
        tenon_weight *weight = &weights->placed[w].weight;
        weight->uses = tenon_arena_allocate(&weights->arena, weight->use_count, sizeof *weight->uses);
        weight->use_count = 0;
        if (!weight->uses)
            return false;
    }
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const tenon_node *node = &graph->nodes[n]->node;
        for (uint32_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i]->kind != TENON_OPERAND_WEIGHT)
                continue;
            tenon_weight *weight = &placed_at(weights, placement->node_devices[n], node->inputs[i]->index)->weight;
            ((const tenon_node **)weight->uses)[weight->use_count++] = node;
        }
    }
    return true;
}

static uint8_t part_for(const struct graph *graph, uint32_t outputs)
{
    outputs &= ~graph_output_bit(graph, SHORTLIST_OUTPUT); /* it goes with the logits */
    for (uint8_t output = 0; output < graph->output_count && graph->output_count > 1; output++) {
        if (outputs == 1U << output && graph->outputs[output].pass == PASS_MODEL)
            return output;
    }
    return COMMON_PART;
}

static bool is_indexed_by_tokens(const struct placed_weight *placed)
{
    bool is_indexed = placed->is_table;
    for (uint32_t i = 0; i < placed->weight.use_count && is_indexed; i++)
        is_indexed = placed->weight.uses[i]->inputs[1]->index == INPUT_TOKENS;
    return is_indexed;
}

static void count_borrowed(struct weight_bytes *bytes, const struct placed_weight *placed)
{
    const tenon_weight *weight = &placed->weight;
    uint64_t *borrowed = placed->is_table ? &bytes->tables : &bytes->mapped;
    *borrowed = tenon_sum(*borrowed, tenon_type_bytes(weight->type, tenon_shape_elements(&weight->shape)));
}

static tenon_status plan_weight(struct weights *weights, struct placed_weight *placed, const struct device *device,
                                tenon_fault *fault)
{
    tenon_weight *weight = &placed->weight;
    struct weight_bytes *bytes = &weights->parts[placed->part].bytes[placed->device];
    struct weight_bytes *brought = &weights->by_owner[placed->owner][placed->device];
    TENON_TRY(device->backend->plan_weight(device->handle, weight, &weight->layout, &placed->owned_bytes, fault));
    if (placed->owned_bytes > 0) {
        weight->offset = reserve_bytes(&bytes->owned, placed->owned_bytes);
        brought->owned = tenon_sum(brought->owned, placed->owned_bytes);
        return TENON_OK;
    }
    if (!weight->mapped)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_BACKEND, "it wants to borrow %s, which is not mapped",
                          weight->name);
    count_borrowed(bytes, placed);
    count_borrowed(brought, placed);
    return TENON_OK;
}

tenon_status weights_plan(struct weights *weights, const struct graph *graph, const struct placement *placement,
                          const struct devices *devices, tenon_fault *fault)
{
    if (!make_room(weights, graph, devices->count))
        return tenon_fail_memory(fault, "the list of weights");
    place_weights(weights, graph, placement);
    if (!list_uses(weights, graph, placement))
        return tenon_fail_memory(fault, "the list of weights");
    for (uint32_t w = 0; w < weights->count; w++) {
        struct placed_weight *placed = &weights->placed[w];
        const struct device *device = &devices->list[placed->device];
        placed->part = part_for(graph, placed->outputs);
        TENON_TRY(device_blame(device, plan_weight(weights, placed, device, fault), fault));
        if (placed->owned_bytes > 0 || !is_indexed_by_tokens(placed))
            continue;
        placed->sparse = tenon_arena_allocate(&weights->arena, 1, sizeof *placed->sparse);
        if (!placed->sparse)
            return tenon_fail_memory(fault, "the list of weights");
        placed->sparse->outputs = placed->outputs;
    }
    return TENON_OK;
}
