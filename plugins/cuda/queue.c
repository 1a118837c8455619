#include "queue.h"

#include "device.h"
#include "sdk/backend/range.h"

#define COPYING "copying memory"

static tenon_status transfer(tenon_device *device, enum tenon_direction direction, tenon_buffer *buffer,
                             uint64_t offset, uint64_t at, uint64_t bytes, tenon_fault *fault)
{
    const struct driver *driver = &device->driver;
    const struct queue *queue = &device->queue;
    uint8_t *pinned = queue->staging.memory + at;
    TENON_TRY(tenon_check_range(buffer->bytes, offset, bytes, fault));
    const CUresult result = direction == TENON_TO_DEVICE
                                ? driver->upload(buffer->address + offset, pinned, bytes, queue->stream)
                                : driver->download(pinned, buffer->address + offset, bytes, queue->stream);
    return driver_check(driver, result, queue->doing, fault);
}

static tenon_status turn(tenon_device *device, uint32_t half, tenon_fault *fault)
{
    const struct driver *driver = &device->driver;
    const struct queue *queue = &device->queue;
    TENON_TRY(driver_check(driver, driver->record_event(queue->half_done[half], queue->stream), queue->doing, fault));
    return driver_check(driver, driver->await_event(queue->half_done[1 - half]), queue->doing, fault);
}

tenon_status queue_open(tenon_device *device, tenon_fault *fault)
{
    const struct driver *driver = &device->driver;
    const char *doing = "making a stream";
    struct queue *queue = &device->queue;
    TENON_TRY(driver_check(driver, driver->create_stream(&queue->stream, CU_STREAM_NON_BLOCKING), doing, fault));
    for (size_t i = 0; i < TENON_COUNT(queue->half_done); i++)
        TENON_TRY(
            driver_check(driver, driver->create_event(&queue->half_done[i], CU_EVENT_DISABLE_TIMING), doing, fault));
    void *pinned = NULL;
    TENON_TRY(driver_check(driver, driver->allocate_pinned(&pinned, TENON_STAGING_BYTES, 0), "pinning memory", fault));
    queue->staging = (tenon_staging){.device = device, .memory = pinned, .transfer = transfer, .turn = turn};
    queue->doing = COPYING;
    return TENON_OK;
}

void queue_close(tenon_device *device)
{
    const struct driver *driver = &device->driver;
    const struct queue *queue = &device->queue;
    if (queue->staging.memory)
        driver->release_pinned(queue->staging.memory);
    for (size_t i = 0; i < TENON_COUNT(queue->half_done); i++) {
        if (queue->half_done[i])
            driver->destroy_event(queue->half_done[i]);
    }
    if (queue->stream)
        driver->destroy_stream(queue->stream);
}

tenon_status queue_load_weight(tenon_device *device, const tenon_weight *weight, uint64_t first_row, uint64_t row_count,
                               const void *rows, tenon_fault *fault)
{
    TENON_TRY(device_enter(device, fault));
    tenon_staging *staging = &device->queue.staging;
    return device_leave(device, tenon_staging_load_weight(staging, weight, first_row, row_count, rows, fault), fault);
}

tenon_status queue_write(tenon_device *device, tenon_buffer *buffer, uint64_t offset, const void *from, uint64_t bytes,
                         tenon_fault *fault)
{
    TENON_TRY(device_enter(device, fault));
    return device_leave(device, tenon_staging_write(&device->queue.staging, buffer, offset, from, bytes, fault), fault);
}

tenon_status queue_read(tenon_device *device, tenon_buffer *buffer, uint64_t offset, void *to, uint64_t bytes,
                        tenon_fault *fault)
{
    TENON_TRY(device_enter(device, fault));
    return device_leave(device, tenon_staging_read(&device->queue.staging, buffer, offset, to, bytes, fault), fault);
}

tenon_status queue_copy(tenon_device *device, tenon_buffer *to, uint64_t to_offset, tenon_buffer *from,
                        uint64_t from_offset, uint64_t bytes, tenon_fault *fault)
{
    if (bytes == 0)
        return TENON_OK;
    TENON_TRY(tenon_check_range(to->bytes, to_offset, bytes, fault));
    TENON_TRY(tenon_check_range(from->bytes, from_offset, bytes, fault));
    TENON_TRY(device_enter(device, fault));
    const struct driver *driver = &device->driver;
    const CUresult result =
        driver->copy(to->address + to_offset, from->address + from_offset, bytes, device->queue.stream);
    return device_leave(device, driver_check(driver, result, device->queue.doing, fault), fault);
}

/* A wait empties the whole stream, which is beyond every fence. */
uint64_t queue_fence(tenon_device *device)
{
    (void)device;
    return 0;
}

tenon_status queue_wait(tenon_device *device, uint64_t fence, tenon_fault *fault)
{
    (void)fence;
    const struct driver *driver = &device->driver;
    struct queue *queue = &device->queue;
    tenon_status status = device_enter(device, fault);
    if (status == TENON_OK)
        status = device_leave(device, driver_check(driver, driver->finish_stream(queue->stream), queue->doing, fault),
                              fault);
    tenon_staging_settle(&queue->staging, status);
    queue->doing = COPYING;
    return status == TENON_OK ? tenon_gpu_check_strays(device->replays, fault) : status;
}
