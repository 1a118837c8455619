/* A weight on a GPU: its rows in one of the formats of sdk/gpu/formats.h, and after them the codebook, if it has one.
 * A type without a format, such as a plugin's own, is widened to F32. */
#ifndef TENON_SDK_GPU_WEIGHTS_H
#define TENON_SDK_GPU_WEIGHTS_H

#include <tenon/plugin/backend.h>

typedef struct tenon_gpu_layout {
    uint32_t format;
    uint32_t row_bytes;
    uint64_t row_count;
    uint64_t codebook_at; /* from the weight's offset */
    uint32_t codebook_bytes;
} tenon_gpu_layout;

uint32_t tenon_gpu_format_of(const tenon_type *type);

/* For a weight that tenon_gpu_plan_weight() has accepted. */
tenon_gpu_layout tenon_gpu_layout_of(const tenon_weight *weight);

/* As tenon_backend.plan_weight. */
tenon_status tenon_gpu_plan_weight(tenon_device *device, const tenon_weight *weight, uint64_t *layout, uint64_t *bytes,
                                   tenon_fault *fault);

/* `packed` is aligned for floats. */
void tenon_gpu_pack_rows(const tenon_weight *weight, const void *rows, uint64_t row_count, void *packed);

void tenon_gpu_write_codebook(const tenon_weight *weight, uint8_t *bytes);

#endif
