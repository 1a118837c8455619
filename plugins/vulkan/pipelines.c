#include "pipelines.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "sdk/checksum.h"
#include "sdk/os/cache.h"
#include "sdk/os/memory.h"
#include "sdk/os/path.h"

/* A cache that has grown beyond this, through many models and versions, starts afresh. */
#define MOST_CACHE_BYTES (64U << 20)

struct made_pipeline {
    struct variant variant;
    VkPipeline handle;
};

static VkResult open_cache(tenon_device *device)
{
    struct pipelines *pipelines = &device->pipelines;
    const char *folder = tenon_cache_folder(&pipelines->arena, "vulkan");
    char name[17];
    (void)snprintf(name, sizeof name, "%016" PRIx64,
                   tenon_checksum(device->hardware.properties.pipelineCacheUUID, VK_UUID_SIZE,
                                  device->hardware.properties.deviceID));
    pipelines->cache_path = folder ? tenon_path_join(&pipelines->arena, folder, name) : NULL;

    tenon_arena passing = {0};
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    if (pipelines->cache_path)
        info.pInitialData = tenon_cache_load(&passing, pipelines->cache_path, &info.initialDataSize);
    if (!info.pInitialData || info.initialDataSize > MOST_CACHE_BYTES)
        info.initialDataSize = 0;
    const VkResult result = device->api.vkCreatePipelineCache(device->handle, &info, NULL, &pipelines->cache);
    tenon_arena_free(&passing);
    return result;
}

tenon_status pipelines_open(tenon_device *device, tenon_fault *fault)
{
    const struct api *api = &device->api;
    const char *doing = "preparing for pipelines";
    struct pipelines *pipelines = &device->pipelines;
    const VkDescriptorSetLayoutBinding binding = {.descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
                                                  .descriptorCount = 1,
                                                  .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    TENON_TRY(
        api_check(api->vkCreateDescriptorSetLayout(device->handle, &set, NULL, &pipelines->arguments), doing, fault));
    const VkPushConstantRange pushed = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = sizeof(struct grid)};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &pipelines->arguments,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &pushed};
    TENON_TRY(api_check(api->vkCreatePipelineLayout(device->handle, &layout, NULL, &pipelines->layout), doing, fault));
    return api_check(open_cache(device), doing, fault);
}

void pipelines_close(tenon_device *device)
{
    struct pipelines *pipelines = &device->pipelines;
    const struct made_pipeline *made = (const struct made_pipeline *)pipelines->made.data;
    for (size_t i = 0; i < pipelines->made.length / sizeof *made; i++)
        device->api.vkDestroyPipeline(device->handle, made[i].handle, NULL);
    device->api.vkDestroyPipelineCache(device->handle, pipelines->cache, NULL);
    device->api.vkDestroyPipelineLayout(device->handle, pipelines->layout, NULL);
    device->api.vkDestroyDescriptorSetLayout(device->handle, pipelines->arguments, NULL);
    tenon_bytes_free(&pipelines->made);
    tenon_arena_free(&pipelines->arena);
}

static VkResult make_pipeline(const tenon_device *device, const struct variant *variant, VkPipeline *pipeline)
{
    const struct api *api = &device->api;
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = shader_codes[variant->shader].bytes,
                                           .pCode = shader_codes[variant->shader].words};
    VkShaderModule module = VK_NULL_HANDLE;
    VkResult result = api->vkCreateShaderModule(device->handle, &code, NULL, &module);
    if (result != VK_SUCCESS)
        return result;

    VkSpecializationMapEntry entries[CONSTANT_COUNT];
    for (uint32_t id = 0; id < CONSTANT_COUNT; id++)
        entries[id] = (VkSpecializationMapEntry){id, id * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    const VkSpecializationInfo constants = {CONSTANT_COUNT, entries, sizeof variant->constants, variant->constants};

    /* Only cooperative matrices care how large a subgroup is. */
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = device->hardware.v11.subgroupSize};
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = variant->shader == SHADER_TILE_COOPERATIVE ? &subgroups : NULL,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = device->pipelines.layout};
    result = api->vkCreateComputePipelines(device->handle, device->pipelines.cache, 1, &info, NULL, pipeline);
    api->vkDestroyShaderModule(device->handle, module, NULL);
    return result;
}

tenon_status pipelines_get(tenon_device *device, const struct variant *variant, VkPipeline *pipeline,
                           tenon_fault *fault)
{
    struct pipelines *pipelines = &device->pipelines;
    const struct made_pipeline *made = (const struct made_pipeline *)pipelines->made.data;
    for (size_t i = 0; i < pipelines->made.length / sizeof *made; i++) {
        *pipeline = made[i].handle;
        if (memcmp(&made[i].variant, variant, sizeof *variant) == 0)
            return TENON_OK;
    }
    TENON_TRY(api_check(make_pipeline(device, variant, pipeline), "compiling a shader", fault));
    pipelines->has_unsaved = true;
    if (tenon_bytes_append(&pipelines->made, &(struct made_pipeline){*variant, *pipeline}, sizeof *made))
        return TENON_OK;
    pipelines->made.failed = false;
    device->api.vkDestroyPipeline(device->handle, *pipeline, NULL);
    return tenon_fail_memory(fault, "a pipeline");
}

void pipelines_save(tenon_device *device)
{
    struct pipelines *pipelines = &device->pipelines;
    size_t bytes = 0;
    if (!pipelines->has_unsaved || !pipelines->cache_path ||
        device->api.vkGetPipelineCacheData(device->handle, pipelines->cache, &bytes, NULL) != VK_SUCCESS)
        return;
    pipelines->has_unsaved = false;
    void *data = tenon_allocate(bytes, 1);
    if (data && device->api.vkGetPipelineCacheData(device->handle, pipelines->cache, &bytes, data) == VK_SUCCESS)
        tenon_cache_store(pipelines->cache_path, data, bytes);
    tenon_free(data);
}
