/* The Vulkan loader, which is opened at run time so that its absence is only a reason. */
#ifndef TENON_VULKAN_API_H
#define TENON_VULKAN_API_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include "sdk/fault.h"

#define FUNCTIONS(EACH)                                                                                                \
    EACH(vkDestroyInstance)                                                                                            \
    EACH(vkEnumeratePhysicalDevices)                                                                                   \
    EACH(vkEnumerateDeviceExtensionProperties)                                                                         \
    EACH(vkGetPhysicalDeviceProperties)                                                                                \
    EACH(vkGetPhysicalDeviceProperties2)                                                                               \
    EACH(vkGetPhysicalDeviceFeatures2)                                                                                 \
    EACH(vkGetPhysicalDeviceMemoryProperties2)                                                                         \
    EACH(vkGetPhysicalDeviceQueueFamilyProperties)                                                                     \
    EACH(vkCreateDevice)                                                                                               \
    EACH(vkDestroyDevice)                                                                                              \
    EACH(vkDeviceWaitIdle)                                                                                             \
    EACH(vkGetDeviceQueue)                                                                                             \
    EACH(vkQueueSubmit)                                                                                                \
    EACH(vkCreateSemaphore)                                                                                            \
    EACH(vkDestroySemaphore)                                                                                           \
    EACH(vkWaitSemaphores)                                                                                             \
    EACH(vkCreateBuffer)                                                                                               \
    EACH(vkDestroyBuffer)                                                                                              \
    EACH(vkGetBufferMemoryRequirements)                                                                                \
    EACH(vkGetBufferDeviceAddress)                                                                                     \
    EACH(vkAllocateMemory)                                                                                             \
    EACH(vkFreeMemory)                                                                                                 \
    EACH(vkBindBufferMemory)                                                                                           \
    EACH(vkMapMemory)                                                                                                  \
    EACH(vkCreateCommandPool)                                                                                          \
    EACH(vkDestroyCommandPool)                                                                                         \
    EACH(vkAllocateCommandBuffers)                                                                                     \
    EACH(vkBeginCommandBuffer)                                                                                         \
    EACH(vkEndCommandBuffer)                                                                                           \
    EACH(vkCmdCopyBuffer)                                                                                              \
    EACH(vkCmdPipelineBarrier)                                                                                         \
    EACH(vkCmdBindPipeline)                                                                                            \
    EACH(vkCmdBindDescriptorSets)                                                                                      \
    EACH(vkCmdPushConstants)                                                                                           \
    EACH(vkCmdDispatch)                                                                                                \
    EACH(vkCreateDescriptorSetLayout)                                                                                  \
    EACH(vkDestroyDescriptorSetLayout)                                                                                 \
    EACH(vkCreateDescriptorPool)                                                                                       \
    EACH(vkDestroyDescriptorPool)                                                                                      \
    EACH(vkAllocateDescriptorSets)                                                                                     \
    EACH(vkUpdateDescriptorSets)                                                                                       \
    EACH(vkCreatePipelineLayout)                                                                                       \
    EACH(vkDestroyPipelineLayout)                                                                                      \
    EACH(vkCreateShaderModule)                                                                                         \
    EACH(vkDestroyShaderModule)                                                                                        \
    EACH(vkCreateComputePipelines)                                                                                     \
    EACH(vkDestroyPipeline)                                                                                            \
    EACH(vkCreatePipelineCache)                                                                                        \
    EACH(vkDestroyPipelineCache)                                                                                       \
    EACH(vkGetPipelineCacheData)

#define DECLARE_FUNCTION(name) PFN_##name name;

struct api {
    VkInstance instance;
    PFN_vkGetInstanceProcAddr find;
    FUNCTIONS(DECLARE_FUNCTION)
};

/* TENON_ERR_NOT_FOUND, with the reason, if there is no loader or no driver. Needs api_close() either way. */
tenon_status api_open(struct api *api, tenon_fault *fault);
void api_close(struct api *api);

/* Turns a result into a status. `doing` completes "while". */
tenon_status api_check(VkResult result, const char *doing, tenon_fault *fault);

#endif
