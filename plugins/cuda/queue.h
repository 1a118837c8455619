/* A device's one stream, and the transfers that join it. */
#ifndef TENON_CUDA_QUEUE_H
#define TENON_CUDA_QUEUE_H

#include "driver.h"
#include "sdk/gpu/staging.h"

struct queue {
    CUstream stream;
    CUevent half_done[2];
    tenon_staging staging; /* pinned */
    const char *doing;     /* the weightiest work since the last wait, which is blamed for a fault */
};

/* These two need the device's context entered. */
tenon_status queue_open(tenon_device *device, tenon_fault *fault);
void queue_close(tenon_device *device);

/* As the members of tenon_backend. */
tenon_status queue_load_weight(tenon_device *device, const tenon_weight *weight, uint64_t first_row, uint64_t row_count,
                               const void *rows, tenon_fault *fault);
tenon_status queue_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from, uint64_t bytes,
                         tenon_fault *fault);
tenon_status queue_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                        tenon_fault *fault);
tenon_status queue_copy(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                        uint64_t from_offset, uint64_t bytes, tenon_fault *fault);
uint64_t queue_fence(tenon_device *device);
tenon_status queue_wait(tenon_device *device, uint64_t fence, tenon_fault *fault);

#endif
