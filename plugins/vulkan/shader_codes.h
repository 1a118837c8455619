/* The SPIR-V that this build carries. */
#ifndef TENON_VULKAN_SHADER_CODES_H
#define TENON_VULKAN_SHADER_CODES_H

#include <stddef.h>
#include <stdint.h>

enum shader {
    SHADER_ATTENTION,
    SHADER_CONV,
    SHADER_DELTA,
    SHADER_GATHER,
    SHADER_HEADS,
    SHADER_MAP,
    SHADER_MATVEC,
    SHADER_MERGE,
    SHADER_MIX,
    SHADER_NORM,
    SHADER_ROUTE,
    SHADER_SHORTLIST,
    SHADER_SORT,
    SHADER_TILE,
    SHADER_TILE_COOPERATIVE
};

struct shader_code {
    const uint32_t *words;
    size_t bytes;
};

/* By shader. The last is there only with HAS_COOPERATIVE_SHADER. */
extern const struct shader_code shader_codes[];

#endif
