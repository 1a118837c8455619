/* An open GPU. */
#ifndef TENON_VULKAN_DEVICE_H
#define TENON_VULKAN_DEVICE_H

#include "hardware.h"
#include "pipelines.h"
#include "queue.h"
#include "sdk/gpu/replay.h"

struct tenon_device {
    struct api api;
    struct hardware hardware;
    VkDevice handle;
    struct queue queue;
    struct pipelines pipelines;
    tenon_gpu_replay *replays; /* a list */
};

/* As the members of tenon_backend. */
tenon_status device_open(const tenon_core *core, uint32_t index, const tenon_device_options *options,
                         tenon_device **device, tenon_fault *fault);
void device_close(tenon_device *device);

#endif
