#include "model/store.h"

#include <inttypes.h>
#include <string.h>

#include "model/limits.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/types/types.h"

struct stored_type {
    tenon_type type;
    struct stored_type *next;
};

tenon_status store_map_file(struct store *store, const char *path, struct stored_file **file, tenon_fault *fault)
{
    struct stored_file *added = tenon_arena_allocate(&store->arena, 1, sizeof *added);
    struct named *named = added ? names_add(&store->files, &store->arena, path) : NULL;
    if (!named)
        return tenon_fail_memory(fault, "a model's files");
    if (!named->value) {
        added->path = named->name;
        named->value = added;
        TENON_TRY(tenon_map_file(path, &added->mapping, fault));
    }
    *file = named->value;
    return TENON_OK;
}

const struct stored_file *store_file_holding(const struct store *store, const void *address, uint64_t *offset)
{
    for (uint64_t index = 0; index < names_count(&store->files); index++) {
        const struct stored_file *file = names_at(&store->files, index)->value;
        if (tenon_mapping_holds(&file->mapping, address, offset))
            return file;
    }
    return NULL;
}

struct stored_tensor *store_tensor_holding(const struct store *store, const void *address)
{
    uint64_t offset = 0;
    const struct stored_file *file = store_file_holding(store, address, &offset);
    uint64_t before = 0; /* this many start at or before `offset` */
    for (uint64_t end = file ? file->tensor_count : 0; before < end;) {
        const uint64_t middle = before + (end - before) / 2;
        if (file->tensors[middle]->offset <= offset)
            before = middle + 1;
        else
            end = middle;
    }
    return before > 0 ? file->tensors[before - 1] : NULL;
}

uint64_t stored_tensor_bytes(const struct stored_tensor *stored)
{
    const tenon_tensor *tensor = &stored->tensor;
    return tensor->type ? tenon_tensor_bytes(tensor) : stored->room;
}

void store_clear(struct store *store)
{
    for (uint64_t index = 0; index < names_count(&store->files); index++) {
        struct stored_file *file = names_at(&store->files, index)->value;
        tenon_unmap_file(&file->mapping);
    }
    names_free(&store->files);
    names_free(&store->keys);
    names_free(&store->tensors);
    store->types = NULL;
    tenon_arena_free(&store->arena);
}

const struct value *store_value(const struct store *store, const char *key)
{
    const struct named *named = key ? names_find(&store->keys, key) : NULL;
    return named ? named->value : NULL;
}

struct stored_tensor *store_tensor(const struct store *store, const char *name)
{
    const struct named *named = name ? names_find(&store->tensors, name) : NULL;
    return named ? named->value : NULL;
}

static tenon_status check_name(const char *name, tenon_fault *fault)
{
    if (strlen(name) <= MOST_NAME_BYTES)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_LIMIT, "use a shorter name",
                      "the name %.60s... has %zu bytes, and the limit is %" PRIu64, name, strlen(name),
                      MOST_NAME_BYTES);
}

tenon_status store_put_value(struct store *store, const char *key, struct value *value, tenon_fault *fault)
{
    if (!value && !store_value(store, key))
        return TENON_OK;
    TENON_TRY(check_name(key, fault));
    struct named *named = names_add(&store->keys, &store->arena, key);
    if (!named)
        return tenon_fail_memory(fault, "a model's keys");
    named->value = value;
    return TENON_OK;
}

tenon_status store_put_elements(struct store *store, const char *key, const tenon_datum *elements, uint64_t count,
                                bool is_array, tenon_fault *fault)
{
    struct value *value = value_copy(&store->arena, elements, count);
    if (!value)
        return tenon_fail_memory(fault, "a model's keys");
    value->is_array = is_array;
    return store_put_value(store, key, value, fault);
}

tenon_status store_put_tensor(struct store *store, struct stored_tensor *stored, tenon_fault *fault)
{
    TENON_TRY(check_name(stored->tensor.name, fault));
    struct named *named = names_add(&store->tensors, &store->arena, stored->tensor.name);
    if (!named)
        return tenon_fail_memory(fault, "a model's tensors");
    stored->tensor.name = named->name;
    named->value = stored;
    return TENON_OK;
}

const tenon_type *store_type(const struct store *store, uint64_t id)
{
    for (const struct stored_type *stored = store->types; stored; stored = stored->next) {
        if (stored->type.id == id)
            return &stored->type;
    }
    return id <= UINT32_MAX ? tenon_type_by_id((uint32_t)id) : NULL;
}

tenon_status tensor_measure(const tenon_tensor *tensor, const tenon_type *type, uint64_t *bytes, tenon_fault *fault)
{
    if (tenon_shape_width(&tensor->shape) % type->block_weights != 0)
        return tenon_fail(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                          "the tensor %s has the shape %s, but a row of %s is a multiple of %u weights", tensor->name,
                          tenon_shape_print(&tensor->shape).text, type->name, type->block_weights);
    *bytes = tenon_type_bytes(type, tenon_shape_elements(&tensor->shape));
    return TENON_OK;
}

static tenon_status give_type(struct stored_tensor *stored, const tenon_type *type, tenon_fault *fault)
{
    uint64_t bytes = 0;
    TENON_TRY(tensor_measure(&stored->tensor, type, &bytes, fault));
    if (bytes > stored->room)
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_DOWNLOAD,
                          "the tensor %s, %s of %s, takes %" PRIu64 " bytes, but %s has only %" PRIu64
                          " for it: the file is cut short, or means another type by the id %u",
                          stored->tensor.name, tenon_shape_print(&stored->tensor.shape).text, type->name, bytes,
                          stored->file->path, stored->room, type->id);
    stored->tensor.type = type;
    return TENON_OK;
}

tenon_status store_put_type(struct store *store, const tenon_type *type, tenon_fault *fault)
{
    struct stored_type *added = tenon_arena_allocate(&store->arena, 1, sizeof *added);
    if (!added)
        return tenon_fail_memory(fault, "a tensor type");
    *added = (struct stored_type){.type = *type, .next = store->types};
    store->types = added;

    for (uint64_t index = 0; index < names_count(&store->tensors); index++) {
        struct stored_tensor *stored = names_at(&store->tensors, index)->value;
        if (stored && !stored->tensor.type && stored->type_id == type->id)
            TENON_TRY(give_type(stored, &added->type, fault));
    }
    return TENON_OK;
}
