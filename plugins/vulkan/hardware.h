/* Listing devices, and what each can do. */
#ifndef TENON_VULKAN_HARDWARE_H
#define TENON_VULKAN_HARDWARE_H

#include <stdbool.h>

#include <tenon/plugin/backend.h>

#include "api.h"

struct hardware {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceVulkan13Properties v13;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t queue_family;
    uint64_t most_allocation;
    uint32_t matrix_side; /* of its cooperative matrices; 0 if they are not used */
};

/* Device number `index`: discrete GPUs come first, and software last. If it lacks something, the properties are filled
 * in and the status is TENON_ERR_UNSUPPORTED. */
tenon_status hardware_find(const struct api *api, uint32_t index, struct hardware *hardware, tenon_fault *fault);

/* With one queue, and the features that the shaders need. */
tenon_status hardware_start(const struct api *api, const struct hardware *hardware, VkDevice *device,
                            tenon_fault *fault);

/* As tenon_backend.describe_device. */
tenon_status hardware_describe(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault);

#endif
