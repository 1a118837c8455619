#include "model/formats/config.h"

#include <inttypes.h>
#include <string.h>

#include "model/formats/json_file.h"
#include "model/limits.h"
#include "sdk/datum.h"
#include "sdk/os/memory.h"
#include "sdk/usual_names.h"

struct flattener {
    struct store *store;
    tenon_fault *fault;
    const char *file_name;
    tenon_bytes key;
};

static const struct {
    const char *from;
    const char *to;
} general_keys[] = {
    {"config.model_type", TENON_KEY_ARCHITECTURE},
    {"generation.temperature", "general.sampling.temp"},
    {"generation.top_k", "general.sampling.top_k"},
    {"generation.top_p", "general.sampling.top_p"},
    {"generation.min_p", "general.sampling.min_p"},
    {"generation.repetition_penalty", "general.sampling.penalty_repeat"},
};

/* The kind is 0 for what is not a scalar. */
static tenon_datum datum_of(const json_t *value)
{
    if (json_is_string(value))
        return tenon_text_datum(json_string_value(value), json_string_length(value));
    if (json_is_boolean(value))
        return (tenon_datum){.kind = TENON_DATUM_BOOL, .integer = json_is_true(value)};
    if (!json_is_number(value))
        return (tenon_datum){0};
    return (tenon_datum){.kind = json_is_integer(value) ? TENON_DATUM_INTEGER : TENON_DATUM_REAL,
                         .integer = json_integer_value(value),
                         .real = json_number_value(value)};
}

/* The kind that all the elements share, or 0. Integers among reals count as reals. */
static uint64_t common_kind(const json_t *array)
{
    const json_t *first = json_array_get(array, 0);
    uint64_t kind = datum_of(first).kind;
    for (size_t index = 1; index < json_array_size(array); index++) {
        const json_t *element = json_array_get(array, index);
        if (datum_of(element).kind == kind)
            continue;
        if (!json_is_number(first) || !json_is_number(element))
            return 0;
        kind = TENON_DATUM_REAL;
    }
    return kind;
}

static tenon_status put_array(struct flattener *flattener, const json_t *array, uint64_t kind)
{
    const size_t count = json_array_size(array);
    tenon_datum *elements = tenon_allocate(count, sizeof *elements);
    if (!elements)
        return tenon_fail_memory(flattener->fault, "a model's keys");
    for (size_t index = 0; index < count; index++) {
        elements[index] = datum_of(json_array_get(array, index));
        elements[index].kind = kind;
    }
    const tenon_status status =
        store_put_elements(flattener->store, flattener->key.data, elements, count, true, flattener->fault);
    tenon_free(elements);
    return status;
}

static tenon_status flatten(struct flattener *flattener, json_t *value, int depth);

/* Objects, and arrays that are not of one kind, get a key for each member. */
static tenon_status flatten_members(struct flattener *flattener, json_t *value, int depth)
{
    tenon_bytes *key = &flattener->key;
    const size_t length = key->length;
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        tenon_bytes_print(key, ".%s", json_object_iter_key(member));
        TENON_TRY(flatten(flattener, json_object_iter_value(member), depth + 1));
        tenon_bytes_truncate(key, length);
    }
    for (size_t index = 0; index < json_array_size(value); index++) {
        tenon_bytes_print(key, ".%zu", index);
        TENON_TRY(flatten(flattener, json_array_get(value, index), depth + 1));
        tenon_bytes_truncate(key, length);
    }
    return TENON_OK;
}

static tenon_status flatten(struct flattener *flattener, json_t *value, int depth)
{
    struct store *store = flattener->store;
    if (flattener->key.failed)
        return tenon_fail_memory(flattener->fault, "a model's keys");
    if (depth > MOST_NESTING || names_count(&store->keys) >= MOST_KEYS || flattener->key.length > MOST_NAME_BYTES)
        return tenon_fail(
            flattener->fault, TENON_ERR_LIMIT, "check that it is the right file",
            "%s in %s goes beyond the limits of %d levels, %" PRIu64 " keys or %" PRIu64 " bytes in a name, at %.100s",
            flattener->file_name, store->path, MOST_NESTING, MOST_KEYS, MOST_NAME_BYTES, flattener->key.data);
    const tenon_datum scalar = datum_of(value);
    if (scalar.kind != 0)
        return store_put_elements(store, flattener->key.data, &scalar, 1, false, flattener->fault);
    const uint64_t kind = common_kind(value);
    return kind != 0 ? put_array(flattener, value, kind) : flatten_members(flattener, value, depth);
}

/* Releases `object`, which is NULL if the file is missing. */
static tenon_status put_under(struct store *store, const char *file_name, json_t *object, const char *prefix,
                              tenon_fault *fault)
{
    if (!object)
        return TENON_OK;
    struct flattener flattener = {.store = store, .fault = fault, .file_name = file_name};
    tenon_bytes_append_string(&flattener.key, prefix);
    const tenon_status status = flatten(&flattener, object, 0);
    tenon_bytes_free(&flattener.key);
    json_decref(object);
    return status;
}

static tenon_status read_under(struct store *store, const char *file_name, const char *prefix, tenon_fault *fault)
{
    json_t *object = NULL;
    TENON_TRY(json_file_read(store->path, file_name, &object, fault));
    return put_under(store, file_name, object, prefix, fault);
}

/* sentence-transformers names a module's folder after its place in the list, and pooling comes second. */
static tenon_status read_embedding_modules(struct store *store, tenon_fault *fault)
{
    json_t *modules = NULL;
    TENON_TRY(json_file_read_any(store->path, "modules.json", &modules, fault));
    TENON_TRY(put_under(store, "modules.json", modules, "modules", fault));
    return read_under(store, "1_Pooling/config.json", "pooling", fault);
}

tenon_status config_read(struct store *store, tenon_fault *fault)
{
    TENON_TRY(read_under(store, "config.json", "config", fault));
    TENON_TRY(read_under(store, "generation_config.json", "generation", fault));
    TENON_TRY(read_under(store, "preprocessor_config.json", "config.preprocessor", fault));
    TENON_TRY(read_under(store, "processor_config.json", "config.processor", fault));
    TENON_TRY(read_embedding_modules(store, fault));

    tenon_datum datum;
    for (size_t index = 0; index < TENON_COUNT(general_keys); index++) {
        if (value_element(store_value(store, general_keys[index].from), 0, &datum))
            TENON_TRY(store_put_elements(store, general_keys[index].to, &datum, 1, false, fault));
    }
    const bool is_greedy = value_element(store_value(store, "generation.do_sample"), 0, &datum) &&
                           datum.kind == TENON_DATUM_BOOL && !datum.integer;
    if (!is_greedy)
        return TENON_OK;
    const tenon_datum zero = {.kind = TENON_DATUM_REAL};
    return store_put_elements(store, "general.sampling.temp", &zero, 1, false, fault);
}
