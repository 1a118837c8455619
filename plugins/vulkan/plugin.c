/* The Vulkan backend's entry. */
#include <string.h>

#include "device.h"
#include "program.h"
#include "sdk/gpu/states.h"
#include "sdk/gpu/supports.h"
#include "sdk/gpu/weights.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"

static void device_close(tenon_device *device)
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

static tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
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

static const tenon_backend backend = {
    .size = sizeof(tenon_backend),
    .describe_device = hardware_describe,
    .open_device = device_open,
    .close_device = device_close,
    .supports = tenon_gpu_supports,
    .plan_weight = tenon_gpu_plan_weight,
    .plan_state = tenon_gpu_plan_state,
    .plan_segment = program_plan,
    .allocate = buffer_allocate,
    .release = buffer_release,
    .load_weight = queue_load_weight,
    .compile = program_compile,
    .free_program = program_free,
    .write = queue_write,
    .read = queue_read,
    .copy = queue_copy,
    .run = program_run,
    .fence = queue_fence,
    .wait = queue_wait,
    .export_unit = tenon_gpu_export_unit,
    .import_unit = tenon_gpu_import_unit,
};

const void *tenon_plugin_table(const char *name)
{
    return strcmp(name, TENON_BACKEND_TABLE) == 0 ? &backend : NULL;
}
