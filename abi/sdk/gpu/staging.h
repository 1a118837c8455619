/* Moving bytes between the host and a GPU, through memory that both can reach. It has two halves, so that the host
 * fills one while the device empties the other. */
#ifndef TENON_SDK_GPU_STAGING_H
#define TENON_SDK_GPU_STAGING_H

#include <tenon/plugin/backend.h>

#define TENON_STAGING_HALF_BYTES (UINT64_C(8) << 20)
#define TENON_STAGING_BYTES (2 * TENON_STAGING_HALF_BYTES)
#define TENON_STAGING_READS 32

enum tenon_direction { TENON_TO_DEVICE, TENON_TO_HOST };

typedef struct tenon_staging {
    tenon_device *device;
    uint8_t *memory;

    /* Queues a copy between the buffer and `memory + at`. It fails if the bytes don't lie in the buffer. */
    tenon_status (*transfer)(tenon_device *device, enum tenon_direction direction, tenon_buffer *buffer,
                             uint64_t offset, uint64_t at, uint64_t bytes, tenon_fault *fault);

    /* Sends off what is queued for this half, and waits until the device is done with the other. */
    tenon_status (*turn)(tenon_device *device, uint32_t half, tenon_fault *fault);

    uint32_t half;
    uint64_t used;
    struct tenon_staged_reads {
        struct tenon_staged_read {
            void *to;
            uint64_t at;
            uint64_t bytes;
        } list[TENON_STAGING_READS];
        uint32_t count;
    } reads[2];
} tenon_staging;

/* As the members of tenon_backend. */
tenon_status tenon_staging_write(tenon_staging *staging, tenon_buffer *buffer, uint64_t offset, const void *from,
                                 uint64_t bytes, tenon_fault *fault);
tenon_status tenon_staging_read(tenon_staging *staging, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                                tenon_fault *fault);
tenon_status tenon_staging_load_weight(tenon_staging *staging, const tenon_weight *weight, uint64_t first_row,
                                       uint64_t row_count, const void *rows, tenon_fault *fault);

/* Once the device's queue is empty: hands over what was read, unless the queue has failed. */
void tenon_staging_settle(tenon_staging *staging, tenon_status status);

#endif
