/* Writing small GGUF files, sound or not. A zeroed writer is empty and ready. */
#ifndef TENON_TESTS_SUPPORT_GGUF_WRITER_H
#define TENON_TESTS_SUPPORT_GGUF_WRITER_H

#include <tenon/plugin/tensor.h>

#include "sdk/bytes.h"

enum gguf_type {
    GGUF_U8,
    GGUF_I8,
    GGUF_U16,
    GGUF_I16,
    GGUF_U32,
    GGUF_I32,
    GGUF_F32,
    GGUF_BOOL,
    GGUF_STRING,
    GGUF_ARRAY,
    GGUF_U64,
    GGUF_I64,
    GGUF_F64
};

struct gguf_writer {
    uint32_t version;   /* 0 for 3 */
    uint32_t alignment; /* 0 for 32; any other is written as a key too */
    uint64_t key_count;
    uint64_t tensor_count;
    tenon_bytes keys;
    tenon_bytes tensors;
    tenon_bytes data; /* its length, rounded up, is the next tensor's offset */
};

/* A key whose value is these bytes. */
void gguf_add_raw(struct gguf_writer *writer, const char *key, uint32_t type, const void *value, size_t bytes);

void gguf_add_u32(struct gguf_writer *writer, const char *key, uint32_t number);
void gguf_add_f32(struct gguf_writer *writer, const char *key, float number);
void gguf_add_string(struct gguf_writer *writer, const char *key, const char *string);

/* `elements` are numbers of that type, or pointers to strings. */
void gguf_add_array(struct gguf_writer *writer, const char *key, enum gguf_type type, const void *elements,
                    uint64_t count);

/* The shape is outermost first. NULL `data` stands for zeros. */
void gguf_add_tensor(struct gguf_writer *writer, const char *name, uint32_t type_id, const tenon_shape *shape,
                     const void *data, size_t bytes);

/* Writes a scratch file that ends with its last tensor, and returns its path. Leaves the writer empty. */
const char *gguf_save(struct gguf_writer *writer, const char *relative);

#endif
