#include "model/formats/gguf.h"

#include <inttypes.h>

#include "model/damage/tolerance.h"
#include "model/formats/identify.h"
#include "model/formats/layout.h"
#include "model/limits.h"
#include "sdk/checked.h"
#include "sdk/types/blocks.h"
#include "sdk/types/types.h"

#define MAGIC "GGUF"
#define DEFAULT_ALIGNMENT 32

/* No real header is this long, and the pages of one that is leave memory behind the reader. */
#define RELEASE_BYTES (UINT64_C(32) << 20)

/* The fewest bytes that an entry can take: a name of one byte, and its fixed fields. */
#define LEAST_KEY_BYTES (STRING_PREFIX_BYTES + 1 + 4 + 1)
#define LEAST_TENSOR_BYTES (STRING_PREFIX_BYTES + 1 + 4 + 4 + 8)

struct reader {
    struct store *store;
    struct stored_file *file;
    tenon_fault *fault;
    uint64_t at;
    uint64_t released;
    struct names keys;              /* this file's own */
    char name[MOST_NAME_BYTES + 1]; /* of the key or tensor that was reached */
};

/* Puts the file and the place in it before the cause. */
static tenon_status locate(const struct reader *reader, tenon_status code)
{
    tenon_fault_locate(reader->fault, "%s is %s at byte %" PRIu64 "%s%s", reader->file->path,
                       code == TENON_ERR_LIMIT ? "damaged or too large" : "damaged", reader->at,
                       reader->name[0] ? ", in or after " : "", reader->name);
    return code;
}

#define fail_here(reader, code, ...)                                                                                   \
    (locate((reader), tenon_fail((reader)->fault, (code), REMEDY_DOWNLOAD, __VA_ARGS__)), (tenon_status)(code))

static tenon_status check_limit(const struct reader *reader, uint64_t count, uint64_t limit, const char *what)
{
    if (count <= limit)
        return TENON_OK;
    return fail_here(reader, TENON_ERR_LIMIT, "it claims %" PRIu64 " %s, and the limit is %" PRIu64, count, what,
                     limit);
}

static tenon_status check_left(const struct reader *reader, uint64_t bytes)
{
    const uint64_t end = tenon_sum(reader->at, bytes);
    if (end <= reader->file->mapping.bytes)
        return check_limit(reader, end, MOST_HEADER_BYTES, "bytes of header");
    layout_fail_short(reader->file, end, "inside its header", reader->fault);
    return TENON_ERR_DAMAGED;
}

static const uint8_t *here(const struct reader *reader)
{
    return reader->file->mapping.data + reader->at;
}

static tenon_status skip(struct reader *reader, uint64_t bytes)
{
    TENON_TRY(check_left(reader, bytes));
    if (reader->at - reader->released > RELEASE_BYTES) {
        tenon_mapping_release(&reader->file->mapping, reader->released, reader->at - reader->released);
        reader->released = reader->at;
    }
    reader->at += bytes;
    return TENON_OK;
}

static tenon_status read_u32(struct reader *reader, uint32_t *number)
{
    TENON_TRY(skip(reader, sizeof *number));
    *number = tenon_u32_at(here(reader) - sizeof *number);
    return TENON_OK;
}

static tenon_status read_u64(struct reader *reader, uint64_t *number)
{
    TENON_TRY(skip(reader, sizeof *number));
    *number = tenon_u64_at(here(reader) - sizeof *number);
    return TENON_OK;
}

static tenon_status read_name(struct reader *reader)
{
    uint64_t length = 0;
    TENON_TRY(read_u64(reader, &length));
    TENON_TRY(check_limit(reader, length, MOST_NAME_BYTES, "bytes in a name"));
    TENON_TRY(check_left(reader, length));
    if (length == 0 || memchr(here(reader), '\0', length))
        return fail_here(reader, TENON_ERR_DAMAGED, "there are zeros in place of a name, as in an unfinished download");
    memcpy(reader->name, here(reader), length);
    reader->name[length] = '\0';
    reader->at += length;
    return TENON_OK;
}

static tenon_status read_encoding(struct reader *reader, enum encoding *encoding)
{
    uint32_t id = 0;
    TENON_TRY(read_u32(reader, &id));
    if (id > ENCODING_F64)
        return fail_here(reader, TENON_ERR_DAMAGED, "a value has the type %u, which GGUF does not define", id);
    *encoding = (enum encoding)id;
    return TENON_OK;
}

static tenon_status skip_strings(struct reader *reader, uint64_t count)
{
    for (uint64_t index = 0; index < count; index++) {
        uint64_t length = 0;
        TENON_TRY(read_u64(reader, &length));
        TENON_TRY(check_limit(reader, length, MOST_STRING_BYTES, "bytes in a string"));
        TENON_TRY(skip(reader, length));
    }
    return TENON_OK;
}

/* An array of arrays is passed over, and comes out empty. */
static tenon_status read_value(struct reader *reader, enum encoding encoding, int depth, struct value *value)
{
    *value = (struct value){.encoding = encoding, .is_array = encoding == ENCODING_ARRAY, .count = 1};
    if (value->is_array) {
        TENON_TRY(check_limit(reader, (uint64_t)depth, MOST_NESTING, "levels of arrays"));
        TENON_TRY(read_encoding(reader, &value->encoding));
        TENON_TRY(read_u64(reader, &value->count));
        TENON_TRY(check_limit(reader, value->count, MOST_ARRAY_ELEMENTS, "elements in an array"));
    }
    const uint64_t least_bytes = value->count * encoding_bytes(value->encoding);
    TENON_TRY(check_left(reader, least_bytes));
    value->elements = here(reader);
    if (value->encoding == ENCODING_STRING)
        return skip_strings(reader, value->count);
    if (value->encoding != ENCODING_ARRAY)
        return skip(reader, least_bytes);
    for (; value->count > 0; value->count--) {
        struct value inner;
        TENON_TRY(read_value(reader, ENCODING_ARRAY, depth + 1, &inner));
    }
    return TENON_OK;
}

static tenon_status read_key(struct reader *reader)
{
    struct store *store = reader->store;
    TENON_TRY(read_name(reader));
    struct value *value = tenon_arena_allocate(&store->arena, 1, sizeof *value);
    struct named *named = names_add(&reader->keys, &store->arena, reader->name);
    if (!value || !named)
        return tenon_fail_memory(reader->fault, "a model's keys");
    if (named->value) {
        (void)fail_here(reader, TENON_ERR_DAMAGED, "the key is duplicated");
        TENON_TRY(source_tolerate(&store->source, (struct finding){"duplicate", NULL, 1, reader->fault}));
    } else {
        named->value = value;
    }

    enum encoding encoding = ENCODING_U8;
    TENON_TRY(read_encoding(reader, &encoding));
    TENON_TRY(read_value(reader, encoding, 1, value));
    if (value->encoding == ENCODING_ARRAY)
        tenon_notice(store->source.core, "%s: ignoring the key %s, an array of arrays", reader->file->path,
                     reader->name);
    return TENON_OK;
}

/* This is what costs memory, so it waits until all the keys are known to be within the limits. */
static tenon_status keep_keys(struct reader *reader)
{
    struct store *store = reader->store;
    for (uint64_t index = 0; index < names_count(&reader->keys); index++) {
        const struct named *key = names_at(&reader->keys, index);
        if (!value_index_strings(&store->arena, key->value))
            return tenon_fail_memory(reader->fault, "a model's keys");
        if (store_value(store, key->name))
            continue;
        TENON_TRY(check_limit(reader, names_count(&store->keys) + 1, MOST_KEYS, "keys in all its shards"));
        TENON_TRY(store_put_value(store, key->name, key->value, reader->fault));
    }
    return TENON_OK;
}

/* Leaves `*number` alone if this file lacks the key. */
static tenon_status read_setting(const struct reader *reader, const char *key, int64_t least, int64_t *number)
{
    const struct named *named = names_find(&reader->keys, key);
    tenon_datum datum;
    if (!named || !value_element(named->value, 0, &datum))
        return TENON_OK;
    if (datum.kind != TENON_DATUM_INTEGER || datum.integer < least)
        return tenon_fail(reader->fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                          "%s is damaged: %s must be an integer of at least %" PRId64, reader->file->path, key, least);
    *number = datum.integer;
    return TENON_OK;
}

/* Leaves the offset as the file has it, from the start of the data. */
static tenon_status read_tensor(struct reader *reader, uint64_t alignment, struct stored_tensor *stored)
{
    tenon_tensor *tensor = &stored->tensor;
    uint32_t rank = 0;
    uint32_t type_id = 0;
    TENON_TRY(read_name(reader));
    TENON_TRY(read_u32(reader, &rank));
    TENON_TRY(check_limit(reader, rank, TENON_MAX_RANK, "dimensions in a tensor"));
    tensor->shape.rank = rank;
    for (uint32_t axis = rank; axis > 0; axis--)
        TENON_TRY(read_u64(reader, &tensor->shape.dims[axis - 1]));
    TENON_TRY(read_u32(reader, &type_id));
    TENON_TRY(read_u64(reader, &stored->offset));
    if (stored->offset % alignment != 0)
        return fail_here(reader, TENON_ERR_DAMAGED,
                         "the tensor's offset, %" PRIu64 ", is no multiple of the alignment, %" PRIu64, stored->offset,
                         alignment);

    tenon_arena *arena = &reader->store->arena;
    tensor->name = tenon_arena_copy(arena, reader->name, strlen(reader->name));
    tensor->type = tenon_type_by_id(type_id);
    stored->type_id = type_id;
    stored->type_name = tensor->type ? tensor->type->name : identify_type(arena, type_id);
    return tensor->name && stored->type_name ? TENON_OK : tenon_fail_memory(reader->fault, "a model's tensors");
}

static tenon_status read_tensors(struct reader *reader, uint64_t count)
{
    int64_t alignment = DEFAULT_ALIGNMENT;
    TENON_TRY(read_setting(reader, "general.alignment", 1, &alignment));
    TENON_TRY(check_left(reader, count * LEAST_TENSOR_BYTES));
    struct stored_tensor *tensors = tenon_arena_allocate(&reader->store->arena, count, sizeof *tensors);
    if (!tensors)
        return tenon_fail_memory(reader->fault, "a model's tensors");
    for (uint64_t index = 0; index < count; index++)
        TENON_TRY(read_tensor(reader, (uint64_t)alignment, &tensors[index]));

    reader->file->alignment = (uint64_t)alignment;
    const uint64_t data_start = tenon_round_up(reader->at, (uint64_t)alignment);
    for (uint64_t index = 0; index < count; index++)
        tensors[index].offset = tenon_sum(data_start, tensors[index].offset);
    return layout_add_tensors(reader->store, reader->file, tensors, count, reader->fault);
}

static tenon_status read_version(struct reader *reader)
{
    const char *path = reader->file->path;
    const tenon_mapping *mapping = &reader->file->mapping;
    if (mapping->bytes == 0 || memcmp(mapping->data, MAGIC, tenon_min(mapping->bytes, strlen(MAGIC))) != 0)
        return identify_stranger(path, mapping, "a GGUF file", reader->fault);
    uint32_t version = 0;
    TENON_TRY(skip(reader, strlen(MAGIC)));
    TENON_TRY(read_u32(reader, &version));
    if (version == 2 || version == 3)
        return TENON_OK;
    if (version == 0)
        return fail_here(reader, TENON_ERR_DAMAGED, "there are zeros in place of the version");
    if (version == 1)
        return tenon_fail(reader->fault, TENON_ERR_UNSUPPORTED, "download a newer conversion of the model",
                          "%s is in GGUF version 1, which is obsolete; tenon reads versions 2 and 3", path);
    if (__builtin_bswap32(version) <= UINT8_MAX)
        return tenon_fail(reader->fault, TENON_ERR_UNSUPPORTED, "download the little-endian file",
                          "%s is a big-endian GGUF file, made for machines such as s390x", path);
    return tenon_fail(reader->fault, TENON_ERR_UNSUPPORTED, "upgrade tenon, or download the file again",
                      "%s claims GGUF version %u; tenon reads versions 2 and 3", path, version);
}

static tenon_status read_header(struct reader *reader, struct gguf_split *split)
{
    uint64_t tensor_count = 0;
    uint64_t key_count = 0;
    TENON_TRY(read_version(reader));
    TENON_TRY(read_u64(reader, &tensor_count));
    TENON_TRY(read_u64(reader, &key_count));
    TENON_TRY(check_limit(reader, tensor_count, MOST_TENSORS, "tensors"));
    TENON_TRY(check_limit(reader, key_count, MOST_KEYS, "keys"));
    TENON_TRY(check_left(reader, key_count * LEAST_KEY_BYTES + tensor_count * LEAST_TENSOR_BYTES));
    for (uint64_t index = 0; index < key_count; index++)
        TENON_TRY(read_key(reader));
    TENON_TRY(keep_keys(reader));

    *split = (struct gguf_split){-1, -1, -1};
    TENON_TRY(read_setting(reader, "split.no", 0, &split->number));
    TENON_TRY(read_setting(reader, "split.count", 0, &split->count));
    TENON_TRY(read_setting(reader, "split.tensors.count", 0, &split->tensor_total));
    return read_tensors(reader, tensor_count);
}

tenon_status gguf_read(struct store *store, const char *path, struct gguf_split *split, tenon_fault *fault)
{
    struct reader reader = {.store = store, .fault = fault};
    TENON_TRY(store_map_file(store, path, &reader.file, fault));
    const tenon_status status = read_header(&reader, split);
    names_free(&reader.keys);
    return status;
}
