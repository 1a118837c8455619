#include "model/source_api.h"

#include <inttypes.h>

#include "model/limits.h"
#include "model/store.h"
#include "sdk/shape.h"
#include "sdk/sized.h"

static uint32_t format(const tenon_source *source)
{
    return store_of(source)->format;
}

static tenon_status status(const tenon_source *source)
{
    return store_of(source)->failure.code;
}

static void fail(tenon_source *source, const tenon_fault *fault)
{
    tenon_fault *failure = &store_of(source)->failure;
    if (failure->code != TENON_OK)
        return;
    if (!fault) {
        tenon_fault_set(failure, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN, "a plugin failed without saying why");
        return;
    }
    tenon_fault ended = *fault;
    tenon_fault_terminate(&ended);
    tenon_fault_set(failure, ended.code != TENON_OK ? ended.code : TENON_ERR_PLUGIN, ended.remedy, "%s", ended.cause);
}

static void *allocate(tenon_source *source, uint64_t bytes)
{
    struct store *store = store_of(source);
    void *memory = tenon_arena_allocate(&store->arena, bytes, 1);
    if (!memory && status(source) == TENON_OK)
        tenon_fail_memory(&store->failure, "a model's description");
    return memory;
}

static uint64_t key_count(const tenon_source *source, const char *key)
{
    const struct value *value = store_value(store_of(source), key);
    return value ? value->count : 0;
}

static uint32_t get_key(const tenon_source *source, const char *key, uint64_t index, tenon_datum *datum)
{
    return datum && value_element(store_value(store_of(source), key), index, datum);
}

static tenon_status check_elements(const char *key, const tenon_datum *elements, uint64_t count, tenon_fault *fault)
{
    if (!key || (count > 0 && !elements))
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "a key was set without a name or without elements");
    if (count > MOST_ARRAY_ELEMENTS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller model",
                          "the key %s has %" PRIu64 " elements, and the limit is %" PRIu64, key, count,
                          MOST_ARRAY_ELEMENTS);
    for (uint64_t index = 0; index < count; index++) {
        const tenon_datum *element = &elements[index];
        if (element->kind < TENON_DATUM_INTEGER || element->kind > TENON_DATUM_TEXT || element->kind != elements->kind)
            return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                              "element %" PRIu64 " of the key %s has the kind %" PRIu64
                              ", which is unknown or not that of the first",
                              index, key, element->kind);
        if (element->kind == TENON_DATUM_TEXT && element->text_len > (element->text ? MOST_STRING_BYTES : 0))
            return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                              "element %" PRIu64 " of the key %s is a text of %" PRIu64
                              " bytes that is NULL or beyond the limit",
                              index, key, element->text_len);
    }
    return TENON_OK;
}

static void set_key(tenon_source *source, const char *key, const tenon_datum *elements, uint64_t count)
{
    struct store *store = store_of(source);
    if (status(source) != TENON_OK || check_elements(key, elements, count, &store->failure) != TENON_OK)
        return;
    if (count == 0)
        store_put_value(store, key, NULL, &store->failure);
    else
        store_put_elements(store, key, elements, count, count > 1, &store->failure);
}

static const tenon_tensor *find_tensor(tenon_source *source, const char *name)
{
    struct store *store = store_of(source);
    const struct stored_tensor *stored = store_tensor(store, name);
    if (!stored)
        return NULL;
    if (stored->tensor.type)
        return &stored->tensor;
    if (status(source) == TENON_OK)
        tenon_fault_set(&store->failure, TENON_ERR_UNSUPPORTED,
                        "use a file with a standard quantisation, or install a plugin that defines the type",
                        "the tensor %s in %s has the type %s, which neither tenon nor the plugin knows", name,
                        stored->file->path, stored->type_name);
    return NULL;
}

static const char *tensor_name(const tenon_source *source, uint64_t index)
{
    const struct named *named = names_at(&store_of(source)->tensors, index);
    return named ? named->name : NULL;
}

/* The store's own type for `given`. An id that is known keeps its meaning, so a plugin that brings a type
 * goes on working once the core has learnt it. */
static tenon_status adopt_type(struct store *store, const tenon_type *given, const tenon_type **adopted,
                               tenon_fault *fault)
{
    tenon_type type;
    TENON_TRY(tenon_read_sized(&type, sizeof type, given, "tenon_type", fault));
    if (!type.name || !type.decode || type.block_weights == 0 || type.block_bytes == 0)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "a tensor type is NULL, or lacks its name, its decoder or the size of its blocks");
    if (!store_type(store, type.id))
        TENON_TRY(store_put_type(store, &type, fault));
    const tenon_type *known = store_type(store, type.id);
    if (known->block_weights != type.block_weights || known->block_bytes != type.block_bytes)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "the type %s has the id %u, which belongs to %s, with blocks of another size", type.name,
                          type.id, known->name);
    *adopted = known;
    return TENON_OK;
}

static void define_type(tenon_source *source, const tenon_type *type)
{
    const tenon_type *adopted = NULL;
    if (status(source) == TENON_OK)
        adopt_type(store_of(source), type, &adopted, &store_of(source)->failure);
}

/* What is wrong with a definition, apart from its type and its size; NULL if nothing is. */
static const char *find_flaw(const tenon_tensor *tensor)
{
    if (tensor->shape.rank > TENON_MAX_RANK)
        return "has too many dimensions";
    if (!tensor->data == !tensor->make_rows)
        return "must have either data or make_rows";
    if (tensor->parameter_bytes > 0 && !tensor->parameters)
        return "has NULL parameters";
    for (uint32_t index = 0; index < tensor->input_count; index++) {
        if (!tensor->inputs || !tensor->inputs[index])
            return "is made from a tensor that is missing";
    }
    return NULL;
}

static tenon_status check_size(const struct store *store, const tenon_tensor *tensor, tenon_fault *fault)
{
    uint64_t bytes = 0;
    TENON_TRY(tensor_measure(tensor, tensor->type, &bytes, fault));
    uint64_t offset = 0;
    const struct stored_file *file = store_file_holding(store, tensor->data, &offset);
    if (bytes == UINT64_MAX || (file && bytes > file->mapping.bytes - offset))
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "the tensor %s, %s of %s, does not fit in %s", tensor->name,
                          tenon_shape_print(&tensor->shape).text, tensor->type->name, file ? file->path : "any memory");
    return TENON_OK;
}

static tenon_status copy_tensor(struct store *store, const tenon_tensor *given, tenon_tensor *tensor,
                                tenon_fault *fault)
{
    TENON_TRY(tenon_read_sized(tensor, sizeof *tensor, given, "tenon_tensor", fault));
    if (!tensor->name)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN, "a tensor was defined without a name");
    const char *flaw = find_flaw(tensor);
    if (flaw)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN, "the tensor %s %s", tensor->name, flaw);
    for (uint64_t axis = tensor->shape.rank; axis < TENON_MAX_RANK; axis++)
        tensor->shape.dims[axis] = 0;
    TENON_TRY(adopt_type(store, tensor->type, &tensor->type, fault));
    TENON_TRY(check_size(store, tensor, fault));

    tensor->inputs = tenon_arena_copy(&store->arena, tensor->inputs, tensor->input_count * sizeof *tensor->inputs);
    tensor->parameters = tenon_arena_copy(&store->arena, tensor->parameters, tensor->parameter_bytes);
    return tensor->inputs && tensor->parameters ? TENON_OK : tenon_fail_memory(fault, "a model's tensors");
}

static const tenon_tensor *define_tensor(tenon_source *source, const tenon_tensor *tensor)
{
    struct store *store = store_of(source);
    struct stored_tensor *stored = status(source) == TENON_OK ? allocate(source, sizeof *stored) : NULL;
    if (!stored || copy_tensor(store, tensor, &stored->tensor, &store->failure) != TENON_OK)
        return NULL;
    return store_put_tensor(store, stored, &store->failure) == TENON_OK ? &stored->tensor : NULL;
}

static void remove_tensor(tenon_source *source, const char *name)
{
    struct named *named = name ? names_find(&store_of(source)->tensors, name) : NULL;
    if (named && status(source) == TENON_OK)
        named->value = NULL;
}

const tenon_source_api source_api = {
    .size = sizeof source_api,
    .format = format,
    .fail = fail,
    .status = status,
    .allocate = allocate,
    .key_count = key_count,
    .get_key = get_key,
    .set_key = set_key,
    .find_tensor = find_tensor,
    .tensor_name = tensor_name,
    .define_tensor = define_tensor,
    .remove_tensor = remove_tensor,
    .define_type = define_type,
};
