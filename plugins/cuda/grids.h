/* Which kernel does a launch, and in what shape. */
#ifndef TENON_CUDA_GRIDS_H
#define TENON_CUDA_GRIDS_H

#include "device.h"
#include "sdk/gpu/program.h"

struct grid {
    const char *kernel;
    uint64_t blocks[3];
    uint32_t threads[2];
    uint32_t shared_bytes;
};

struct grid grid_of(const tenon_device *device, const tenon_gpu_launch *launch);

tenon_gpu_traits traits_of(tenon_device *device);

#endif
