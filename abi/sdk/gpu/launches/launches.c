/* Describing a task by its kind, with the launches of all but products and attention. */
#include "sdk/checked.h"
#include "sdk/gpu/launches/kinds.h"
#include "sdk/gpu/weights.h"

struct gpu_function tenon_gpu_function_of(const tenon_node *node)
{
    static const uint32_t kinds[TENON_STANDARD_COUNT] = {
        [TENON_ADD] = GPU_ADD,
        [TENON_MUL] = GPU_MUL,
        [TENON_SCALE] = GPU_SCALE,
        [TENON_SIGMOID] = GPU_SIGMOID,
        [TENON_SILU] = GPU_SILU,
        [TENON_GELU] = GPU_GELU,
        [TENON_EXACT_GELU] = GPU_EXACT_GELU,
        [TENON_SOFTPLUS] = GPU_SOFTPLUS,
        [TENON_SOFTCAP] = GPU_SOFTCAP,
        [TENON_CLAMP] = GPU_CLAMP,
        [TENON_SWIGLU] = GPU_SWIGLU,
        [TENON_GEGLU] = GPU_GEGLU,
        [TENON_CLAMPED_SWIGLU] = GPU_CLAMPED_SWIGLU,
    };
    if (!node)
        return (struct gpu_function){.kind = GPU_COPY};
    const enum tenon_standard standard = tenon_standard_of(node);
    double attributes[TENON_MOST_STANDARD_ATTRIBUTES];
    tenon_standard_attributes(standard, node, attributes);
    return (struct gpu_function){.kind = kinds[standard], .settings = {(float)attributes[0], (float)attributes[1]}};
}

static void describe_map(struct describer *d, const tenon_node *node)
{
    struct gpu_map *map = &tenon_gpu_begin(d, TENON_GPU_MAP)->map;
    map->function = tenon_gpu_function_of(node);
    map->x = reads(d, node->inputs[0]);
    map->result = writes(d, node->output);
    map->count = elements_of(node->output);
    map->width = width_of(node->output);
    map->x_width = width_of(node->inputs[0]);
    map->x_start = (uint32_t)tenon_attribute_of(node, "start");
    if (node->input_count > 1) {
        const tenon_operand *b = node->inputs[1];
        const bool is_value = b->kind == TENON_OPERAND_VALUE;
        map->y = reads(d, b);
        map->y_count = elements_of(b);
        map->y_repeat = is_value ? map->count / map->y_count : 1;
        map->y_stride = is_value ? map->y_count : 0;
    }
    tenon_gpu_end(d);
}

static void describe_gather(struct describer *d, const tenon_node *node)
{
    struct gpu_gather *gather = &tenon_gpu_begin(d, TENON_GPU_GATHER)->gather;
    const tenon_operand *table = node->inputs[0];
    gather->ids = reads(d, node->inputs[1]);
    gather->result = writes(d, node->output);
    gather->row_ids = elements_of(node->inputs[1]);
    gather->width = elements_of(node->output) / gather->row_ids;
    if (table->kind == TENON_OPERAND_WEIGHT) {
        gather->rows = tenon_gpu_matrix(d, table, &gather->codebook);
        gather->format = tenon_gpu_format_of(table->type);
        gather->bound = vectors_of(table);
    } else {
        gather->rows = (struct gpu_array){.base = reads(d, table), .stride = gather->width * (uint32_t)sizeof(float)};
        gather->format = GPU_F32;
        gather->live_bound = tenon_gpu_row_count(d, table->rows);
    }
    tenon_gpu_end(d);
}

static void describe_route(struct describer *d, const tenon_node *node)
{
    struct gpu_route *route = &tenon_gpu_begin(d, TENON_GPU_ROUTE)->route;
    route->makes_ids = standard_of(d) == TENON_TOP_K;
    route->scores = reads(d, node->inputs[0]);
    route->ids = route->makes_ids ? writes(d, node->output) : reads(d, node->inputs[1]);
    route->experts = elements_of(node->inputs[0]);
    route->choices = elements_of(node->output);
    const tenon_node *weighing = route->makes_ids ? d->task->follower : node;
    if (weighing) {
        route->weights = writes(d, weighing->output);
        route->renormalizes = setting(weighing, "renormalize") != 0;
    }
    tenon_gpu_end(d);
}

static void describe_mix(struct describer *d, const struct tenon_gpu_part *part)
{
    struct gpu_mix *mix = &tenon_gpu_begin(d, TENON_GPU_MIX)->mix;
    mix->x = reads(d, part->node->inputs[0]);
    mix->weights = reads(d, part->node->inputs[1]);
    mix->residual = reads(d, part->residual);
    mix->result = writes(d, part->result);
    mix->choices = vectors_of(part->node->inputs[0]);
    mix->width = width_of(part->node->inputs[0]);
    tenon_gpu_end(d);
}

static void describe_conv(struct describer *d, const struct tenon_gpu_part *part)
{
    struct gpu_conv *conv = &tenon_gpu_begin(d, TENON_GPU_CONV)->conv;
    const tenon_operand *const *inputs = part->node->inputs;
    conv->step = tenon_gpu_step(d, NULL);
    conv->slots = tenon_gpu_state(d, inputs[1], WRITES);
    conv->activation = tenon_gpu_function_of(d->task->follower);
    conv->x = reads(d, inputs[0]);
    conv->weight = reads(d, inputs[2]);
    conv->result = writes(d, part->result);
    conv->channels = elements_of(inputs[0]);
    conv->taps = width_of(inputs[2]);
    tenon_gpu_end(d);
}

static void describe_delta(struct describer *d, const tenon_node *node)
{
    struct gpu_delta *delta = &tenon_gpu_begin(d, TENON_GPU_DELTA)->delta;
    delta->step = tenon_gpu_step(d, NULL);
    delta->slots = tenon_gpu_state(d, node->inputs[5], WRITES);
    delta->queries = reads(d, node->inputs[0]);
    delta->keys = reads(d, node->inputs[1]);
    delta->values = reads(d, node->inputs[2]);
    delta->decays = reads(d, node->inputs[3]);
    delta->betas = reads(d, node->inputs[4]);
    delta->result = writes(d, node->output);
    delta->key_heads = vectors_of(node->inputs[0]);
    delta->key_size = width_of(node->inputs[0]);
    delta->value_heads = vectors_of(node->inputs[2]);
    delta->value_size = width_of(node->inputs[2]);
    delta->scale = setting(node, "scale");
    delta->epsilon = setting(node, "epsilon");
    tenon_gpu_end(d);
}

static void describe_shortlist(struct describer *d, const tenon_node *node)
{
    const uint32_t k = width_of(node->output);
    uint32_t count = elements_of(node->inputs[0]);
    for (uint32_t round = 0, pieces = 0; pieces != 1; round++, count = pieces * k) {
        struct gpu_shortlist *list = &tenon_gpu_begin(d, TENON_GPU_SHORTLIST)->shortlist;
        const uint64_t entry_bytes = d->launch.rows * sizeof(uint64_t); /* in all rows */
        pieces = (uint32_t)tenon_divide_up(count, GPU_SHORTLIST_PIECE);
        list->scores = reads(d, node->inputs[0]);
        list->score_count = elements_of(node->inputs[0]);
        list->entrant_count = count;
        list->piece_count = pieces;
        list->k = k;
        if (round > 0)
            list->entrants = tenon_gpu_workspace(d, d->time, (round - 1) % 2, count * entry_bytes, READS);
        if (pieces > 1)
            list->winners = tenon_gpu_workspace(d, d->time, round % 2, entry_bytes * pieces * k, WRITES);
        else
            list->result = writes(d, node->output);
        tenon_gpu_end(d);
    }
}

void tenon_gpu_describe_task(struct describer *d)
{
    const struct tenon_gpu_part *part = &d->task->parts[0];
    switch (d->task->kind) {
    case TENON_GPU_MAP:
        describe_map(d, part->node);
        break;
    case TENON_GPU_NORM:
        tenon_gpu_describe_norm(d, part);
        break;
    case TENON_GPU_PRODUCT:
        tenon_gpu_describe_product(d, part->node);
        break;
    case TENON_GPU_SORT:
        tenon_gpu_describe_sort(d, part->node);
        break;
    case TENON_GPU_HEADS:
        tenon_gpu_describe_heads(d);
        break;
    case TENON_GPU_ATTENTION:
    case TENON_GPU_MERGE:
        tenon_gpu_describe_attention(d, part->node);
        break;
    case TENON_GPU_GATHER:
        describe_gather(d, part->node);
        break;
    case TENON_GPU_ROUTE:
        describe_route(d, part->node);
        break;
    case TENON_GPU_MIX:
        describe_mix(d, part);
        break;
    case TENON_GPU_CONV:
        describe_conv(d, part);
        break;
    case TENON_GPU_DELTA:
        describe_delta(d, part->node);
        break;
    case TENON_GPU_SHORTLIST:
        describe_shortlist(d, part->node);
        break;
    }
}
