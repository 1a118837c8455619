/* The launches of a product, and of the norm and the sorting whose workspaces it reads. */
#include "sdk/checked.h"
#include "sdk/gpu/launches/kinds.h"
#include "sdk/gpu/weights.h"

enum { LEVELS, SCALES };
enum { ORDER, TILES };

#define GROUP_SCALE_BYTES 8
#define TILE_ENTRY_BYTES 16

static void find_rounded(struct describer *d, uint32_t rounder, enum access access, gpu_address *levels,
                         gpu_address *scales)
{
    const uint64_t count = (uint64_t)d->launch.rows * elements_of(d->program->tasks[rounder].rounded);
    *levels = tenon_gpu_workspace(d, rounder, LEVELS, count, access);
    *scales = tenon_gpu_workspace(d, rounder, SCALES, count / GPU_GROUP * GROUP_SCALE_BYTES, access);
}

void tenon_gpu_describe_norm(struct describer *d, const struct tenon_gpu_part *part)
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

void tenon_gpu_describe_sort(struct describer *d, const tenon_node *node)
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

void tenon_gpu_describe_product(struct describer *d, const tenon_node *node)
{
    const tenon_gpu_task *task = d->task;
    struct gpu_product *product = &tenon_gpu_begin(d, TENON_GPU_PRODUCT)->product;
    d->launch.tiles = count_tiles(d);
    product->gating = tenon_gpu_function_of(task->follower);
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
