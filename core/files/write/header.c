#include "files/write/header.h"

#include <string.h>

#include "model/limits.h"
#include "model/store.h"
#include "sdk/arch/text.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/text/keys.h"
#include "sdk/types/types.h"
#include "sdk/usual_names.h"

#define GGUF_VERSION 3

/* Little-endian, as is the machine. */
static void put_integer(tenon_bytes *header, uint64_t number, uint64_t bytes)
{
    tenon_bytes_append(header, &number, bytes);
}

static void put_text(tenon_bytes *header, const char *text, uint64_t length)
{
    put_integer(header, length, sizeof length);
    tenon_bytes_append(header, text, length);
}

/* A configuration may spell these as whole numbers, but other readers insist on the kind. */
static bool holds_reals(const char *key)
{
    static const char *const words[] = {
        "freq_base",      "epsilon",       "factor",         "softcapping",    "yarn_beta",
        "yarn_magnitude", "sampling.temp", "sampling.top_p", "sampling.min_p", "sampling.penalty_repeat"};
    for (size_t i = 0; i < TENON_COUNT(words); i++) {
        if (strstr(key, words[i]))
            return true;
    }
    return false;
}

static enum encoding usual_encoding(const char *key, const struct value *value)
{
    tenon_datum datum = {.kind = TENON_DATUM_INTEGER};
    value_element(value, 0, &datum);
    if (datum.kind == TENON_DATUM_TEXT)
        return ENCODING_STRING;
    if (datum.kind == TENON_DATUM_BOOL)
        return ENCODING_BOOL;
    if (datum.kind == TENON_DATUM_REAL || holds_reals(key))
        return ENCODING_F32;
    bool is_signed = value->is_array || tenon_ends_with(key, "sampling.top_k");
    for (uint64_t i = 0; value_element(value, i, &datum); i++) {
        if (datum.integer > INT32_MAX || datum.integer < INT32_MIN)
            return ENCODING_I64;
        is_signed |= datum.integer < 0;
    }
    return is_signed ? ENCODING_I32 : ENCODING_U32;
}

static void put_value(tenon_bytes *header, const struct value *value, enum encoding encoding)
{
    put_integer(header, value->is_array ? ENCODING_ARRAY : encoding, sizeof(uint32_t));
    if (value->is_array) {
        put_integer(header, encoding, sizeof(uint32_t));
        put_integer(header, value->count, sizeof(uint64_t));
    }
    if (encoding == value->encoding && encoding != ENCODING_STRING) {
        tenon_bytes_append(header, value->elements, value->count * encoding_bytes(encoding));
        return;
    }
    tenon_datum datum;
    for (uint64_t i = 0; value_element(value, i, &datum); i++) {
        if (encoding == ENCODING_STRING)
            put_text(header, datum.text, datum.text_len);
        else if (encoding == ENCODING_F32)
            tenon_bytes_append(header, &(float){(float)datum.real}, sizeof(float));
        else
            put_integer(header, (uint64_t)datum.integer, encoding_bytes(encoding));
    }
}

/* What only describes the old files, or what a plugin sets again whenever it translates. */
static bool is_dropped(const char *key)
{
    static const char *const starts[] = {TENON_KEY_ARCHITECTURE, "general.alignment",      "split.",
                                         TENON_KEY_STOP_TOKENS,  TENON_KEY_VISIBLE_TOKENS, TENON_KEY_DEFAULT_TEMPLATE};
    static const char *const of_folders[] = {"config.", "generation.", "modules.", "pooling."};
    bool dropped = false;
    for (size_t i = 0; i < TENON_COUNT(starts); i++)
        dropped |= tenon_starts_with(key, starts[i]);
    for (size_t i = 0; i < TENON_COUNT(of_folders); i++)
        dropped |= tenon_starts_with(key, of_folders[i]);
    return dropped;
}

/* What follows the architecture's name, from its dot on; NULL for any other key. */
static const char *setting_of(const char *key, const char *architecture)
{
    const bool is_under = architecture && tenon_starts_with(key, architecture) && key[strlen(architecture)] == '.';
    return is_under ? key + strlen(architecture) : NULL;
}

/* Returns how many there are. */
static uint64_t put_keys(const struct store *store, const char *old_architecture, tenon_bytes *header)
{
    tenon_datum architecture = {0};
    value_element(store_value(store, TENON_KEY_ARCHITECTURE), 0, &architecture);
    put_text(header, TENON_KEY_ARCHITECTURE, strlen(TENON_KEY_ARCHITECTURE));
    put_integer(header, ENCODING_STRING, sizeof(uint32_t));
    put_text(header, architecture.text, architecture.text_len);

    uint64_t count = 1;
    for (uint64_t index = 0; index < names_count(&store->keys); index++) {
        const char *key = names_at(&store->keys, index)->name;
        const struct value *value = names_at(&store->keys, index)->value;
        const char *setting = setting_of(key, old_architecture);
        if (!value || is_dropped(key) ||
            (setting && (tenon_starts_with(setting, ".vision.") || tenon_starts_with(setting, ".audio."))))
            continue;
        if (setting) {
            put_integer(header, architecture.text_len + strlen(setting), sizeof(uint64_t));
            tenon_bytes_append(header, architecture.text, architecture.text_len);
            tenon_bytes_append_string(header, setting);
        } else {
            put_text(header, key, strlen(key));
        }
        put_value(header, value,
                  setting || value->encoding == ENCODING_DATUM ? usual_encoding(key, value) : value->encoding);
        count++;
    }
    return count;
}

static void put_tensors(const struct names *tensors, tenon_bytes *header)
{
    uint64_t offset = 0;
    for (uint64_t index = 0; index < names_count(tensors); index++) {
        const tenon_tensor *tensor = names_at(tensors, index)->value;
        const tenon_shape *shape = tensor->shape.rank > 0 ? &tensor->shape : TENON_SHAPE(1);
        put_text(header, tensor->name, strlen(tensor->name));
        put_integer(header, shape->rank, sizeof(uint32_t));
        for (uint64_t axis = shape->rank; axis-- > 0;)
            put_integer(header, shape->dims[axis], sizeof(uint64_t));
        put_integer(header, tensor->type->id, sizeof(uint32_t));
        put_integer(header, offset, sizeof(uint64_t));
        offset += tenon_round_up(tenon_tensor_bytes(tensor), GGUF_ALIGNMENT);
    }
}

tenon_status header_write(const tenon_source *source, const char *old_architecture, const struct names *tensors,
                          tenon_bytes *header, tenon_fault *fault)
{
    tenon_bytes_append_string(header, "GGUF");
    put_integer(header, GGUF_VERSION, sizeof(uint32_t));
    put_integer(header, names_count(tensors), sizeof(uint64_t));
    const size_t count_at = header->length;
    put_integer(header, 0, sizeof(uint64_t));
    const uint64_t key_count = put_keys(store_of(source), old_architecture, header);
    put_tensors(tensors, header);
    while (header->length % GGUF_ALIGNMENT != 0 && !header->failed)
        put_integer(header, 0, 1);
    if (header->failed)
        return tenon_fail_memory(fault, "the file's header");
    if (key_count > MOST_KEYS || header->length > MOST_HEADER_BYTES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "remove some metadata",
                          "the file would have over 65,536 keys, or over 1 GiB of header");
    memcpy(header->data + count_at, &key_count, sizeof key_count);
    return TENON_OK;
}
