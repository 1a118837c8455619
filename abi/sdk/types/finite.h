/* Finding NaN and infinity in stored weights without decoding them. */
#ifndef TENON_SDK_TYPES_FINITE_H
#define TENON_SDK_TYPES_FINITE_H

#include <stdbool.h>

#include <tenon/plugin/tensor.h>

/* Whether every number, or every scale of a block, is finite. True for integers. A plugin's own type is decoded,
 * unless a block of it has more than 1,024 weights. */
bool tenon_blocks_are_finite(const tenon_type *type, const void *blocks, uint64_t block_count);

/* Counts of blocks, which for a plain type are single numbers. A zeroed one is ready. */
typedef struct tenon_flaws {
    uint64_t examined;
    uint64_t nan;
    uint64_t infinite;
    uint64_t first; /* how many were examined before the first that is not finite */
} tenon_flaws;

/* Adds the next blocks of a tensor to `flaws`. As quick as tenon_blocks_are_finite() where they are. */
void tenon_count_flaws(const tenon_type *type, const void *blocks, uint64_t block_count, tenon_flaws *flaws);

#endif
