/* A device's one queue. Transfers gather in a command buffer, which goes off with the next run or wait. */
#ifndef TENON_VULKAN_QUEUE_H
#define TENON_VULKAN_QUEUE_H

#include "memory.h"
#include "sdk/gpu/staging.h"

#define TRANSFER_BUFFERS 8

struct queue {
    VkQueue handle;
    VkSemaphore timeline; /* counts the submissions that are done */
    uint64_t submitted;
    VkCommandPool pool;
    VkCommandBuffer transfers[TRANSFER_BUFFERS];
    uint64_t transfer_done[TRANSFER_BUFFERS];
    uint32_t next_transfer;
    bool is_recording; /* into the next */
    struct block pinned;
    tenon_staging staging;
    uint64_t half_done[2];
    const char *doing; /* the weightiest work since the last wait, which is blamed for a failure */
};

/* Needs queue_close() either way. */
tenon_status queue_open(tenon_device *device, tenon_fault *fault);
void queue_close(tenon_device *device);

/* After the transfers so far. Each command buffer is a submission of its own, which a watchdog times by itself. */
tenon_status queue_submit(tenon_device *device, const VkCommandBuffer *commands, uint32_t count, tenon_fault *fault);

/* Before something is freed, with nobody to tell of a failure. */
void queue_drain(tenon_device *device);

/* What follows in `commands` sees all that came before it, in any submission, and so does the host. */
void record_full_barrier(const tenon_device *device, VkCommandBuffer commands);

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
