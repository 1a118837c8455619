#include "driver.h"

#include <stddef.h>
#include <string.h>

#include "sdk/os/library.h"

#define LIBRARY "libcuda.so.1"
#define INTERFACE_VERSION 12000
#define REMEDY_INSTALL "install NVIDIA's driver, 525 or later"

#define ENTRY(member, name)                                                                                            \
    {                                                                                                                  \
        offsetof(struct driver, member), name                                                                          \
    }

static const struct {
    size_t offset;
    const char *name;
} entries[] = {
    ENTRY(error_name, "cuGetErrorName"),
    ENTRY(error_string, "cuGetErrorString"),
    ENTRY(init, "cuInit"),
    ENTRY(count_devices, "cuDeviceGetCount"),
    ENTRY(get_device, "cuDeviceGet"),
    ENTRY(device_name, "cuDeviceGetName"),
    ENTRY(device_uuid, "cuDeviceGetUuid"),
    ENTRY(device_attribute, "cuDeviceGetAttribute"),
    ENTRY(retain_context, "cuDevicePrimaryCtxRetain"),
    ENTRY(release_context, "cuDevicePrimaryCtxRelease"),
    ENTRY(push_context, "cuCtxPushCurrent"),
    ENTRY(pop_context, "cuCtxPopCurrent"),
    ENTRY(memory_info, "cuMemGetInfo"),
    ENTRY(allocate, "cuMemAlloc"),
    ENTRY(release, "cuMemFree"),
    ENTRY(allocate_pinned, "cuMemHostAlloc"),
    ENTRY(release_pinned, "cuMemFreeHost"),
    ENTRY(upload, "cuMemcpyHtoDAsync"),
    ENTRY(download, "cuMemcpyDtoHAsync"),
    ENTRY(copy, "cuMemcpyDtoDAsync"),
    ENTRY(create_stream, "cuStreamCreate"),
    ENTRY(destroy_stream, "cuStreamDestroy"),
    ENTRY(finish_stream, "cuStreamSynchronize"),
    ENTRY(create_event, "cuEventCreate"),
    ENTRY(destroy_event, "cuEventDestroy"),
    ENTRY(record_event, "cuEventRecord"),
    ENTRY(await_event, "cuEventSynchronize"),
    ENTRY(load_module, "cuModuleLoadData"),
    ENTRY(unload_module, "cuModuleUnload"),
    ENTRY(find_kernel, "cuModuleGetFunction"),
    ENTRY(kernel_attribute, "cuFuncGetAttribute"),
    ENTRY(set_kernel_attribute, "cuFuncSetAttribute"),
    ENTRY(launch, "cuLaunchKernelEx"),
    ENTRY(begin_capture, "cuStreamBeginCapture"),
    ENTRY(end_capture, "cuStreamEndCapture"),
    ENTRY(instantiate_graph, "cuGraphInstantiateWithFlags"),
    ENTRY(destroy_graph, "cuGraphDestroy"),
    ENTRY(destroy_replay, "cuGraphExecDestroy"),
    ENTRY(replay, "cuGraphLaunch"),
};

static const char *remedy_for(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return "free some of the GPU's memory, or use a shorter context or fewer layers on it (-c, -ngl)";
    case CUDA_ERROR_STUB_LIBRARY:
        return "take the toolkit's stubs folder out of LD_LIBRARY_PATH, and " REMEDY_INSTALL;
    case CUDA_ERROR_NO_DEVICE:
        return "check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        return "restart the machine, so that the updated driver is loaded";
    default:
        return "start the program again, since a fault ruins CUDA for the whole process, or choose another device";
    }
}

tenon_status driver_check(const struct driver *driver, CUresult result, const char *doing, tenon_fault *fault)
{
    if (result == CUDA_SUCCESS)
        return TENON_OK;
    const char *name = NULL;
    const char *text = NULL;
    if (result == CUDA_ERROR_STUB_LIBRARY) {
        text = LIBRARY " is the toolkit's stub, not a driver";
    } else if (driver->error_name && driver->error_string) {
        driver->error_name(result, &name);
        driver->error_string(result, &text);
    }
    return tenon_fail(fault, result == CUDA_ERROR_OUT_OF_MEMORY ? TENON_ERR_NO_MEMORY : TENON_ERR_DEVICE,
                      remedy_for(result), "CUDA failed while %s: %s (%s %d)", doing, text ? text : "no reason is known",
                      name ? name : "error", (int)result);
}

static tenon_status find_symbol(const char *name, void *function, tenon_fault *fault)
{
    void *symbol = NULL;
    if (tenon_library_symbol(LIBRARY, name, &symbol, fault) != TENON_OK) {
        const tenon_fault why = *fault;
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, REMEDY_INSTALL, "there is no NVIDIA driver (%s)",
                          strstr(why.cause, LIBRARY) ? strstr(why.cause, LIBRARY) : why.cause);
    }
    memcpy(function, &symbol, sizeof symbol);
    return TENON_OK;
}

static tenon_status start(struct driver *driver, tenon_fault *fault)
{
    PFN_cuDriverGetVersion_v2020 get_version = NULL;
    PFN_cuGetProcAddress_v12000 get_address = NULL;
    TENON_TRY(find_symbol("cuDriverGetVersion", &get_version, fault));
    TENON_TRY(find_symbol("cuGetProcAddress_v2", &get_address, fault));
    if (get_version)
        TENON_TRY(driver_check(driver, get_version(&driver->version), "asking for the driver's version", fault));
    if (driver->version < INTERFACE_VERSION || !get_address)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, REMEDY_INSTALL, "the driver is for CUDA %d.%d, older than 12.0",
                          driver->version / 1000, driver->version % 1000 / 10);

    for (size_t i = 0; i < TENON_COUNT(entries); i++) {
        void *address = NULL;
        const CUresult result =
            get_address(entries[i].name, &address, INTERFACE_VERSION, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
        TENON_TRY(driver_check(driver, result, "looking for its functions", fault));
        if (!address)
            return tenon_fail(fault, TENON_ERR_NOT_FOUND, REMEDY_INSTALL, "the driver lacks %s", entries[i].name);
        memcpy((char *)driver + entries[i].offset, &address, sizeof address);
    }
    return driver_check(driver, driver->init(0), "starting", fault);
}

tenon_status driver_open(struct driver *driver, tenon_fault *fault)
{
    *driver = (struct driver){0};
    if (start(driver, fault) == TENON_OK)
        return TENON_OK;
    fault->code = TENON_ERR_NOT_FOUND;
    return TENON_ERR_NOT_FOUND;
}
