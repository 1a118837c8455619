#include "queue.h"

#include "device.h"
#include "sdk/gpu/weights.h"

#define COPYING "copying memory"

void record_full_barrier(const tenon_device *device, VkCommandBuffer commands)
{
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = writes,
                                     .dstAccessMask = writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                                                      VK_ACCESS_HOST_READ_BIT};
    device->api.vkCmdPipelineBarrier(commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                                     NULL);
}

static tenon_status await(const tenon_device *device, uint64_t submission, tenon_fault *fault)
{
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &device->queue.timeline,
                                      .pValues = &submission};
    return api_check(device->api.vkWaitSemaphores(device->handle, &info, UINT64_MAX), device->queue.doing, fault);
}

static tenon_status submit_one(tenon_device *device, VkCommandBuffer commands, tenon_fault *fault)
{
    struct queue *queue = &device->queue;
    const uint64_t number = queue->submitted + 1;
    const VkTimelineSemaphoreSubmitInfo timeline = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                    .signalSemaphoreValueCount = 1,
                                                    .pSignalSemaphoreValues = &number};
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .pNext = &timeline,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands,
                               .signalSemaphoreCount = 1,
                               .pSignalSemaphores = &queue->timeline};
    TENON_TRY(api_check(device->api.vkQueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE), queue->doing, fault));
    queue->submitted = number;
    return TENON_OK;
}

tenon_status queue_submit(tenon_device *device, const VkCommandBuffer *commands, uint32_t count, tenon_fault *fault)
{
    struct queue *queue = &device->queue;
    if (queue->is_recording) {
        VkCommandBuffer transfers = queue->transfers[queue->next_transfer];
        queue->is_recording = false;
        TENON_TRY(api_check(device->api.vkEndCommandBuffer(transfers), queue->doing, fault));
        TENON_TRY(submit_one(device, transfers, fault));
        queue->transfer_done[queue->next_transfer] = queue->submitted;
        queue->next_transfer = (queue->next_transfer + 1) % TRANSFER_BUFFERS;
    }
    for (uint32_t i = 0; i < count; i++)
        TENON_TRY(submit_one(device, commands[i], fault));
    return TENON_OK;
}

/* Every command buffer ends with a full barrier, so none needs one at its start. */
static tenon_status record_copy(tenon_device *device, const struct stretch *to, const struct stretch *from,
                                tenon_fault *fault)
{
    struct queue *queue = &device->queue;
    VkCommandBuffer commands = queue->transfers[queue->next_transfer];
    if (!queue->is_recording) {
        const VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                               .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        TENON_TRY(await(device, queue->transfer_done[queue->next_transfer], fault));
        TENON_TRY(api_check(device->api.vkBeginCommandBuffer(commands, &once), queue->doing, fault));
        queue->is_recording = true;
    }
    const VkBufferCopy region = {.srcOffset = from->offset, .dstOffset = to->offset, .size = from->bytes};
    device->api.vkCmdCopyBuffer(commands, from->buffer, to->buffer, 1, &region);
    record_full_barrier(device, commands);
    return TENON_OK;
}

static tenon_status transfer(tenon_device *device, enum tenon_direction direction, tenon_buffer *buffer,
                             uint64_t offset, uint64_t at, uint64_t bytes, tenon_fault *fault)
{
    struct stretch remote = {0};
    for (uint64_t done = 0; done < bytes; done += remote.bytes) {
        TENON_TRY(buffer_find(buffer, offset + done, bytes - done, &remote, fault));
        const struct stretch pinned = {device->queue.pinned.buffer, at + done, remote.bytes};
        TENON_TRY(direction == TENON_TO_DEVICE ? record_copy(device, &remote, &pinned, fault)
                                               : record_copy(device, &pinned, &remote, fault));
    }
    return TENON_OK;
}

static tenon_status turn(tenon_device *device, uint32_t half, tenon_fault *fault)
{
    struct queue *queue = &device->queue;
    TENON_TRY(queue_submit(device, NULL, 0, fault));
    queue->half_done[half] = queue->submitted;
    return await(device, queue->half_done[1 - half], fault);
}

tenon_status queue_open(tenon_device *device, tenon_fault *fault)
{
    const struct api *api = &device->api;
    const char *doing = "preparing its queue";
    struct queue *queue = &device->queue;
    api->vkGetDeviceQueue(device->handle, device->hardware.queue_family, 0, &queue->handle);
    const VkSemaphoreTypeCreateInfo counting = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &counting};
    TENON_TRY(api_check(api->vkCreateSemaphore(device->handle, &semaphore, NULL, &queue->timeline), doing, fault));
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = device->hardware.queue_family};
    TENON_TRY(api_check(api->vkCreateCommandPool(device->handle, &pool, NULL, &queue->pool), doing, fault));
    const VkCommandBufferAllocateInfo buffers = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = queue->pool,
                                                 .commandBufferCount = TRANSFER_BUFFERS};
    TENON_TRY(api_check(api->vkAllocateCommandBuffers(device->handle, &buffers, queue->transfers), doing, fault));
    TENON_TRY(block_create(device, TENON_STAGING_BYTES, ON_HOST, &queue->pinned, fault));
    queue->staging =
        (tenon_staging){.device = device, .memory = queue->pinned.mapped, .transfer = transfer, .turn = turn};
    queue->doing = COPYING;
    return TENON_OK;
}

void queue_close(tenon_device *device)
{
    const struct queue *queue = &device->queue;
    device->api.vkDeviceWaitIdle(device->handle);
    device->api.vkDestroyCommandPool(device->handle, queue->pool, NULL);
    device->api.vkDestroySemaphore(device->handle, queue->timeline, NULL);
    block_free(device, &queue->pinned);
}

static tenon_status finish(tenon_device *device, tenon_fault *fault)
{
    const tenon_status status = queue_submit(device, NULL, 0, fault);
    tenon_fault later;
    const tenon_status waited = await(device, device->queue.submitted, status == TENON_OK ? fault : &later);
    return status == TENON_OK ? waited : status;
}

void queue_drain(tenon_device *device)
{
    tenon_fault ignored;
    if (finish(device, &ignored) != TENON_OK)
        device->api.vkDeviceWaitIdle(device->handle);
}

tenon_status queue_load_weight(tenon_device *device, const tenon_weight *weight, uint64_t first_row, uint64_t row_count,
                               const void *rows, tenon_fault *fault)
{
    const tenon_gpu_layout layout = tenon_gpu_layout_of(weight);
    struct gpu_array claimed;
    TENON_TRY(buffer_locate(device, weight->buffer, weight->offset, layout.row_bytes, layout.row_count, true, &claimed,
                            fault));
    TENON_TRY(buffer_locate(device, weight->buffer, weight->offset + layout.codebook_at, 1, layout.codebook_bytes,
                            false, &claimed, fault));
    return tenon_staging_load_weight(&device->queue.staging, weight, first_row, row_count, rows, fault);
}

tenon_status queue_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from, uint64_t bytes,
                         tenon_fault *fault)
{
    return tenon_staging_write(&device->queue.staging, buffer, offset, from, bytes, fault);
}

tenon_status queue_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                        tenon_fault *fault)
{
    return tenon_staging_read(&device->queue.staging, buffer, offset, to, bytes, fault);
}

tenon_status queue_copy(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                        uint64_t from_offset, uint64_t bytes, tenon_fault *fault)
{
    struct stretch target = {0};
    struct stretch source = {0};
    for (uint64_t done = 0; done < bytes; done += source.bytes) {
        TENON_TRY(buffer_find(to, to_offset + done, bytes - done, &target, fault));
        TENON_TRY(buffer_find(from, from_offset + done, target.bytes, &source, fault));
        TENON_TRY(record_copy(device, &target, &source, fault));
    }
    return TENON_OK;
}

/* A wait empties the whole queue, which is beyond every fence. */
uint64_t queue_fence(tenon_device *device)
{
    (void)device;
    return 0;
}

tenon_status queue_wait(tenon_device *device, uint64_t fence, tenon_fault *fault)
{
    (void)fence;
    const tenon_status status = finish(device, fault);
    tenon_staging_settle(&device->queue.staging, status);
    device->queue.doing = COPYING;
    return status == TENON_OK ? tenon_gpu_check_strays(device->replays, fault) : status;
}
