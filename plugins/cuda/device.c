#include "device.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "image.h"
#include "sdk/os/memory.h"
#include "sdk/os/system.h"
#include "sdk/sized.h"

/* For the kernels and the graphs. The context itself is in place when free memory is measured. */
#define RESERVE_BYTES (UINT64_C(192) << 20)

tenon_status device_enter(const tenon_device *device, tenon_fault *fault)
{
    return driver_check(&device->driver, device->driver.push_context(device->context), "entering its context", fault);
}

tenon_status device_leave(const tenon_device *device, tenon_status status, tenon_fault *fault)
{
    CUcontext left = NULL;
    const CUresult result = device->driver.pop_context(&left);
    return status == TENON_OK ? driver_check(&device->driver, result, "leaving its context", fault) : status;
}

void device_clean_up(tenon_device *device, void (*clean)(tenon_device *device, void *thing), void *thing)
{
    /* Giving up at the first failure would leak. */
    tenon_fault ignored;
    for (int attempt = 0; attempt < 2; attempt++) {
        if (device_enter(device, &ignored) == TENON_OK) {
            clean(device, thing);
            device_leave(device, TENON_OK, &ignored);
            return;
        }
    }
}

static tenon_status ask(const tenon_device *device, CUdevice_attribute attribute, int *value, tenon_fault *fault)
{
    const struct driver *driver = &device->driver;
    return driver_check(driver, driver->device_attribute(value, attribute, device->handle), "asking about a GPU",
                        fault);
}

static tenon_status find_device(tenon_device *device, uint32_t index, tenon_fault *fault)
{
    struct driver *driver = &device->driver;
    TENON_TRY(driver_open(driver, fault));
    int count = 0;
    TENON_TRY(driver_check(driver, driver->count_devices(&count), "counting GPUs", fault));
    if (index >= (uint32_t)count)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, "check nvidia-smi and CUDA_VISIBLE_DEVICES",
                          "the driver has %d GPUs", count);
    TENON_TRY(driver_check(driver, driver->get_device(&device->handle, (int)index), "asking for a GPU", fault));

    int major = 0;
    TENON_TRY(ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, fault));
    TENON_TRY(ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &device->capability, fault));
    device->capability += 10 * major;
    TENON_TRY(ask(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->multiprocessors, fault));
    return ask(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &device->most_shared_bytes, fault);
}

static tenon_status retain_context(tenon_device *device, tenon_fault *fault)
{
    const struct driver *driver = &device->driver;
    CUcontext context = NULL;
    TENON_TRY(driver_check(driver, driver->retain_context(&context, device->handle), "making a context", fault));
    device->context = context;
    return TENON_OK;
}

/* An integrated GPU can have whatever the host can, cached files included, which the driver doesn't count. */
static tenon_status measure_memory(tenon_device *device, tenon_device_info *info, tenon_fault *fault)
{
    int is_integrated = 0;
    TENON_TRY(ask(device, CU_DEVICE_ATTRIBUTE_INTEGRATED, &is_integrated, fault));
    if (is_integrated) {
        const tenon_system_memory memory = tenon_usable_memory("");
        info->flags = TENON_DEVICE_HOST_POOL;
        info->memory_total = memory.total;
        info->memory_free = memory.available;
        return TENON_OK;
    }
    const struct driver *driver = &device->driver;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    TENON_TRY(retain_context(device, fault));
    tenon_status status = device_enter(device, fault);
    if (status == TENON_OK) {
        status = driver_check(driver, driver->memory_info(&free_bytes, &total_bytes), "measuring its memory", fault);
        status = device_leave(device, status, fault);
    }
    driver->release_context(device->handle);
    info->memory_total = total_bytes;
    info->memory_free = free_bytes;
    return status;
}

tenon_status device_describe(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    tenon_device device = {0};
    const struct driver *driver = &device.driver;
    TENON_TRY(find_device(&device, index, fault));
    char model[96] = "";
    CUuuid uuid;
    TENON_TRY(driver_check(driver, driver->device_name(model, sizeof model, device.handle), "naming a GPU", fault));
    TENON_TRY(driver_check(driver, driver->device_uuid(&uuid, device.handle), "naming a GPU", fault));
    memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
    (void)snprintf(info->name, sizeof info->name, "cuda:%u", index);
    (void)snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", driver->version / 1000,
                   driver->version % 1000 / 10);
    (void)snprintf(info->description, sizeof info->description, "%s, compute capability %d.%d", model,
                   device.capability / 10, device.capability % 10);

    enum fit fit = FIT_EXACT;
    TENON_TRY(image_fit(driver->version, device.capability, &fit, fault));
    info->rank = image_rank(fit);
    info->memory_reserve = RESERVE_BYTES;
    return measure_memory(&device, info, fault);
}

/* Launch shapes follow the code that was loaded, which may be for an older chip than this one. */
static tenon_status load_kernels(tenon_device *device, tenon_fault *fault)
{
    const struct driver *driver = &device->driver;
    const char *doing = "loading the kernels";
    CUfunction kernel = NULL;
    TENON_TRY(driver_check(driver, driver->load_module(&device->module, image_fatbin), doing, fault));
    TENON_TRY(driver_check(driver, driver->find_kernel(&kernel, device->module, "mix"), doing, fault));
    return driver_check(driver, driver->kernel_attribute(&device->code_path, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel),
                        doing, fault);
}

static tenon_status start(const tenon_core *core, tenon_device *device, uint32_t index, tenon_fault *fault)
{
    enum fit fit = FIT_EXACT;
    TENON_TRY(find_device(device, index, fault));
    TENON_TRY(image_fit(device->driver.version, device->capability, &fit, fault));
    if (fit == FIT_BY_COMPILING)
        tenon_notice(core, "there is no code for compute capability %d.%d, so the driver compiles the PTX for cuda:%u",
                     device->capability / 10, device->capability % 10, index);
    TENON_TRY(retain_context(device, fault));
    TENON_TRY(device_enter(device, fault));
    tenon_status status = load_kernels(device, fault);
    if (status == TENON_OK)
        status = queue_open(device, fault);
    return device_leave(device, status, fault);
}

tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                         tenon_device **device, tenon_fault *fault)
{
    *device = NULL;
    tenon_device_options known;
    TENON_TRY(tenon_read_sized(&known, sizeof known, options, "tenon_device_options", fault));
    tenon_device *opened = tenon_allocate(1, sizeof *opened);
    if (!opened)
        return tenon_fail_memory(fault, "a CUDA device");
    const tenon_status status = start(core, opened, index, fault);
    if (status == TENON_OK)
        *device = opened;
    else
        device_close(opened);
    return status;
}

static void stop(tenon_device *device, void *nothing)
{
    (void)nothing;
    queue_close(device);
    if (device->module)
        device->driver.unload_module(device->module);
}

void device_close(tenon_device *device)
{
    if (device && device->context) {
        device_clean_up(device, stop, NULL);
        device->driver.release_context(device->handle);
    }
    tenon_free(device);
}

tenon_status buffer_allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault)
{
    tenon_buffer *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "a buffer");
    made->bytes = bytes;
    tenon_status status = device_enter(device, fault);
    if (status == TENON_OK) {
        char doing[64];
        (void)snprintf(doing, sizeof doing, "allocating %" PRIu64 " bytes", bytes);
        status = driver_check(&device->driver, device->driver.allocate(&made->address, bytes), doing, fault);
        status = device_leave(device, status, fault);
    }
    if (status == TENON_OK)
        *buffer = made;
    else
        buffer_release(device, made);
    return status;
}

static void free_memory(tenon_device *device, void *buffer)
{
    device->driver.release(((tenon_buffer *)buffer)->address);
}

void buffer_release(tenon_device *device, tenon_buffer *buffer)
{
    if (buffer && buffer->address)
        device_clean_up(device, free_memory, buffer);
    tenon_free(buffer);
}
