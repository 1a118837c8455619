/* Listing and opening GPUs, and their memory. */
#ifndef TENON_CUDA_DEVICE_H
#define TENON_CUDA_DEVICE_H

#include <tenon/plugin/backend.h>

#include "driver.h"
#include "queue.h"
#include "sdk/gpu/replay.h"

struct tenon_device {
    struct driver driver;
    CUdevice handle;
    int capability;
    int multiprocessors;
    int most_shared_bytes; /* of a block */
    CUcontext context;
    CUmodule module;
    int code_path; /* the compute capability that the loaded code was written for */
    struct queue queue;
    tenon_gpu_replay *replays; /* a list */
};

struct tenon_buffer {
    CUdeviceptr address;
    uint64_t bytes;
};

/* Whatever calls the driver lies between these, since the host may have a context of its own. device_leave() gives
 * `status` unless that is TENON_OK and it fails itself. */
tenon_status device_enter(const tenon_device *device, tenon_fault *fault);
tenon_status device_leave(const tenon_device *device, tenon_status status, tenon_fault *fault);

/* For freeing, which has nobody to tell of a failure. */
void device_clean_up(tenon_device *device, void (*clean)(tenon_device *device, void *thing), void *thing);

/* As the members of tenon_backend. */
tenon_status device_describe(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault);
tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                         tenon_device **device, tenon_fault *fault);
void device_close(tenon_device *device);
tenon_status buffer_allocate(tenon_device *device, uint64_t bytes, tenon_buffer **buffer, tenon_fault *fault);
void buffer_release(tenon_device *device, tenon_buffer *buffer);

#endif
