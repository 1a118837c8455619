#include "support/gguf_writer.h"

#include <string.h>

#include <criterion/criterion.h>

#include "support/scratch.h"

static void put_u32(tenon_bytes *out, uint32_t number)
{
    tenon_bytes_append(out, &number, sizeof number);
}

static void put_u64(tenon_bytes *out, uint64_t number)
{
    tenon_bytes_append(out, &number, sizeof number);
}

static void put_string(tenon_bytes *out, const char *string)
{
    put_u64(out, strlen(string));
    tenon_bytes_append_string(out, string);
}

static void put_zeros(tenon_bytes *out, size_t count)
{
    void *zeros = tenon_bytes_extend(out, count);
    cr_assert_not_null(zeros);
    memset(zeros, 0, count);
}

static void pad(const struct gguf_writer *writer, tenon_bytes *out)
{
    const size_t alignment = writer->alignment ? writer->alignment : 32;
    put_zeros(out, (alignment - out->length % alignment) % alignment);
}

void gguf_add_raw(struct gguf_writer *writer, const char *key, uint32_t type, const void *value, size_t bytes)
{
    writer->key_count++;
    put_string(&writer->keys, key);
    put_u32(&writer->keys, type);
    tenon_bytes_append(&writer->keys, value, bytes);
}

void gguf_add_u32(struct gguf_writer *writer, const char *key, uint32_t number)
{
    gguf_add_raw(writer, key, GGUF_U32, &number, sizeof number);
}

void gguf_add_f32(struct gguf_writer *writer, const char *key, float number)
{
    gguf_add_raw(writer, key, GGUF_F32, &number, sizeof number);
}

void gguf_add_string(struct gguf_writer *writer, const char *key, const char *string)
{
    gguf_add_raw(writer, key, GGUF_STRING, NULL, 0);
    put_string(&writer->keys, string);
}

void gguf_add_array(struct gguf_writer *writer, const char *key, enum gguf_type type, const void *elements,
                    uint64_t count)
{
    static const uint8_t number_bytes[] = {
        [GGUF_U8] = 1,  [GGUF_I8] = 1,   [GGUF_U16] = 2, [GGUF_I16] = 2, [GGUF_U32] = 4, [GGUF_I32] = 4,
        [GGUF_F32] = 4, [GGUF_BOOL] = 1, [GGUF_U64] = 8, [GGUF_I64] = 8, [GGUF_F64] = 8};
    gguf_add_raw(writer, key, GGUF_ARRAY, NULL, 0);
    put_u32(&writer->keys, type);
    put_u64(&writer->keys, count);
    tenon_bytes_append(&writer->keys, elements, count * number_bytes[type]);
    for (uint64_t index = 0; index < count && type == GGUF_STRING; index++)
        put_string(&writer->keys, ((const char *const *)elements)[index]);
}

void gguf_add_tensor(struct gguf_writer *writer, const char *name, uint32_t type_id, const tenon_shape *shape,
                     const void *data, size_t bytes)
{
    pad(writer, &writer->data);
    writer->tensor_count++;
    put_string(&writer->tensors, name);
    put_u32(&writer->tensors, (uint32_t)shape->rank);
    for (uint64_t axis = shape->rank; axis > 0; axis--)
        put_u64(&writer->tensors, shape->dims[axis - 1]);
    put_u32(&writer->tensors, type_id);
    put_u64(&writer->tensors, writer->data.length);
    if (data)
        tenon_bytes_append(&writer->data, data, bytes);
    else
        put_zeros(&writer->data, bytes);
}

const char *gguf_save(struct gguf_writer *writer, const char *relative)
{
    if (writer->alignment)
        gguf_add_u32(writer, "general.alignment", writer->alignment);
    tenon_bytes file = {0};
    tenon_bytes_append_string(&file, "GGUF");
    put_u32(&file, writer->version ? writer->version : 3);
    put_u64(&file, writer->tensor_count);
    put_u64(&file, writer->key_count);
    tenon_bytes_append(&file, writer->keys.data, writer->keys.length);
    tenon_bytes_append(&file, writer->tensors.data, writer->tensors.length);
    if (writer->tensor_count > 0)
        pad(writer, &file);
    tenon_bytes_append(&file, writer->data.data, writer->data.length);
    const char *path = write_scratch_file(relative, file.data, file.length);

    tenon_bytes_free(&file);
    tenon_bytes_free(&writer->keys);
    tenon_bytes_free(&writer->tensors);
    tenon_bytes_free(&writer->data);
    *writer = (struct gguf_writer){0};
    return path;
}
