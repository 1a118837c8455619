/* Handing weights to their backends in bounded chunks, and letting go of the file's pages behind them. */
#include "graph/weights/weights.h"
#include "model/damage/damage.h"
#include "model/rows.h"
#include "model/source.h"
#include "sdk/bytes.h"
#include "sdk/checked.h"
#include "sdk/os/system.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/types.h"

#define CHUNK_BYTES (UINT64_C(8) << 20)
#define VETTED_TABLE_SHARE 8
#define CHUNK_ROW_MULTIPLE 256 /* promised by tenon_backend.load_weight */

struct loading {
    const struct load_progress *progress;
    bool parts[PART_COUNT]; /* that are being loaded */
    uint32_t threads;
    tenon_bytes staging;
    uint64_t done_bytes;
    uint64_t total_bytes;
    uint64_t unreleased_bytes; /* that recipes have made since their inputs were last released */
};

static uint64_t stored_bytes(const tenon_weight *weight)
{
    return tenon_type_bytes(weight->type, tenon_shape_elements(&weight->shape));
}

static uint64_t row_bytes_of(const tenon_weight *weight)
{
    return tenon_type_bytes(weight->type, tenon_shape_width(&weight->shape));
}

static uint64_t chunk_rows_of(const tenon_weight *weight)
{
    return tenon_round_up(tenon_divide_up(CHUNK_BYTES, row_bytes_of(weight)), CHUNK_ROW_MULTIPLE);
}

static tenon_status make_staging(struct loading *loading, uint64_t bytes, tenon_fault *fault)
{
    tenon_bytes_truncate(&loading->staging, 0);
    return tenon_bytes_extend(&loading->staging, bytes) ? TENON_OK : tenon_fail_memory(fault, "loading the weights");
}

static tenon_status advance(struct loading *loading, uint64_t bytes, tenon_fault *fault)
{
    loading->done_bytes += bytes;
    const struct load_progress *progress = loading->progress;
    if (progress->report && progress->report(progress->user, loading->done_bytes, loading->total_bytes) != 0)
        return tenon_fail(fault, TENON_ERR_CANCELLED, "create the context again", "loading was cancelled");
    return TENON_OK;
}

/* Rounding to 8 bits or a saturating cache could hide damage, and the answers would merely be wrong. */
static tenon_status vet(const struct placed_weight *placed, const void *rows, uint64_t bytes, tenon_fault *fault)
{
    return damage_judge(placed->source, placed->tensor, damage_screen(placed->weight.type, rows, bytes), fault);
}

/* Little of a borrowed table is ever read. So one that would slow the load is vetted row by row, as it is used. */
static tenon_status vet_table(const struct loading *loading, const struct placed_weight *placed, tenon_fault *fault)
{
    const uint64_t most_bytes = tenon_max(loading->total_bytes / VETTED_TABLE_SHARE, CHUNK_BYTES);
    if (placed->sparse && stored_bytes(&placed->weight) > most_bytes)
        return TENON_OK;
    const tenon_status status = damage_vet_origins(placed->source, placed->tensor, fault);
    rows_release(placed->source, placed->tensor);
    return status;
}

/* Which of its inputs' bytes a recipe has read is unknown, so all of them are released, about once for each chunk. */
static tenon_status follow_recipe(struct loading *loading, const struct placed_weight *placed, uint64_t first,
                                  uint64_t count, tenon_fault *fault)
{
    const uint64_t bytes = count * row_bytes_of(&placed->weight);
    TENON_TRY(make_staging(loading, bytes, fault));
    TENON_TRY(rows_read_together(placed->tensor, first, count, loading->staging.data, loading->threads, fault));
    loading->unreleased_bytes += bytes;
    if (loading->unreleased_bytes >= CHUNK_BYTES) {
        rows_release(placed->source, placed->tensor);
        loading->unreleased_bytes = 0;
    }
    return TENON_OK;
}

/* `whole` is the weight's bytes, or NULL if its recipe has to make each chunk. */
static tenon_status load_chunks(struct loading *loading, const struct placed_weight *placed, const char *whole,
                                const struct device *device, tenon_fault *fault)
{
    const tenon_weight *weight = &placed->weight;
    const tenon_shape *shape = &weight->shape;
    const uint64_t row_bytes = row_bytes_of(weight);
    const uint64_t matrix_rows = shape->rank >= 2 ? shape->dims[shape->rank - 2] : 1;
    const uint64_t chunk_rows = chunk_rows_of(weight);

    for (uint64_t first = 0; first < tenon_shape_rows(shape);) {
        const uint64_t count = tenon_min(chunk_rows, matrix_rows - first % matrix_rows);
        if (!whole)
            TENON_TRY(follow_recipe(loading, placed, first, count, fault));
        const char *rows = whole ? whole + first * row_bytes : loading->staging.data;
        TENON_TRY(vet(placed, rows, count * row_bytes, fault));
        TENON_TRY(device_blame(device, device->backend->load_weight(device->handle, weight, first, count, rows, fault),
                               fault));
        source_release_pages(placed->source, rows, count * row_bytes);
        TENON_TRY(advance(loading, count * row_bytes, fault));
        first += count;
    }
    rows_release(placed->source, placed->tensor);
    return TENON_OK;
}

static tenon_status load_weight(struct loading *loading, const struct placed_weight *placed,
                                const struct device *device, tenon_fault *fault)
{
    const tenon_weight *weight = &placed->weight;
    const tenon_tensor *tensor = placed->tensor;
    if (placed->owned_bytes == 0)
        return placed->is_table ? vet_table(loading, placed, fault)
                                : vet(placed, weight->mapped, stored_bytes(weight), fault);
    if (tensor->input_count > 0 && tensor->inputs[0]->type != tensor->type) /* the new type would hide their damage */
        TENON_TRY(damage_vet_origins(placed->source, tensor, fault));

    const bool same_rows =
        weight->type->id == tensor->type->id && tenon_shape_width(&weight->shape) == tenon_shape_width(&tensor->shape);
    if (weight->mapped || same_rows)
        return load_chunks(loading, placed, weight->mapped, device, fault);

    /* Only small weights are widened: norms and biases. */
    TENON_TRY(make_staging(loading, stored_bytes(weight), fault));
    TENON_TRY(tenon_read_floats(tensor, 0, tenon_shape_rows(&tensor->shape), (float *)loading->staging.data, fault));
    return load_chunks(loading, placed, loading->staging.data, device, fault);
}

static tenon_status allocate_part(struct weight_part *part, const struct devices *devices, tenon_fault *fault)
{
    for (uint32_t d = 0; d < devices->count; d++)
        TENON_TRY(device_allocate(&devices->list[d], part->bytes[d].owned, &part->buffers[d], fault));
    return TENON_OK;
}

static void release_part(struct weight_part *part, const struct devices *devices)
{
    for (uint32_t d = 0; d < devices->count; d++)
        device_release(&devices->list[d], &part->buffers[d]);
}

static tenon_status load_parts(struct loading *loading, struct weights *weights, const struct devices *devices,
                               tenon_fault *fault)
{
    for (uint32_t p = 0; p < PART_COUNT; p++) {
        if (loading->parts[p])
            TENON_TRY(allocate_part(&weights->parts[p], devices, fault));
    }
    for (uint32_t w = 0; w < weights->count; w++) {
        if (loading->parts[weights->placed[w].part] && weights->placed[w].owned_bytes > 0)
            loading->total_bytes += stored_bytes(&weights->placed[w].weight);
    }
    for (uint32_t w = 0; w < weights->count; w++) {
        struct placed_weight *placed = &weights->placed[w];
        if (!loading->parts[placed->part])
            continue;
        placed->weight.buffer = placed->owned_bytes > 0 ? weights->parts[placed->part].buffers[placed->device] : NULL;
        const tenon_status status = load_weight(loading, placed, &devices->list[placed->device], fault);
        if (status != TENON_OK && status != TENON_ERR_DAMAGED) /* damage names its tensor */
            tenon_fault_locate(fault, "while loading %s", placed->weight.name);
        TENON_TRY(status);
    }
    return TENON_OK;
}

static void open_tables(const struct loading *loading, struct weights *weights)
{
    for (uint32_t w = 0; w < weights->count; w++) {
        struct placed_weight *placed = &weights->placed[w];
        if (loading->parts[placed->part] && placed->sparse &&
            sparse_table_open(placed->sparse, &placed->weight, placed->source, placed->tensor)) {
            placed->sparse->next = weights->open_tables;
            weights->open_tables = placed->sparse;
        }
    }
}

/* Backends see these weights again when the next context is planned, so none may keep its buffer. */
static void abandon_parts(const struct loading *loading, struct weights *weights, const struct devices *devices)
{
    for (uint32_t w = 0; w < weights->count; w++) {
        if (loading->parts[weights->placed[w].part])
            weights->placed[w].weight.buffer = NULL;
    }
    for (uint32_t p = 0; p < PART_COUNT; p++) {
        if (loading->parts[p])
            release_part(&weights->parts[p], devices);
    }
}

tenon_status weights_load(struct weights *weights, uint32_t output, const struct devices *devices,
                          const struct load_progress *progress, tenon_fault *fault)
{
    struct loading loading = {.progress = progress,
                              .threads = devices->threads > 0 ? devices->threads : tenon_usable_cores("")};
    loading.parts[COMMON_PART] = !weights->parts[COMMON_PART].loaded;
    loading.parts[output] = !weights->parts[output].loaded;
    const tenon_status status = load_parts(&loading, weights, devices, fault);
    tenon_bytes_free(&loading.staging);
    if (status != TENON_OK) {
        abandon_parts(&loading, weights, devices);
        return status;
    }
    open_tables(&loading, weights);
    weights->parts[COMMON_PART].loaded = true;
    weights->parts[output].loaded = true;
    return TENON_OK;
}

uint64_t weights_loading_bytes(const struct weights *weights, uint32_t output)
{
    uint64_t most = 0;
    for (uint32_t w = 0; w < weights->count; w++) {
        const struct placed_weight *placed = &weights->placed[w];
        const tenon_weight *weight = &placed->weight;
        if (placed->owned_bytes == 0 || (placed->part != COMMON_PART && placed->part != output))
            continue;
        const uint64_t chunk = tenon_min(chunk_rows_of(weight) * row_bytes_of(weight), stored_bytes(weight));
        most = tenon_max(most, weight->mapped ? chunk : 2 * chunk); /* the file's pages, and what a recipe makes */
    }
    return most;
}

void weights_free(struct weights *weights, const struct devices *devices)
{
    for (uint32_t p = 0; p < PART_COUNT; p++)
        release_part(&weights->parts[p], devices);
    for (struct sparse_table *table = weights->open_tables; table; table = table->next)
        sparse_table_close(table);
    tenon_arena_free(&weights->arena);
    *weights = (struct weights){0};
}
