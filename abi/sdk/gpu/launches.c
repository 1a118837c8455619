/* The launches of each kind of task, and their arguments. */
#include "sdk/checked.h"
#include "sdk/gpu/describer.h"
#include "sdk/gpu/states.h"
#include "sdk/gpu/weights.h"
#include "sdk/node.h"
#include "sdk/shape.h"

enum { LEVELS, SCALES };
enum { ORDER, TILES };

#define GROUP_SCALE_BYTES 8
#define TILE_ENTRY_BYTES 16

static uint32_t width_of(const tenon_operand *operand)
{
    return (uint32_t)tenon_shape_width(&operand->shape);
}

static uint32_t vectors_of(const tenon_operand *operand)
{
    return (uint32_t)tenon_shape_rows(&operand->shape);
}

static uint32_t elements_of(const tenon_operand *operand)
{
    return (uint32_t)tenon_shape_elements(&operand->shape);
}

static float setting(const tenon_node *node, const char *name)
{
    return (float)tenon_attribute_of(node, name);
}

static enum tenon_standard standard_of(const struct describer *d)
{
    return d->program->flow.standards[d->task->position];
}

static gpu_address reads(struct describer *d, const tenon_operand *operand)
{
    return tenon_gpu_operand(d, operand, READS);
}

static gpu_address writes(struct describer *d, const tenon_operand *operand)
{
    return tenon_gpu_operand(d, operand, WRITES);
}

/* GPU_COPY for NULL, and for a slice. */
static struct gpu_function function_of(const tenon_node *node)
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
    map->function = function_of(node);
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

static void find_rounded(struct describer *d, uint32_t rounder, enum access access, gpu_address *levels,
                         gpu_address *scales)
{
    const uint64_t count = (uint64_t)d->launch.rows * elements_of(d->program->tasks[rounder].rounded);
    *levels = tenon_gpu_workspace(d, rounder, LEVELS, count, access);
    *scales = tenon_gpu_workspace(d, rounder, SCALES, count / GPU_GROUP * GROUP_SCALE_BYTES, access);
}

static void describe_norm(struct describer *d, const struct tenon_gpu_part *part)
{
    struct gpu_norm *norm = &tenon_gpu_begin(d, TENON_GPU_NORM)->norm;
    const tenon_node *node = part->node;
    const tenon_operand *x = node ? node->inputs[0] : d->task->rounded;
    norm->x = reads(d, x);
    norm->vectors = vectors_of(x);
    norm->width = width_of(x);
    if (node) {
        norm->kind = standard_of(d) == TENON_RMS_NORM ? GPU_RMS_NORM : GPU_LAYER_NORM;
        norm->epsilon = setting(node, "epsilon");
        norm->weight = reads(d, node->inputs[1]);
        norm->bias = norm->kind == GPU_LAYER_NORM ? reads(d, node->inputs[2]) : 0;
        norm->residual = reads(d, part->residual);
        norm->result = writes(d, part->result);
    }
    if (d->task->rounded)
        find_rounded(d, d->time, WRITES, &norm->levels, &norm->scales);
    tenon_gpu_end(d);
}

/* For a product or its sorting. */
static uint32_t count_tiles(const struct describer *d)
{
    const tenon_gpu_traits *traits = &d->program->traits;
    const tenon_node *node = d->task->parts[0].node;
    const uint64_t rows = d->rows[d->task->rows];
    const uint64_t slots = rows * vectors_of(node->output);
    const uint64_t whole_tiles = tenon_divide_up(slots, traits->tile_slots);
    if (standard_of(d) == TENON_MATMUL)
        return slots <= traits->most_lone_rows ? 0 : (uint32_t)whole_tiles;
    const uint64_t experts = node->inputs[1]->shape.dims[0];
    return rows <= traits->most_lone_rows ? 0 : (uint32_t)tenon_min(whole_tiles + experts, slots);
}

static void find_sorted(struct describer *d, uint32_t sorter, enum access access, gpu_address *order,
                        gpu_address *tiles)
{
    const uint64_t slots = (uint64_t)d->launch.rows * vectors_of(d->task->parts[0].node->output);
    *order = tenon_gpu_workspace(d, sorter, ORDER, slots * sizeof(uint32_t), access);
    *tiles = tenon_gpu_workspace(d, sorter, TILES, ((uint64_t)count_tiles(d) + 1) * TILE_ENTRY_BYTES, access);
}

static void describe_sort(struct describer *d, const tenon_node *node)
{
    if (count_tiles(d) == 0)
        return;
    struct gpu_sort *sort = &tenon_gpu_begin(d, TENON_GPU_SORT)->sort;
    sort->ids = reads(d, node->inputs[2]);
    find_sorted(d, d->time, WRITES, &sort->order, &sort->tiles);
    sort->row_slots = vectors_of(node->output);
    sort->experts = (uint32_t)node->inputs[1]->shape.dims[0];
    sort->tile_slots = d->program->traits.tile_slots;
    tenon_gpu_end(d);
}

static void describe_product(struct describer *d, const tenon_node *node)
{
    const tenon_gpu_task *task = d->task;
    struct gpu_product *product = &tenon_gpu_begin(d, TENON_GPU_PRODUCT)->product;
    d->launch.tiles = count_tiles(d);
    product->gating = function_of(task->follower);
    product->format = tenon_gpu_format_of(node->inputs[1]->type);
    product->columns = width_of(node->inputs[0]);
    product->row_slots = vectors_of(node->output);
    product->vector_slots = product->row_slots / vectors_of(node->inputs[0]);
    product->part_count = task->part_count;
    for (uint32_t i = 0; i < task->part_count; i++) {
        const tenon_node *own = task->parts[i].node;
        struct gpu_part *part = &product->parts[i];
        part->rows = tenon_gpu_matrix(d, own->inputs[1], &product->codebook);
        part->bias = reads(d, own->inputs[own->input_count - 1]);
        part->residual = reads(d, task->parts[i].residual);
        part->result = writes(d, task->parts[i].result);
        part->height = width_of(own->output);
    }
    if (task->rounder == TENON_NO_TASK)
        product->x = reads(d, node->inputs[0]);
    else
        find_rounded(d, task->rounder, READS, &product->x, &product->scales);
    if (task->sorter != TENON_NO_TASK) {
        product->experts = (uint32_t)node->inputs[1]->shape.dims[0];
        if (d->launch.tiles > 0)
            find_sorted(d, task->sorter, READS, &product->order, &product->tiles);
        else
            product->ids = reads(d, node->inputs[2]);
    }
    tenon_gpu_end(d);
}

static void describe_stream(struct describer *d, const struct tenon_gpu_stream *from, struct gpu_stream *stream)
{
    stream->x = reads(d, from->x);
    stream->result = writes(d, from->result);
    stream->target = from->target;
    stream->heads = (uint32_t)tenon_shape_rows(from->shape);
    stream->size = (uint32_t)tenon_shape_width(from->shape);
    if (from->norm) {
        stream->is_normalised = 1;
        stream->weight = reads(d, from->norm->inputs[1]);
        stream->epsilon = setting(from->norm, "epsilon");
    }
    if (from->rope) {
        const tenon_operand *const *inputs = from->rope->inputs;
        stream->positions = reads(d, inputs[1]);
        stream->frequencies = reads(d, inputs[2]);
        stream->axes = reads(d, inputs[3]);
        stream->axis_count = elements_of(inputs[1]);
        stream->pairs = elements_of(inputs[2]);
        stream->is_adjacent = setting(from->rope, "adjacent") != 0;
        stream->magnitude = setting(from->rope, "magnitude");
    }
}

static struct gpu_cache find_cache(struct describer *d, const tenon_operand *state, enum access access)
{
    struct gpu_cache cache = tenon_gpu_cache_of(d->segment->states[state->index]);
    cache.pages = tenon_gpu_state(d, state, access);
    return cache;
}

static void describe_heads(struct describer *d)
{
    const tenon_gpu_task *task = d->task;
    struct gpu_heads *heads = &tenon_gpu_begin(d, TENON_GPU_HEADS)->heads;
    heads->step = tenon_gpu_step(d, task->cache);
    if (task->cache)
        heads->cache = find_cache(d, task->cache, WRITES);
    heads->stream_count = task->stream_count;
    for (uint32_t i = 0; i < task->stream_count; i++) {
        describe_stream(d, &task->streams[i], &heads->streams[i]);
        heads->head_count += heads->streams[i].heads;
    }
    tenon_gpu_end(d);
}

static void describe_attention(struct describer *d, const tenon_node *node)
{
    struct gpu_attention *attention = &tenon_gpu_begin(d, TENON_GPU_ATTENTION)->attention;
    attention->step = tenon_gpu_step(d, node->inputs[1]);
    attention->cache = find_cache(d, node->inputs[1], READS);
    attention->queries = reads(d, node->inputs[0]);
    attention->sinks = reads(d, node->inputs[2]);
    attention->result = writes(d, node->output);
    attention->heads = vectors_of(node->inputs[0]);
    attention->causal = (uint32_t)tenon_attribute_of(node, "causal");
    attention->window = (uint32_t)tenon_attribute_of(node, "window");
    attention->scale = setting(node, "scale");

    /* A split of fewer tokens than a page costs more than it saves. */
    const tenon_gpu_traits *traits = &d->program->traits;
    const uint64_t reach = attention->window && attention->causal ? attention->window : d->segment->max_length;
    const uint64_t worthwhile = tenon_divide_up(reach, attention->cache.page_tokens);
    attention->splits = (uint32_t)tenon_max(1, tenon_min(traits->count_splits(traits->device, &d->launch), worthwhile));
    if (attention->splits == 1) {
        tenon_gpu_end(d);
        return;
    }
    const uint64_t partial_bytes = (attention->cache.value_size + 2) * sizeof(float);
    const uint64_t bytes = partial_bytes * d->launch.rows * attention->heads * attention->splits;
    attention->partials = tenon_gpu_workspace(d, d->time, 0, bytes, WRITES);
    const struct gpu_attention split = *attention;
    tenon_gpu_end(d);

    tenon_gpu_begin(d, TENON_GPU_MERGE)->attention = split;
    tenon_gpu_workspace(d, d->time, 0, bytes, READS);
    writes(d, node->output);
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
    conv->activation = function_of(d->task->follower);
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
        describe_norm(d, part);
        break;
    case TENON_GPU_PRODUCT:
        describe_product(d, part->node);
        break;
    case TENON_GPU_SORT:
        describe_sort(d, part->node);
        break;
    case TENON_GPU_HEADS:
        describe_heads(d);
        break;
    case TENON_GPU_ATTENTION:
    case TENON_GPU_MERGE:
        describe_attention(d, part->node);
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
