/* Taking the blocks of a standard type apart, into what each plane of its GPU format holds. */
#ifndef TENON_SDK_GPU_SPLIT_H
#define TENON_SDK_GPU_SPLIT_H

#include <tenon/plugin/tensor.h>

#include "sdk/types/codebooks.h"

/* Of each, the format keeps only the first bytes. */
typedef struct tenon_gpu_group {
    uint32_t low[8];
    uint32_t high[2];
    uint32_t scale;
    uint32_t super;
} tenon_gpu_group;

typedef struct tenon_gpu_packing {
    uint32_t type_id;
    uint32_t format;
    void (*split)(const uint8_t *block, uint32_t index, tenon_gpu_group *group); /* NULL for floats */
    const tenon_codebook *codebook;
} tenon_gpu_packing;

/* NULL for a type that no GPU format holds. */
const tenon_gpu_packing *tenon_gpu_packing_of(const tenon_type *type);

#endif
