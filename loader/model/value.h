/* The value of a key: elements that lie in a GGUF file's mapping, or copies. */
#ifndef TENON_LOADER_MODEL_VALUE_H
#define TENON_LOADER_MODEL_VALUE_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/arena.h"

/* GGUF's ids, and one of our own. */
enum encoding {
    ENCODING_U8,
    ENCODING_I8,
    ENCODING_U16,
    ENCODING_I16,
    ENCODING_U32,
    ENCODING_I32,
    ENCODING_F32,
    ENCODING_BOOL,
    ENCODING_STRING,
    ENCODING_ARRAY,
    ENCODING_U64,
    ENCODING_I64,
    ENCODING_F64,
    ENCODING_DATUM
};

/* A GGUF string starts with its length. */
#define STRING_PREFIX_BYTES 8

struct value {
    enum encoding encoding;
    bool is_array;
    uint64_t count;
    const void *elements;
    const uint32_t *string_starts; /* for strings, `count` + 1 offsets from `elements` */
};

/* The bytes of an element in a file: the fewest, for a string or an array. */
uint64_t encoding_bytes(enum encoding encoding);

/* False if there is no such element. Accepts a NULL `value`. */
bool value_element(const struct value *value, uint64_t index, tenon_datum *datum);

/* Gives strings that lie in a file, and whose lengths are known to be sound, their `string_starts`. Does nothing to
 * other values. False if memory is short. */
bool value_index_strings(tenon_arena *arena, struct value *value);

/* A copy of elements of one known kind, with their texts. NULL if memory is short. */
struct value *value_copy(tenon_arena *arena, const tenon_datum *elements, uint64_t count);

#endif
