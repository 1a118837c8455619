/* NVIDIA's driver, which is opened at run time so that its absence is only a reason. */
#ifndef TENON_CUDA_DRIVER_H
#define TENON_CUDA_DRIVER_H

#include <cuda.h>
#include <cudaTypedefs.h>

#include "sdk/fault.h"

/* As CUDA 12.0 has them. Later versions give some of the same names other arguments. */
struct driver {
    int version;
    PFN_cuGetErrorName_v6000 error_name;
    PFN_cuGetErrorString_v6000 error_string;
    PFN_cuInit_v2000 init;
    PFN_cuDeviceGetCount_v2000 count_devices;
    PFN_cuDeviceGet_v2000 get_device;
    PFN_cuDeviceGetName_v2000 device_name;
    PFN_cuDeviceGetUuid_v11040 device_uuid;
    PFN_cuDeviceGetAttribute_v2000 device_attribute;
    PFN_cuDevicePrimaryCtxRetain_v7000 retain_context;
    PFN_cuDevicePrimaryCtxRelease_v11000 release_context;
    PFN_cuCtxPushCurrent_v4000 push_context;
    PFN_cuCtxPopCurrent_v4000 pop_context;
    PFN_cuMemGetInfo_v3020 memory_info;
    PFN_cuMemAlloc_v3020 allocate;
    PFN_cuMemFree_v3020 release;
    PFN_cuMemHostAlloc_v2020 allocate_pinned;
    PFN_cuMemFreeHost_v2000 release_pinned;
    PFN_cuMemcpyHtoDAsync_v3020 upload;
    PFN_cuMemcpyDtoHAsync_v3020 download;
    PFN_cuMemcpyDtoDAsync_v3020 copy;
    PFN_cuStreamCreate_v2000 create_stream;
    PFN_cuStreamDestroy_v4000 destroy_stream;
    PFN_cuStreamSynchronize_v2000 finish_stream;
    PFN_cuEventCreate_v2000 create_event;
    PFN_cuEventDestroy_v4000 destroy_event;
    PFN_cuEventRecord_v2000 record_event;
    PFN_cuEventSynchronize_v2000 await_event;
    PFN_cuModuleLoadData_v2000 load_module;
    PFN_cuModuleUnload_v2000 unload_module;
    PFN_cuModuleGetFunction_v2000 find_kernel;
    PFN_cuFuncGetAttribute_v2020 kernel_attribute;
    PFN_cuFuncSetAttribute_v9000 set_kernel_attribute;
    PFN_cuLaunchKernelEx_v11060 launch;
    PFN_cuStreamBeginCapture_v10010 begin_capture;
    PFN_cuStreamEndCapture_v10000 end_capture;
    PFN_cuGraphInstantiateWithFlags_v11040 instantiate_graph;
    PFN_cuGraphDestroy_v10000 destroy_graph;
    PFN_cuGraphExecDestroy_v10000 destroy_replay;
    PFN_cuGraphLaunch_v10000 replay;
};

/* TENON_ERR_NOT_FOUND, with the reason, if there is no driver or it has no device. */
tenon_status driver_open(struct driver *driver, tenon_fault *fault);

/* Turns a result into a status. `doing` completes "while". */
tenon_status driver_check(const struct driver *driver, CUresult result, const char *doing, tenon_fault *fault);

#endif
