/* Which shader does a launch, and with how many workgroups. */
#ifndef TENON_VULKAN_DISPATCHES_H
#define TENON_VULKAN_DISPATCHES_H

#include "device.h"
#include "sdk/gpu/program.h"

struct dispatch {
    struct variant variant;
    uint64_t down;
    uint64_t across;
};

struct dispatch dispatch_of(const tenon_device *device, const tenon_gpu_launch *launch);

/* Roughly its multiply-adds, at worst. */
uint64_t work_of(const tenon_gpu_launch *launch, uint32_t max_length);

tenon_gpu_traits traits_of(tenon_device *device);

#endif
