#include "device.h"

#include "sdk/os/memory.h"
#include "sdk/sized.h"

void device_close(tenon_device *device)
{
    if (!device)
        return;
    if (device->handle) {
        queue_close(device);
        pipelines_close(device);
        device->api.vkDestroyDevice(device->handle, NULL);
    }
    api_close(&device->api);
    tenon_free(device);
}

static tenon_status start(tenon_device *device, uint32_t index, tenon_fault *fault)
{
    VkDevice handle = NULL;
    TENON_TRY(api_open(&device->api, fault));
    TENON_TRY(hardware_find(&device->api, index, &device->hardware, fault));
    TENON_TRY(hardware_start(&device->api, &device->hardware, &handle, fault));
    device->handle = handle;
    TENON_TRY(queue_open(device, fault));
    return pipelines_open(device, fault);
}

tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                         tenon_device **device, tenon_fault *fault)
{
    (void)core;
    tenon_device_options known;
    TENON_TRY(tenon_read_sized(&known, sizeof known, options, "tenon_device_options", fault));
    *device = tenon_allocate(1, sizeof **device);
    const tenon_status status = *device ? start(*device, index, fault) : tenon_fail_memory(fault, "a Vulkan device");
    if (status != TENON_OK) {
        device_close(*device);
        *device = NULL;
    }
    return status;
}
