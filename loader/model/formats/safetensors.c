#include "model/formats/safetensors.h"

#include <inttypes.h>

#include "model/formats/identify.h"
#include "model/formats/json_text.h"
#include "model/formats/layout.h"
#include "model/limits.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/blocks.h"
#include "sdk/types/types.h"

/* The file starts with the length of its JSON header. */
#define LENGTH_BYTES 8

/* False unless `array` holds at most `most` integers, none of them negative. */
static bool read_counts(const json_t *array, size_t most, uint64_t *counts)
{
    if (!json_is_array(array) || json_array_size(array) > most)
        return false;
    for (size_t index = 0; index < json_array_size(array); index++) {
        const json_t *count = json_array_get(array, index);
        if (!json_is_integer(count) || json_integer_value(count) < 0)
            return false;
        counts[index] = (uint64_t)json_integer_value(count);
    }
    return true;
}

/* The plain types have the same names in both formats. */
static const tenon_type *type_of(const char *dtype)
{
    const tenon_type *type = tenon_type_by_name(dtype);
    return type && type->block_weights == 1 ? type : NULL;
}

static tenon_status read_entry(struct store *store, const char *path, const json_t *entry, uint64_t data_start,
                               struct stored_tensor *stored, tenon_fault *fault)
{
    tenon_tensor *tensor = &stored->tensor;
    const char *dtype = json_string_value(json_object_get(entry, "dtype"));
    const json_t *shape = json_object_get(entry, "shape");
    const json_t *offsets = json_object_get(entry, "data_offsets");
    uint64_t range[2] = {0};
    if (!dtype || !read_counts(shape, TENON_MAX_RANK, tensor->shape.dims) || json_array_size(offsets) != 2 ||
        !read_counts(offsets, 2, range) || range[0] > range[1])
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_DOWNLOAD,
                          "%s is damaged: the tensor %s needs a dtype, a shape of at most %d dimensions, and two "
                          "data_offsets in order",
                          path, tensor->name, TENON_MAX_RANK);
    tensor->shape.rank = json_array_size(shape);
    tensor->type = type_of(dtype);
    stored->type_id = NO_TYPE_ID;
    stored->offset = data_start + range[0];
    stored->room = range[1] - range[0];
    if (!tensor->type) {
        stored->type_name = tenon_arena_copy(&store->arena, dtype, strlen(dtype));
        return stored->type_name ? TENON_OK : tenon_fail_memory(fault, "a model's tensors");
    }
    const uint64_t bytes = tenon_tensor_bytes(tensor);
    if (bytes != stored->room)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_DOWNLOAD,
                          "%s is damaged: the tensor %s, %s of %s, takes %" PRIu64 " bytes but is given %" PRIu64, path,
                          tensor->name, tenon_shape_print(&tensor->shape).text, dtype, bytes, stored->room);
    return TENON_OK;
}

static tenon_status read_entries(struct store *store, struct stored_file *file, json_t *header, uint64_t data_start,
                                 tenon_fault *fault)
{
    json_object_del(header, "__metadata__");
    struct stored_tensor *tensors = tenon_arena_allocate(&store->arena, json_object_size(header), sizeof *tensors);
    if (!tensors)
        return tenon_fail_memory(fault, "a model's tensors");
    uint64_t count = 0;
    for (void *member = json_object_iter(header); member; member = json_object_iter_next(header, member)) {
        struct stored_tensor *stored = &tensors[count++];
        stored->tensor.name = json_object_iter_key(member);
        if (strlen(stored->tensor.name) != json_object_iter_key_len(member))
            return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_DOWNLOAD,
                              "%s is damaged: a tensor's name has a NUL after \"%s\"", file->path, stored->tensor.name);
        TENON_TRY(read_entry(store, file->path, json_object_iter_value(member), data_start, stored, fault));
    }
    return layout_add_tensors(store, file, tensors, count, fault);
}

tenon_status safetensors_read(struct store *store, const char *path, tenon_fault *fault)
{
    struct stored_file *file = NULL;
    TENON_TRY(store_map_file(store, path, &file, fault));
    if (!identify_safetensors(&file->mapping))
        return identify_stranger(path, &file->mapping, "a safetensors file", fault);
    const uint64_t header_bytes = tenon_u64_at(file->mapping.data);
    const uint64_t data_start = LENGTH_BYTES + header_bytes;
    if (data_start > file->mapping.bytes)
        return layout_fail_short(file, data_start, "inside its header", fault);

    json_t *header = NULL;
    const char *text = (const char *)file->mapping.data + LENGTH_BYTES;
    TENON_TRY(json_text_parse(path, text, header_bytes, READ_UNIQUE_KEYS, &header, fault));
    const tenon_status status = read_entries(store, file, header, data_start, fault);
    json_decref(header);
    return status;
}
