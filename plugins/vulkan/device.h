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

#endif
