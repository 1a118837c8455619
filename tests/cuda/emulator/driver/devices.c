/* Starting up, devices and their primary contexts. */
#include "driver/driver.h"

#include "driver/modules.h"
#include "machine/heap.h"

#include <stdio.h>

enum { MAX_STACK = 16 };

static _Thread_local CUcontext stack[MAX_STACK + 1]; /* the first stays NULL */
static _Thread_local unsigned depth;

CUcontext current_context(void)
{
    return stack[depth];
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    ENTER(NEEDS_NOTHING);
    *driverVersion = driver.profile.version;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags)
{
    ENTER(NEEDS_NOTHING);
    if (Flags)
        return complain(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    if (driver.profile.init_error)
        return (CUresult)driver.profile.init_error;
    if (!driver.profile.gpu_count)
        return CUDA_ERROR_NO_DEVICE;
    for (int i = 0; i < driver.profile.gpu_count; i++)
        driver.contexts[i].gpu = &driver.profile.gpus[i];
    driver.initialized = true;
    return CUDA_SUCCESS;
}

static bool is_device(CUdevice device)
{
    return device >= 0 && device < driver.profile.gpu_count;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER(NEEDS_INIT);
    *count = driver.profile.gpu_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER(NEEDS_INIT);
    *device = ordinal;
    return is_device(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    if (!is_device(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    snprintf(name, (size_t)len, "Emulated sm_%u", driver.profile.gpus[dev].sm);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    if (!is_device(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    *uuid = (CUuuid){"emulated gpu"};
    uuid->bytes[13] = (char)driver.profile.mishap; /* a probe's success with a sound device says nothing of this one */
    uuid->bytes[14] = (char)driver.profile.gpus[dev].sm;
    uuid->bytes[15] = (char)dev;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    if (!is_device(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    *bytes = driver.profile.gpus[dev].memory;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    if (!is_device(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    const struct gpu *gpu = &driver.profile.gpus[dev];
    const struct {
        CUdevice_attribute attribute;
        uint32_t value;
    } known[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->sm / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu->sm % 10},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, gpu->is_integrated},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, DEFAULT_MAX_SHARED},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu->max_shared},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, LANES},
        {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
        {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, CU_COMPUTEMODE_DEFAULT},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i].attribute == attrib) {
            *pi = (int)known[i].value;
            return CUDA_SUCCESS;
        }
    }
    return complain(CUDA_ERROR_NOT_SUPPORTED, "attribute %d is not emulated", (int)attrib);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER(NEEDS_INIT);
    if (!is_device(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    *pctx = &driver.contexts[dev];
    (*pctx)->retained++;
    return CUDA_SUCCESS;
}

/* What the context still holds stays as it is, and counts as leaked; nothing can use it any more. */
static void abandon(CUcontext context)
{
    for (struct object *object = driver.objects; object; object = object->next)
        if (object->context == context)
            object->context = NULL;
    for (struct region *region = first_region(); region; region = region->next)
        if (region->owner == context)
            region->owner = NULL;
    context->used_bytes = 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER(NEEDS_INIT | RELEASES);
    if (!is_device(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    CUcontext context = &driver.contexts[dev];
    if (!context->retained)
        return complain(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (!--context->retained)
        abandon(context);
    return call.overrule;
}

static bool is_context(CUcontext context)
{
    for (int i = 0; i < driver.profile.gpu_count; i++)
        if (context == &driver.contexts[i])
            return context->retained > 0;
    return false;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    if (!is_context(ctx) || depth == MAX_STACK)
        return complain(CUDA_ERROR_INVALID_CONTEXT, "no such context, or %d pushes without a pop", MAX_STACK);
    stack[++depth] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    ENTER(NEEDS_INIT | RELEASES);
    if (!depth)
        return complain(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    if (pctx)
        *pctx = stack[depth];
    depth--;
    return call.overrule;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    ENTER(NEEDS_INIT);
    if (ctx && !is_context(ctx))
        return complain(CUDA_ERROR_INVALID_CONTEXT, "no such context");
    depth -= depth > 0;
    if (ctx)
        stack[++depth] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    ENTER(NEEDS_INIT);
    *pctx = current_context();
    return CUDA_SUCCESS;
}
