/* Which nodes the kernels that take sdk/gpu/arguments.h can run. */
#ifndef TENON_SDK_GPU_SUPPORTS_H
#define TENON_SDK_GPU_SUPPORTS_H

#include <tenon/plugin/backend.h>

/* As tenon_backend.supports. */
uint32_t tenon_gpu_supports(tenon_device *device, const tenon_node *node);

#endif
