/* Loaded code. */
#ifndef CUDA_EMU_DRIVER_MODULES_H
#define CUDA_EMU_DRIVER_MODULES_H

#include "driver/driver.h"

enum { DEFAULT_MAX_SHARED = 48 * 1024 };

struct CUfunc_st {
    CUmodule module;
    struct kernel *kernel;
    int64_t max_dynamic_shared; /* -1 until it is set */
};

struct CUmod_st {
    struct object object;
    struct program program;
    uint32_t binary_version;
    struct CUfunc_st *functions;
};

/* Checks that the function is live and in the current context, and decodes it. */
CUresult prepare_function(CUfunction function);

static inline uint32_t toolkit_of(const struct program *program)
{
    return program->version / 10 + 4; /* PTX 8 came with CUDA 12 */
}

#endif
