#include "files/quantize/importance.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/formats/identify.h"
#include "model/limits.h"
#include "model/source.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/blocks.h"

#define SUMS_SUFFIX ".in_sum2"
#define REMEDY_MEASURE "give the importance matrix that llama-imatrix measured on this model"

/* Of the mean. An input that the sample never stirred must not become free to spoil. */
#define LEAST_SHARE 1e-3

/* Sums of squares. Only their ratios within a matrix matter, so the counts are not needed. */
struct entry {
    uint64_t count;
    float *sums;
};

static tenon_status add_entry(struct importance *importance, const char *name, size_t length, uint64_t count,
                              float **sums, tenon_fault *fault)
{
    tenon_arena *arena = &importance->arena;
    const char *whole_name = tenon_arena_copy(arena, name, length);
    struct named *named = whole_name ? names_add(&importance->entries, arena, whole_name) : NULL;
    struct entry *entry = tenon_arena_allocate(arena, 1, sizeof *entry);
    *sums = tenon_arena_allocate(arena, count, sizeof **sums);
    if (!named || !entry || !*sums)
        return tenon_fail_memory(fault, "the importance matrix");
    *entry = (struct entry){count, *sums};
    named->value = entry;
    return TENON_OK;
}

static tenon_status read_tensors(struct importance *importance, tenon_source *source, tenon_fault *fault)
{
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        if (!tenon_ends_with(name, SUMS_SUFFIX))
            continue;
        const tenon_tensor *tensor = source->api->find_tensor(source, name);
        if (!tensor)
            return source_check(source, fault);
        float *sums = NULL;
        TENON_TRY(add_entry(importance, name, strlen(name) - strlen(SUMS_SUFFIX), tenon_shape_elements(&tensor->shape),
                            &sums, fault));
        TENON_TRY(tenon_read_floats(tensor, 0, tenon_shape_rows(&tensor->shape), sums, fault));
    }
    return TENON_OK;
}

static tenon_status read_gguf(struct importance *importance, tenon_fault *fault)
{
    tenon_source *source = NULL;
    TENON_TRY(source_open(NULL, importance->path, &source, fault));
    const tenon_status status = read_tensors(importance, source, fault);
    source_close(source);
    return status;
}

/* The next `bytes` of the file, or NULL. */
static const uint8_t *take(const tenon_mapping *file, uint64_t *offset, uint64_t bytes)
{
    const uint64_t start = *offset;
    *offset = tenon_sum(start, bytes);
    return *offset <= file->bytes ? file->data + start : NULL;
}

static uint64_t take_count(const tenon_mapping *file, uint64_t *offset)
{
    const uint8_t *bytes = take(file, offset, sizeof(uint32_t));
    return bytes ? tenon_u32_at(bytes) : 0;
}

/* The older format: a count of entries, each with its name, a count of calls and its numbers. */
static tenon_status read_plain(struct importance *importance, const tenon_mapping *file, tenon_fault *fault)
{
    TENON_TRY(identify_placeholder(importance->path, file, fault));
    uint64_t offset = 0;
    const uint64_t entries = take_count(file, &offset);
    for (uint64_t index = 0; index < entries; index++) {
        const uint64_t length = take_count(file, &offset);
        const char *name = (const char *)take(file, &offset, length);
        take_count(file, &offset);
        const uint64_t count = take_count(file, &offset);
        const uint8_t *numbers = take(file, &offset, count * sizeof(float));
        if (!name || !numbers || length == 0 || length > MOST_NAME_BYTES || entries > MOST_TENSORS)
            return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_MEASURE,
                              "%s is no importance matrix, or is cut short in its entry %" PRIu64, importance->path,
                              index + 1);
        float *sums = NULL;
        TENON_TRY(add_entry(importance, name, length, count, &sums, fault));
        memcpy(sums, numbers, count * sizeof *sums);
    }
    return TENON_OK;
}

tenon_status importance_read(struct importance *importance, const char *path, tenon_fault *fault)
{
    importance->path = path;
    tenon_mapping file;
    TENON_TRY(tenon_map_file(path, &file, fault));
    const bool is_gguf = tenon_mapping_has_at(&file, 0, "GGUF", strlen("GGUF"));
    const tenon_status status = is_gguf ? read_gguf(importance, fault) : read_plain(importance, &file, fault);
    tenon_unmap_file(&file);
    if (status == TENON_OK && names_count(&importance->entries) == 0)
        return tenon_fail(fault, TENON_ERR_INVALID, REMEDY_MEASURE, "%s is no importance matrix: it measures nothing",
                          path);
    return status;
}

/* False if a sum cannot be one. An expert that was never chosen has only zeros. */
static bool normalize(const float *sums, uint64_t width, float *columns)
{
    double total = 0;
    for (uint64_t i = 0; i < width; i++) {
        if (!isfinite(sums[i]) || sums[i] < 0)
            return false;
        total += sums[i];
    }
    for (uint64_t i = 0; i < width; i++)
        columns[i] = total > 0 ? (float)fmax(sums[i] * (double)width / total, LEAST_SHARE) : 1;
    return true;
}

tenon_status importance_of(struct importance *importance, const tenon_tensor *tensor, const float **columns,
                           tenon_fault *fault)
{
    *columns = NULL;
    const struct named *named = names_find(&importance->entries, tensor->name);
    if (!named)
        return TENON_OK;
    const struct entry *entry = named->value;
    const uint64_t width = tenon_shape_width(&tensor->shape);
    const uint64_t count = tenon_shape_elements(&tensor->shape) / tensor->shape.dims[tensor->shape.rank - 2];
    if (entry->count != count)
        return tenon_fail(fault, TENON_ERR_INVALID, REMEDY_MEASURE,
                          "%s has %" PRIu64 " numbers for the tensor %s, whose shape %s calls for %" PRIu64,
                          importance->path, entry->count, tensor->name, tenon_shape_print(&tensor->shape).text, count);
    float *shares = tenon_arena_allocate(&importance->arena, count, sizeof *shares);
    if (!shares)
        return tenon_fail_memory(fault, "the importance matrix");
    for (uint64_t first = 0; first < count; first += width) {
        if (!normalize(entry->sums + first, width, shares + first))
            return tenon_fail(fault, TENON_ERR_DAMAGED, "measure it again",
                              "%s has numbers for the tensor %s that are NaN, infinite or negative", importance->path,
                              tensor->name);
    }
    *columns = shares;
    return TENON_OK;
}

void importance_free(struct importance *importance)
{
    names_free(&importance->entries);
    tenon_arena_free(&importance->arena);
}
