/* Launching kernels, and the mishaps that can be asked for. */
#include "driver/modules.h"
#include "driver/streams.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum mishap mishap_of(const struct launch *launch)
{
    const struct profile *profile = &driver.profile;
    const bool spared = profile->mishap_toolkit && profile->mishap_toolkit != toolkit_of(launch->kernel->program);
    return spared || launch->number < profile->mishap_launch ? MISHAP_NONE : profile->mishap;
}

CUresult perform_launch(CUstream stream, const struct work *work)
{
    if (!is_object(work->module, OBJECT_MODULE))
        return complain(CUDA_ERROR_LAUNCH_FAILED, "a graph's kernel has been unloaded");
    struct launch launch = work->launch;
    launch.parameters = work->payload;
    launch.number = ++driver.tally.launches;
    launch.overlaps = work->may_overlap ? stream->running_since : 0;
    if (!launch.overlaps)
        stream->running_since = launch.number;

    const enum mishap mishap = mishap_of(&launch);
    if (mishap == MISHAP_CRASH)
        raise(SIGSEGV);
    if (mishap == MISHAP_HANG)
        for (;;)
            pause();
    if (mishap == MISHAP_FAULT)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    launch.miscomputes = mishap == MISHAP_WRONG;

    struct trouble trouble;
    return run_grid(&launch, &trouble) ? CUDA_SUCCESS : complain((CUresult)trouble.code, "%s", trouble.message);
}

static CUresult check_shape(const struct launch *launch, CUfunction function)
{
    const struct kernel *kernel = launch->kernel;
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;
    const uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
    if (!grid[0] || !grid[1] || !grid[2] || grid[0] > INT32_MAX || grid[1] > 65535 || grid[2] > 65535)
        return complain(CUDA_ERROR_INVALID_VALUE, "%.*s: a grid of %u by %u by %u is beyond the limits",
                        kernel->name.length, kernel->name.start, grid[0], grid[1], grid[2]);
    if (!threads || threads > kernel->max_threads || block[0] > 1024 || block[1] > 1024 || block[2] > 64)
        return complain(CUDA_ERROR_INVALID_VALUE, "%.*s: a block of %u by %u by %u is beyond its limit of %u threads",
                        kernel->name.length, kernel->name.start, block[0], block[1], block[2], kernel->max_threads);
    const int64_t by_default = (int64_t)DEFAULT_MAX_SHARED - kernel->static_shared;
    const int64_t most = function->max_dynamic_shared < 0 ? by_default : function->max_dynamic_shared;
    if (launch->dynamic_shared > most)
        return complain(CUDA_ERROR_INVALID_VALUE, "%.*s: %u bytes of dynamic shared memory are beyond its limit of %d",
                        kernel->name.length, kernel->name.start, launch->dynamic_shared, (int)most);
    return CUDA_SUCCESS;
}

static CUresult read_attributes(const CUlaunchConfig *config, struct work *work)
{
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            return complain(CUDA_ERROR_NOT_SUPPORTED, "launch attribute %d is not emulated", (int)config->attrs[i].id);
        work->may_overlap = config->attrs[i].value.programmaticStreamSerializationAllowed;
    }
    if (work->may_overlap && current_context()->gpu->sm < 90)
        return complain(CUDA_ERROR_NOT_SUPPORTED, "a programmatic dependent launch needs sm_90");
    return CUDA_SUCCESS;
}

static CUresult launch_kernel(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra)
{
    CUresult result = check_stream(config->hStream);
    result = result ? result : prepare_function(function);
    if (result)
        return result;
    const struct kernel *kernel = function->kernel;
    if (extra || (kernel->parameter_count && !arguments))
        return complain(CUDA_ERROR_NOT_SUPPORTED, "arguments are emulated only as an array of pointers");
    struct work work = {
        .kind = WORK_KERNEL,
        .module = function->module,
        .launch = {.kernel = kernel,
                   .context = current_context(),
                   .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                   .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                   .dynamic_shared = config->sharedMemBytes,
                   .branch_limit = driver.profile.branch_limit,
                   .allows_unwritten = driver.profile.allows_unwritten},
        .payload_bytes = kernel->parameter_bytes,
    };
    result = check_shape(&work.launch, function);
    result = result ? result : read_attributes(config, &work);
    if (result)
        return result;
    work.payload = obtain(kernel->parameter_bytes);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(work.payload + kernel->parameters[i].address, arguments[i], kernel->parameters[i].bytes);
    result = submit(config->hStream, &work);
    free(work.payload);
    return result;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams, void **extra)
{
    ENTER(NEEDS_CONTEXT);
    return launch_kernel(config, f, kernelParams, extra);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    ENTER(NEEDS_CONTEXT);
    const CUlaunchConfig config = {gridDimX,  gridDimY,       gridDimZ, blockDimX, blockDimY,
                                   blockDimZ, sharedMemBytes, hStream,  NULL,      0};
    return launch_kernel(&config, f, kernelParams, extra);
}
