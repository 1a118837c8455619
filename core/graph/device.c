#include "graph/device.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/fault.h"

tenon_status devices_open(struct devices *devices, const char *name, uint32_t *index, tenon_fault *fault)
{
    for (*index = 0; *index < devices->count; ++*index) {
        if (name && strcmp(devices->list[*index].choice.info.name, name) == 0)
            return TENON_OK;
    }
    if (devices->count == MOST_DEVICES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use fewer devices", "a model runs on at most %d devices",
                          MOST_DEVICES);

    struct device *device = &devices->list[devices->count];
    TENON_TRY(registry_choose_device(devices->registry, name, &device->choice, fault));
    device->backend = &device->choice.backend;
    const tenon_device_options options = {.size = sizeof options, .threads = devices->threads};
    TENON_TRY(device_blame(
        device, device->backend->open_device(devices->core, device->choice.index, &options, &device->handle, fault),
        fault));
    devices->count++;
    return TENON_OK;
}

void devices_close(struct devices *devices)
{
    while (devices->count > 0) {
        const struct device *device = &devices->list[--devices->count];
        device->backend->close_device(device->handle);
    }
}

bool device_supports(const struct device *device, const tenon_node *node)
{
    return device->backend->supports(device->handle, node) != 0;
}

tenon_status device_allocate(const struct device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    *buffer = NULL;
    if (bytes == 0)
        return TENON_OK;
    tenon_buffer *allocated = NULL;
    TENON_TRY(device_blame(device, device->backend->allocate(device->handle, bytes, &allocated, fault), fault));
    *buffer = allocated;
    return TENON_OK;
}

void device_release(const struct device *device, tenon_buffer **buffer)
{
    if (*buffer)
        device->backend->release(device->handle, *buffer);
    *buffer = NULL;
}

tenon_status device_finish(const struct device *device, tenon_fault *fault)
{
    const tenon_backend *backend = device->backend;
    if (!backend->fence || !backend->wait)
        return TENON_OK;
    return device_blame(device, backend->wait(device->handle, backend->fence(device->handle), fault), fault);
}

tenon_status device_blame(const struct device *device, tenon_status status, tenon_fault *fault)
{
    if (status == TENON_OK)
        return TENON_OK;
    if (fault->code != status)
        tenon_fault_set(fault, status, "report this to the backend's authors", "it failed and gave no reason");
    tenon_fault_locate(fault, "device %s (backend %s)", device->choice.info.name, device->choice.plugin);
    return status;
}

uint64_t reserve_bytes(uint64_t *buffer_bytes, uint64_t bytes)
{
    const uint64_t offset = *buffer_bytes;
    *buffer_bytes = tenon_sum(offset, tenon_round_up(bytes, TENON_BUFFER_ALIGNMENT));
    return offset;
}
