/* The standard tensor types. */
#ifndef TENON_SDK_TYPES_TYPES_H
#define TENON_SDK_TYPES_TYPES_H

#include <stdbool.h>

#include <tenon/plugin/tensor.h>

/* NULL for an id that is not one of TENON_TYPE_*. */
const tenon_type *tenon_type_by_id(uint32_t id);

/* Ignores case: "f16", "Q4_K". NULL if unknown. */
const tenon_type *tenon_type_by_name(const char *name);

/* Every standard type in turn; NULL past the last. */
const tenon_type *tenon_type_at(uint32_t index);

/* Whether it holds bare integers, which are no weights without a scale from elsewhere. */
bool tenon_type_is_integer(const tenon_type *type);

/* The bytes of `weights` weights, a whole number of blocks. Saturates. */
uint64_t tenon_type_bytes(const tenon_type *type, uint64_t weights);

#endif
