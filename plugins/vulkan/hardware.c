#include "hardware.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/os/system.h"
#include "shaders/geometry.h"

#define MOST_DEVICES 64
#define MOST_QUEUE_FAMILIES 32
#define LEAST_SHARED_BYTES 32768

/* For pipelines, command buffers and staging. */
#define RESERVE_BYTES (UINT64_C(96) << 20)

/* Shaders count bytes in 32 bits, and some drivers as signed numbers. */
#define MOST_ALLOCATION ((UINT64_C(1) << 31) - 65536)

static int preference_of(const struct api *api, VkPhysicalDevice handle)
{
    VkPhysicalDeviceProperties properties;
    api->vkGetPhysicalDeviceProperties(handle, &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        return 0;
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 2 : 1;
}

static tenon_status choose(const struct api *api, uint32_t index, VkPhysicalDevice *chosen, tenon_fault *fault)
{
    VkPhysicalDevice handles[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (api->vkEnumeratePhysicalDevices(api->instance, &count, handles) < VK_SUCCESS)
        count = 0;
    for (int preference = 0; preference <= 2; preference++) {
        for (uint32_t i = 0; i < count; i++) {
            *chosen = handles[i];
            if (preference_of(api, handles[i]) == preference && index-- == 0)
                return TENON_OK;
        }
    }
    return tenon_fail(fault, TENON_ERR_NOT_FOUND, "install a Vulkan driver for the GPU",
                      "no Vulkan driver has a device");
}

static bool has_extension(const struct api *api, VkPhysicalDevice handle, const char *name)
{
    uint32_t count = 0;
    api->vkEnumerateDeviceExtensionProperties(handle, NULL, &count, NULL);
    VkExtensionProperties *list = tenon_allocate(count, sizeof *list);
    bool found = false;
    if (list && api->vkEnumerateDeviceExtensionProperties(handle, NULL, &count, list) >= VK_SUCCESS) {
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(list[i].extensionName, name) == 0;
    }
    tenon_free(list);
    return found;
}

/* A family without graphics leaves the desktop its own. */
static bool find_queue_family(const struct api *api, struct hardware *hardware)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    api->vkGetPhysicalDeviceQueueFamilyProperties(hardware->handle, &count, families);
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFlags flags = families[i].queueFlags;
        if (flags & VK_QUEUE_COMPUTE_BIT && (!found || !(flags & VK_QUEUE_GRAPHICS_BIT))) {
            hardware->queue_family = i;
            found = true;
        }
    }
    return found;
}

#ifdef HAS_COOPERATIVE_SHADER
static bool is_usable_shape(const VkCooperativeMatrixPropertiesKHR *shape, uint32_t subgroup_size)
{
    const uint32_t side = shape->MSize;
    return shape->scope == VK_SCOPE_SUBGROUP_KHR && (side == 8 || side == 16) && shape->NSize == side &&
           shape->KSize == side && shape->AType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
           shape->BType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape->CType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
           shape->ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
           TILE_ROWS * TILE_SLOTS / (side * side) >= MOST_THREADS / subgroup_size;
}

/* In software they are slower than dot products, so there they are used only when asked for. */
static uint32_t find_matrix_side(const struct api *api, const struct hardware *hardware, bool has_halves)
{
    const char *setting = secure_getenv("TENON_VULKAN_MATRICES");
    const bool is_wanted =
        setting ? strcmp(setting, "0") != 0 : hardware->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    const PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR list =
        (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)api->find(
            api->instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    if (!is_wanted || !has_halves || !list ||
        !(hardware->v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
        !has_extension(api, hardware->handle, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
        return 0;

    VkCooperativeMatrixPropertiesKHR shapes[64];
    uint32_t count = TENON_COUNT(shapes);
    for (uint32_t i = 0; i < count; i++)
        shapes[i] = (VkCooperativeMatrixPropertiesKHR){.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
    if (list(hardware->handle, &count, shapes) < VK_SUCCESS)
        return 0;
    uint32_t side = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_usable_shape(&shapes[i], hardware->v11.subgroupSize) && shapes[i].MSize > side)
            side = shapes[i].MSize;
    }
    return side;
}
#endif

/* NULL, or what it lacks. Vulkan 1.3 promises the other features. */
static const char *examine(const struct api *api, struct hardware *hardware)
{
    if (hardware->properties.apiVersion < VK_API_VERSION_1_3)
        return "Vulkan 1.3";
    hardware->v13.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES;
    hardware->v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    hardware->v12.pNext = &hardware->v13;
    hardware->v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
    hardware->v11.pNext = &hardware->v12;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &hardware->v11};
    api->vkGetPhysicalDeviceProperties2(hardware->handle, &all);
    VkPhysicalDeviceMemoryProperties2 memory = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
    api->vkGetPhysicalDeviceMemoryProperties2(hardware->handle, &memory);
    hardware->memory = memory.memoryProperties;

    const char *setting = secure_getenv("TENON_VULKAN_MOST_ALLOCATION");
    const uint64_t asked = setting ? strtoull(setting, NULL, 10) : 0;
    hardware->most_allocation = tenon_min(tenon_min(hardware->v11.maxMemoryAllocationSize, hardware->v13.maxBufferSize),
                                          asked > 0 ? tenon_min(asked, MOST_ALLOCATION) : MOST_ALLOCATION);

    VkPhysicalDeviceVulkan12Features offered = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &offered};
    api->vkGetPhysicalDeviceFeatures2(hardware->handle, &features);
#ifdef HAS_COOPERATIVE_SHADER
    hardware->matrix_side = find_matrix_side(api, hardware, offered.shaderFloat16);
#endif
    if (!offered.bufferDeviceAddress)
        return "buffer device addresses";
    if (!(hardware->v11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT))
        return "subgroup arithmetic";
    if (hardware->properties.limits.maxComputeSharedMemorySize < LEAST_SHARED_BYTES)
        return "32 KiB of shared memory";
    return find_queue_family(api, hardware) ? NULL : "a compute queue";
}

tenon_status hardware_find(const struct api *api, uint32_t index, struct hardware *hardware, tenon_fault *fault)
{
    *hardware = (struct hardware){0};
    TENON_TRY(choose(api, index, &hardware->handle, fault));
    api->vkGetPhysicalDeviceProperties(hardware->handle, &hardware->properties);
    const char *lacking = examine(api, hardware);
    if (lacking)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "update the driver, or choose another device", "it lacks %s",
                          lacking);
    return TENON_OK;
}

tenon_status hardware_start(const struct api *api, const struct hardware *hardware, VkDevice *device,
                            tenon_fault *fault)
{
    const bool has_matrices = hardware->matrix_side > 0;
    VkPhysicalDeviceVulkan13Features v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .shaderIntegerDotProduct = VK_TRUE,
                                            .subgroupSizeControl = VK_TRUE,
                                            .computeFullSubgroups = VK_TRUE,
                                            .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            .pNext = &v13,
                                            .bufferDeviceAddress = VK_TRUE,
                                            .uniformBufferStandardLayout = VK_TRUE,
                                            .timelineSemaphore = VK_TRUE,
                                            .shaderFloat16 = has_matrices,
                                            .vulkanMemoryModel = has_matrices};
    const char *extension = "VK_KHR_cooperative_matrix";
#ifdef HAS_COOPERATIVE_SHADER
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, .cooperativeMatrix = VK_TRUE};
    v13.pNext = has_matrices ? &matrices : NULL;
#endif
    const float priority = 0.5F;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = hardware->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &v12,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = has_matrices,
                                     .ppEnabledExtensionNames = &extension};
    return api_check(api->vkCreateDevice(hardware->handle, &info, NULL, device), "opening the device", fault);
}

/* A discrete GPU has its largest heap. Any other has all of them, as far as the host can spare that. */
static void measure_memory(const struct api *api, const struct hardware *hardware, tenon_device_info *info)
{
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    const bool has_budget = has_extension(api, hardware->handle, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    VkPhysicalDeviceMemoryProperties2 memory = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                                .pNext = has_budget ? &budget : NULL};
    api->vkGetPhysicalDeviceMemoryProperties2(hardware->handle, &memory);
    const bool is_discrete = hardware->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    for (uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &memory.memoryProperties.memoryHeaps[i];
        const uint64_t room =
            has_budget ? budget.heapBudget[i] - tenon_min(budget.heapUsage[i], budget.heapBudget[i]) : heap->size;
        if (!is_discrete) {
            info->memory_total += heap->size;
            info->memory_free += room;
        } else if (heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && heap->size > info->memory_total) {
            info->memory_total = heap->size;
            info->memory_free = room;
        }
    }
    if (!is_discrete) {
        info->flags |= TENON_DEVICE_HOST_POOL;
        info->memory_free = tenon_min(info->memory_free, tenon_usable_memory("").available);
    }
    info->memory_reserve = RESERVE_BYTES;
}

static tenon_status describe(const struct api *api, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    struct hardware hardware;
    const tenon_status status = hardware_find(api, index, &hardware, fault);
    if (status != TENON_OK && status != TENON_ERR_UNSUPPORTED)
        return status;
    const bool is_software = hardware.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    info->flags = is_software ? TENON_DEVICE_BY_NAME : 0;
    memcpy(info->uuid, hardware.v11.deviceUUID, sizeof info->uuid);
    (void)snprintf(info->name, sizeof info->name, "vulkan:%u", index);
    (void)snprintf(info->driver, sizeof info->driver, "%.20s %.30s %x", hardware.v12.driverName,
                   hardware.v12.driverInfo, hardware.properties.driverVersion);
    (void)snprintf(info->description, sizeof info->description, "%.90s%s, subgroups of %u%s",
                   hardware.properties.deviceName, is_software ? ", software" : "", hardware.v11.subgroupSize,
                   hardware.matrix_side > 0 ? ", cooperative matrices" : "");
    if (status == TENON_OK)
        measure_memory(api, &hardware, info);
    return status;
}

tenon_status hardware_describe(const tenon_core *core, uint32_t index, tenon_device_info *info, tenon_fault *fault)
{
    (void)core;
    struct api api;
    tenon_status status = api_open(&api, fault);
    if (status == TENON_OK)
        status = describe(&api, index, info, fault);
    api_close(&api);
    return status;
}
