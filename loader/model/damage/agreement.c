#include "model/damage/agreement.h"

#include <inttypes.h>
#include <string.h>

#include "model/damage/tolerance.h"
#include "model/limits.h"
#include "model/origins.h"
#include "model/source.h"
#include "model/store.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/text/keys.h"
#include "sdk/types/types.h"
#include "sdk/usual_names.h"

#define MOST_KEYS_NAMED 4

/* Converters pad an embedding to a round size, by far less than one part in this many. */
#define PADDING_SHARE 8

#define REMEDY_MATCH "download the model again; if it is your own, check that all its files are from one checkpoint"

static bool is_folder(const struct store *store)
{
    return store->format == TENON_FORMAT_SAFETENSORS;
}

static bool lacks_layer_of(const struct store *store, const char *name)
{
    const bool is_in_layer = tenon_is_layer_name(name);
    const char *dot = is_in_layer ? strchr(name + strlen(TENON_LAYER_PREFIX), '.') : NULL;
    for (uint64_t index = 0; dot && index < names_count(&store->tensors); index++) {
        if (strncmp(names_at(&store->tensors, index)->name, name, (size_t)(dot + 1 - name)) == 0)
            return false;
    }
    return dot != NULL;
}

static tenon_status tolerate(const tenon_source *source, const char *kind, const char *name, tenon_fault *fault)
{
    origin_explain(source, fault);
    return source_tolerate(source, (struct finding){kind, name, 1, fault});
}

static tenon_status fail_missing(const tenon_source *source, const char *name, tenon_fault *fault)
{
    const struct store *store = store_of(source);
    if (lacks_layer_of(store, name))
        return tenon_fail(fault, TENON_ERR_DAMAGED, REMEDY_MATCH,
                          "the tensor %s is missing, and so is all of its layer: %s counts more layers than there are",
                          name, is_folder(store) ? "num_hidden_layers in config.json" : "block_count");
    tenon_fault_set(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "the tensor %s is missing", name);
    return tolerate(source, "missing_tensor", name, fault);
}

/* A size is a key's value, or a product of heads and their length. */
static bool may_give(const struct store *store, const char *key, int64_t value, uint64_t size)
{
    static const char *const unrelated[] = {"tokenizer.", "general.", "split.", "vision",      "audio",
                                            "context",    "position", "_id",    "block_count", "layers",
                                            "window",     "rope",     NULL};
    static const char *const factors[] = {"head", "key_length", "value_length", NULL};
    if (value <= 0 || tenon_mentions_any(key, unrelated) || (is_folder(store) && !tenon_starts_with(key, "config.")))
        return false;
    return (uint64_t)value == size || (size % (uint64_t)value == 0 && tenon_mentions_any(key, factors));
}

static void append_keys(const struct store *store, uint64_t size, bool only_equal, tenon_bytes *text)
{
    int count = 0;
    for (uint64_t index = 0; index < names_count(&store->keys) && count < MOST_KEYS_NAMED; index++) {
        const struct named *key = names_at(&store->keys, index);
        tenon_datum datum;
        if (value_element(key->value, 0, &datum) && datum.kind == TENON_DATUM_INTEGER &&
            (!only_equal || (uint64_t)datum.integer == size) && may_give(store, key->name, datum.integer, size))
            tenon_bytes_print(text, "%s%.100s is %" PRId64, count++ == 0 ? " (" : ", ", key->name, datum.integer);
    }
    tenon_bytes_append_string(text, count > 0 ? ")" : "");
}

/* The first of the wanted dimensions, from the innermost, that the tensor does not have. */
static uint64_t differing_size(const tenon_shape *found, const tenon_shape *wanted, bool *is_width)
{
    for (uint64_t depth = 1; depth <= wanted->rank; depth++) {
        *is_width = depth == 1;
        if (depth > found->rank || found->dims[found->rank - depth] != wanted->dims[wanted->rank - depth])
            return wanted->dims[wanted->rank - depth];
    }
    return 1;
}

static bool lacks_parts(const tenon_shape *found, const tenon_shape *wanted)
{
    tenon_shape whole = *found;
    whole.dims[0] = wanted->dims[0];
    return found->dims[0] < wanted->dims[0] && tenon_shape_equal(&whole, wanted);
}

static tenon_status fail_shape(const tenon_source *source, const tenon_tensor *tensor, const tenon_shape *wanted,
                               tenon_fault *fault)
{
    tenon_bytes hint = {0};
    bool is_width = false;
    const uint64_t size = differing_size(&tensor->shape, wanted, &is_width);
    append_keys(store_of(source), size, is_width && !tenon_is_layer_name(tensor->name), &hint);

    const size_t length = hint.length;
    tenon_bytes_append_string(&hint, ": its part ");
    if (lacks_parts(&tensor->shape, wanted) && origin_append_next_part(source, tensor, &hint))
        tenon_bytes_append_string(&hint, " is missing");
    else
        tenon_bytes_truncate(&hint, length);
    tenon_fault_set(fault, TENON_ERR_DAMAGED, REMEDY_MATCH,
                    "the tensor %s has the shape %s, but the model's metadata calls for %s%s", tensor->name,
                    tenon_shape_print(&tensor->shape).text, tenon_shape_print(wanted).text, tenon_bytes_string(&hint));
    tenon_bytes_free(&hint);
    return tolerate(source, "shape", tensor->name, fault);
}

static tenon_status make_ones(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                              tenon_fault *fault)
{
    (void)first;
    (void)fault;
    for (uint64_t i = 0; i < count * tenon_shape_width(&tensor->shape); i++)
        memcpy((char *)rows + i * sizeof(float), &(float){1}, sizeof(float));
    return TENON_OK;
}

tenon_status agreement_refuse_tensor(tenon_source *source, const char *name, const tenon_shape *wanted,
                                     tenon_fault *fault)
{
    const struct stored_tensor *stored = store_tensor(store_of(source), name);
    TENON_TRY(stored ? fail_shape(source, &stored->tensor, wanted, fault) : fail_missing(source, name, fault));
    const tenon_tensor stand_in = {.size = sizeof stand_in,
                                   .name = name,
                                   .type = tenon_type_by_id(TENON_TYPE_F32),
                                   .shape = *wanted,
                                   .make_rows = make_ones};
    source->api->define_tensor(source, &stand_in);
    return source_check(source, fault);
}

/* 0 if the architecture has no embedding by the usual name. */
static uint64_t embedding_rows(const struct store *store)
{
    const struct stored_tensor *stored = store_tensor(store, TENON_TOKEN_TABLE);
    return stored ? tenon_shape_rows(&stored->tensor.shape) : 0;
}

static tenon_status check_stated_size(const tenon_source *source, tenon_fault *fault)
{
    const struct store *store = store_of(source);
    const struct value *stated = store_value(store, "config.text_config.vocab_size");
    const uint64_t rows = embedding_rows(store);
    tenon_datum size;
    if (rows == 0 || !value_element(stated ? stated : store_value(store, "config.vocab_size"), 0, &size) ||
        size.kind != TENON_DATUM_INTEGER || (uint64_t)size.integer == rows)
        return TENON_OK;
    tenon_fault_set(fault, TENON_ERR_DAMAGED,
                    "if the embedding was resized, correct vocab_size; or else " TENON_REMEDY_MODEL,
                    "the tensor " TENON_TOKEN_TABLE " has %" PRIu64 " rows, but vocab_size in config.json is %" PRId64,
                    rows, size.integer);
    return tolerate(source, "vocabulary", TENON_TOKEN_TABLE, fault);
}

/* A type that is too wide makes tensors overlap. One that is too narrow would be read as nonsense. */
static tenon_status check_room(const tenon_source *source, const struct stored_tensor *stored, tenon_fault *fault)
{
    const tenon_tensor *tensor = &stored->tensor;
    const uint64_t alignment = stored->file->alignment;
    const uint64_t bytes = stored_tensor_bytes(stored);
    if (alignment == 0 || tenon_round_up(bytes, alignment) >= stored->room || tenon_shape_rows(&tensor->shape) == 1)
        return TENON_OK;
    const tenon_type *other = NULL;
    for (uint32_t index = 0; (other = tenon_type_at(index)); index++) {
        if (tenon_shape_width(&tensor->shape) % other->block_weights != 0 || tenon_type_is_integer(other) ||
            tenon_round_up(tenon_type_bytes(other, tenon_shape_elements(&tensor->shape)), alignment) != stored->room)
            continue;
        tenon_fault_set(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                        "the tensor %s has the type %s, whose size is %" PRIu64 " bytes, but the file gives it %" PRIu64
                        ", as for %s: its type or its shape is wrong",
                        tensor->name, tensor->type->name, bytes, stored->room, other->name);
        return tolerate(source, "layout", tensor->name, fault);
    }
    return TENON_OK;
}

tenon_status agreement_check_tensors(const tenon_source *source, tenon_fault *fault)
{
    const struct store *store = store_of(source);
    for (uint64_t f = 0; f < names_count(&store->files); f++) {
        const struct stored_file *file = names_at(&store->files, f)->value;
        for (uint64_t t = 0; t + 1 < file->tensor_count; t++)
            TENON_TRY(check_room(source, file->tensors[t], fault));
    }
    return check_stated_size(source, fault);
}

/* Checkpoints are published with a few such, which nobody uses. */
static bool are_all_special(const struct store *store, uint64_t first)
{
    tenon_datum type;
    for (uint64_t id = first; value_element(store_value(store, TENON_KEY_TOKEN_TYPES), id, &type); id++) {
        if (type.integer == TENON_TOKEN_NORMAL)
            return false;
    }
    return true;
}

tenon_status agreement_check_tokens(const tenon_source *source, tenon_fault *fault)
{
    const struct store *store = store_of(source);
    const struct value *list = store_value(store, TENON_KEY_TOKENS);
    const uint64_t tokens = list ? list->count : 0;
    const uint64_t rows = embedding_rows(store);
    if (tokens > MOST_TOKENS)
        return tenon_fail(fault, TENON_ERR_LIMIT, TENON_REMEDY_MODEL,
                          "the vocabulary has %" PRIu64 " tokens, and the limit is %" PRIu64, tokens, MOST_TOKENS);
    if (tokens == 0 || rows == 0 || (tokens <= rows && rows - tokens <= rows / PADDING_SHARE))
        return TENON_OK;
    if (is_folder(store) && tokens < rows) /* it would have been padded, had config.json stated the size */
        return TENON_OK;
    if (is_folder(store) && are_all_special(store, rows)) {
        tenon_notice(source->core, "the tokenizer has %" PRIu64 " added tokens for which the model has no embedding",
                     tokens - rows);
        return TENON_OK;
    }
    tenon_fault_set(fault, TENON_ERR_DAMAGED,
                    "use the model's own tokenizer; after adding tokens, resize the embedding and convert again",
                    "the vocabulary (%s) has %" PRIu64 " tokens, but the tensor " TENON_TOKEN_TABLE " has %" PRIu64
                    " rows, so their sizes do not match",
                    is_folder(store) ? "tokenizer.json" : TENON_KEY_TOKENS, tokens, rows);
    return tolerate(source, "vocabulary", TENON_TOKEN_TABLE, fault);
}
