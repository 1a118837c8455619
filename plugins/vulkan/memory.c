#include "memory.h"

#include <inttypes.h>
#include <stdio.h>

#include "device.h"
#include "sdk/backend/range.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"

struct claim {
    struct claim *next;
    uint64_t offset;
    uint64_t bytes;
    uint64_t slab_bytes;
    struct block table; /* of the slabs' addresses, if there are several */
    uint64_t slab_count;
    struct block slabs[];
};

struct tenon_buffer {
    uint64_t bytes;
    struct claim *claims;
};

static VkResult allocate_with(const tenon_device *device, const VkMemoryRequirements *needs,
                              VkMemoryPropertyFlags flags, VkDeviceMemory *memory)
{
    const VkPhysicalDeviceMemoryProperties *offered = &device->hardware.memory;
    const VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &addressed, .allocationSize = needs->size};
    for (uint32_t type = 0; type < offered->memoryTypeCount; type++) {
        const VkMemoryType *kind = &offered->memoryTypes[type];
        info.memoryTypeIndex = type;
        if (needs->memoryTypeBits >> type & 1 && (kind->propertyFlags & flags) == flags &&
            needs->size <= offered->memoryHeaps[kind->heapIndex].size)
            return device->api.vkAllocateMemory(device->handle, &info, NULL, memory);
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

/* A discrete GPU never makes do with the host's memory, which would be a silent and slow fallback. */
static VkResult allocate(const tenon_device *device, const VkMemoryRequirements *needs, enum placement placement,
                         VkDeviceMemory *memory)
{
    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags best[] = {[ON_DEVICE] = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                          [ON_HOST] = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                                          [ON_BOTH] = visible | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    const VkResult result = allocate_with(device, needs, best[placement], memory);
    const bool is_discrete = device->hardware.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY || (placement == ON_DEVICE && is_discrete))
        return result;
    return allocate_with(device, needs, visible, memory);
}

tenon_status block_create(const tenon_device *device, uint64_t bytes, enum placement placement, struct block *block,
                          tenon_fault *fault)
{
    const struct api *api = &device->api;
    char doing[64];
    (void)snprintf(doing, sizeof doing, "allocating %" PRIu64 " bytes", bytes);
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = tenon_round_up(bytes, sizeof(uint32_t)),
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                              VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                              VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    TENON_TRY(api_check(api->vkCreateBuffer(device->handle, &info, NULL, &block->buffer), doing, fault));
    VkMemoryRequirements needs;
    api->vkGetBufferMemoryRequirements(device->handle, block->buffer, &needs);
    VkDeviceMemory memory = VK_NULL_HANDLE;
    TENON_TRY(api_check(allocate(device, &needs, placement, &memory), doing, fault));
    block->memory = memory;
    TENON_TRY(api_check(api->vkBindBufferMemory(device->handle, block->buffer, memory, 0), doing, fault));
    const VkBufferDeviceAddressInfo where = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                             .buffer = block->buffer};
    block->address = api->vkGetBufferDeviceAddress(device->handle, &where);
    if (placement == ON_DEVICE)
        return TENON_OK;
    return api_check(api->vkMapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &block->mapped), doing, fault);
}

void block_free(const tenon_device *device, const struct block *block)
{
    device->api.vkDestroyBuffer(device->handle, block->buffer, NULL);
    device->api.vkFreeMemory(device->handle, block->memory, NULL);
}

static void claim_free(const tenon_device *device, struct claim *claim)
{
    for (uint64_t i = 0; i < claim->slab_count; i++)
        block_free(device, &claim->slabs[i]);
    block_free(device, &claim->table);
    tenon_free(claim);
}

static tenon_status fill_claim(const tenon_device *device, struct claim *claim, tenon_fault *fault)
{
    if (claim->slab_count > 1)
        TENON_TRY(block_create(device, claim->slab_count * sizeof(gpu_address), ON_BOTH, &claim->table, fault));
    for (uint64_t i = 0; i < claim->slab_count; i++) {
        const uint64_t bytes = tenon_min(claim->slab_bytes, claim->bytes - i * claim->slab_bytes);
        TENON_TRY(block_create(device, bytes, ON_DEVICE, &claim->slabs[i], fault));
        if (claim->table.mapped)
            ((gpu_address *)claim->table.mapped)[i] = claim->slabs[i].address;
    }
    return TENON_OK;
}

static tenon_status add_claim(const tenon_device *device, tenon_buffer *buffer, uint64_t offset, uint64_t stride,
                              uint64_t count, tenon_fault *fault)
{
    const uint64_t slab_items = device->hardware.most_allocation / stride;
    if (slab_items == 0)
        return tenon_fail(fault, TENON_ERR_LIMIT, "run the model on another device",
                          "%" PRIu64 " bytes have to lie together, and the largest allocation has %" PRIu64, stride,
                          device->hardware.most_allocation);
    const uint64_t slab_count = tenon_divide_up(count, slab_items);
    struct claim *claim = tenon_allocate(1, sizeof *claim + slab_count * sizeof(struct block));
    if (!claim)
        return tenon_fail_memory(fault, "a buffer");
    *claim = (struct claim){.next = buffer->claims,
                            .offset = offset,
                            .bytes = stride * count,
                            .slab_bytes = stride * slab_items,
                            .slab_count = slab_count};
    const tenon_status status = fill_claim(device, claim, fault);
    if (status == TENON_OK)
        buffer->claims = claim;
    else
        claim_free(device, claim);
    return status;
}

static const struct claim *claim_at(const tenon_buffer *buffer, uint64_t offset)
{
    const struct claim *claim = buffer->claims;
    while (claim && offset - claim->offset >= claim->bytes)
        claim = claim->next;
    return claim;
}

tenon_status buffer_find(const tenon_buffer *buffer, uint64_t offset, uint64_t bytes, struct stretch *stretch,
                         tenon_fault *fault)
{
    TENON_TRY(tenon_check_range(buffer->bytes, offset, bytes, fault));
    const struct claim *claim = claim_at(buffer, offset);
    if (!claim)
        return tenon_fail(fault, TENON_ERR_INVALID, "allocate what the backend planned",
                          "offset %" PRIu64 " of a large buffer belongs to no weight or state", offset);
    const uint64_t within = offset - claim->offset;
    stretch->buffer = claim->slabs[within / claim->slab_bytes].buffer;
    stretch->offset = within % claim->slab_bytes;
    stretch->bytes = tenon_min(bytes, tenon_min(claim->slab_bytes - stretch->offset, claim->bytes - within));
    return TENON_OK;
}

tenon_status buffer_locate(void *device, tenon_buffer *buffer, uint64_t offset, uint64_t stride, uint64_t count,
                           bool may_scatter, struct gpu_array *array, tenon_fault *fault)
{
    *array = (struct gpu_array){.stride = (uint32_t)stride};
    const uint64_t bytes = tenon_product(stride, count);
    if (bytes == 0)
        return TENON_OK;
    TENON_TRY(tenon_check_range(buffer ? buffer->bytes : 0, offset, bytes, fault));
    if (buffer && !claim_at(buffer, offset))
        TENON_TRY(add_claim(device, buffer, offset, stride, count, fault));
    const struct claim *claim = buffer ? claim_at(buffer, offset) : NULL;
    if (!claim || offset + bytes > claim->offset + claim->bytes || (claim->slab_count > 1 && !may_scatter))
        return tenon_fail(fault, TENON_ERR_LIMIT, "use a smaller batch (-b), or another device",
                          "%" PRIu64 " bytes do not lie in one allocation", bytes);
    array->base = claim->slab_count > 1 ? claim->table.address : claim->slabs[0].address + offset - claim->offset;
    array->slab_items = claim->slab_count > 1 ? (uint32_t)(claim->slab_bytes / stride) : 0;
    return TENON_OK;
}

tenon_status buffer_allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    tenon_buffer *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "a buffer");
    made->bytes = bytes;
    const tenon_status status =
        bytes <= device->hardware.most_allocation ? add_claim(device, made, 0, 1, bytes, fault) : TENON_OK;
    if (status == TENON_OK)
        *buffer = made;
    else
        tenon_free(made);
    return status;
}

void buffer_release(tenon_device *device, tenon_buffer *buffer)
{
    if (!buffer)
        return;
    queue_drain(device); /* an upload may still be on its way, after a load that failed */
    for (struct claim *claim = buffer->claims, *next = NULL; claim; claim = next) {
        next = claim->next;
        claim_free(device, claim);
    }
    tenon_free(buffer);
}
