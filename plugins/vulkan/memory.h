/* Device memory. Shaders reach it by address, so no binding limits a tensor; only the largest allocation does.
 *
 * A buffer within that limit is one allocation. A larger one has none at first: each weight or state in it claims its
 * own when it is first seen, in several slabs if need be. */
#ifndef TENON_VULKAN_MEMORY_H
#define TENON_VULKAN_MEMORY_H

#include <stdbool.h>

#include <tenon/plugin/backend.h>

#include "api.h"
#include "sdk/gpu/arguments.h"

enum placement { ON_DEVICE, ON_HOST, ON_BOTH /* the host writes it once, and shaders read it often */ };

/* One allocation. */
struct block {
    VkBuffer buffer;
    VkDeviceMemory memory;
    gpu_address address;
    void *mapped; /* unless it is ON_DEVICE */
};

/* `block` starts zeroed, and needs block_free() either way. */
tenon_status block_create(const tenon_device *device, uint64_t bytes, enum placement placement, struct block *block,
                          tenon_fault *fault);
void block_free(const tenon_device *device, const struct block *block);

/* Bytes of a buffer that lie together. */
struct stretch {
    VkBuffer buffer;
    uint64_t offset;
    uint64_t bytes;
};

/* As many as possible of the `bytes` at `offset`. */
tenon_status buffer_find(const tenon_buffer *buffer, uint64_t offset, uint64_t bytes, struct stretch *stretch,
                         tenon_fault *fault);

/* As tenon_gpu_traits.locate. It claims what is not yet claimed. */
tenon_status buffer_locate(void *device, tenon_buffer *buffer, uint64_t offset, uint64_t stride, uint64_t count,
                           bool may_scatter, struct gpu_array *array, tenon_fault *fault);

/* As the members of tenon_backend. */
tenon_status buffer_allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault);
void buffer_release(tenon_device *device, tenon_buffer *buffer);

#endif
