/* Pipelines are made when a program first needs them, and the driver's work on them is kept on disk. */
#ifndef TENON_VULKAN_PIPELINES_H
#define TENON_VULKAN_PIPELINES_H

#include <tenon/plugin/backend.h>

#include "api.h"
#include "sdk/arena.h"
#include "sdk/bytes.h"
#include "shader_codes.h"
#include "shaders/geometry.h"

struct variant {
    uint32_t shader;
    uint32_t constants[CONSTANT_COUNT];
};

/* What every shader is pushed. */
struct grid {
    uint32_t down;
    uint32_t across;
    uint32_t zero; /* shaders/common.glsl says why */
};

struct pipelines {
    VkDescriptorSetLayout arguments; /* one dynamic uniform buffer */
    VkPipelineLayout layout;
    VkPipelineCache cache;
    tenon_arena arena;
    const char *cache_path; /* or NULL */
    tenon_bytes made;
    bool has_unsaved;
};

/* Needs pipelines_close() either way. */
tenon_status pipelines_open(tenon_device *device, tenon_fault *fault);
void pipelines_close(tenon_device *device);

tenon_status pipelines_get(tenon_device *device, const struct variant *variant, VkPipeline *pipeline,
                           tenon_fault *fault);

/* Writes the cache, if there is anything new. */
void pipelines_save(tenon_device *device);

#endif
