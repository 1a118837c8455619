/* Finding NaN and infinity in stored weights without decoding them. */
#ifndef TENON_SDK_TYPES_FINITE_H
#define TENON_SDK_TYPES_FINITE_H

#include <stdbool.h>

#include <tenon/plugin/tensor.h>

/* Whether every number, or every scale of a block, is finite. True for integers and for a plugin's own types. */
bool tenon_blocks_are_finite(const tenon_type *type, const void *blocks, uint64_t block_count);

#endif
