/* Allocations, copies and fills. */
#include "driver/streams.h"
#include "machine/heap.h"

#include <inttypes.h>
#include <string.h>

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    ENTER(NEEDS_CONTEXT);
    *total = current_context()->gpu->memory;
    *free = *total - current_context()->used_bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE);
    CUcontext context = current_context();
    if (!bytesize)
        return complain(CUDA_ERROR_INVALID_VALUE, "0 bytes");
    const bool fits = bytesize <= context->gpu->memory - context->used_bytes;
    const struct region *region = fits ? add_region(REGION_DEVICE, context, bytesize) : NULL;
    if (!region)
        return CUDA_ERROR_OUT_OF_MEMORY;
    context->used_bytes += bytesize;
    *dptr = region->address;
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE);
    if (!bytesize || Flags > (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED))
        return complain(CUDA_ERROR_INVALID_VALUE, "0 bytes, or unknown flags");
    const struct region *region = add_region(REGION_PINNED, current_context(), bytesize);
    if (!region)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *pp = region->data;
    return CUDA_SUCCESS;
}

static CUresult release(uint64_t address, enum region_kind kind)
{
    struct region *region = region_at(address);
    if (!region || region->address != address || region->kind != kind || !region->owner)
        return complain(CUDA_ERROR_INVALID_VALUE, "%#" PRIx64 " is not the start of such an allocation", address);
    CUcontext owner = (CUcontext)region->owner;
    drain_context(owner);
    if (kind == REGION_DEVICE)
        owner->used_bytes -= region->bytes;
    remove_region(region);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    ENTER(NEEDS_INIT | NO_CAPTURE | RELEASES);
    const CUresult result = dptr ? release(dptr, REGION_DEVICE) : CUDA_SUCCESS;
    return result ? result : call.overrule;
}

CUresult cuMemFreeHost(void *p)
{
    ENTER(NEEDS_INIT | NO_CAPTURE | RELEASES);
    const CUresult result = p ? release((uintptr_t)p, REGION_PINNED) : CUDA_SUCCESS;
    return result ? result : call.overrule;
}

/* NULL, with a complaint, unless one allocation holds all the bytes. */
static struct region *region_holding(uint64_t address, uint64_t bytes)
{
    struct region *region = region_at(address);
    if (region && region->owner && bytes <= region->bytes && address - region->address <= region->bytes - bytes)
        return region;
    complain(CUDA_ERROR_INVALID_VALUE, "the %" PRIu64 " bytes at %#" PRIx64 " are not within an allocation", bytes,
             address);
    return NULL;
}

CUresult perform_transfer(const struct work *work)
{
    const struct region *to = region_holding(work->to, work->bytes);
    const struct region *from = work->from ? region_holding(work->from, work->bytes) : NULL;
    if (!to || (work->from && !from))
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    uint8_t *data = to->data + (work->to - to->address);
    uint8_t *writers = to->writers + (work->to - to->address);
    if (work->kind == WORK_COPY) {
        memcpy(data, from ? from->data + (work->from - from->address) : work->payload, work->bytes);
    } else {
        for (uint64_t i = 0; i < work->bytes; i++)
            data[i] = (uint8_t)(work->pattern >> i % 4 * 8);
    }
    if (from && to->kind == REGION_DEVICE)
        memcpy(writers, from->writers + (work->from - from->address), work->bytes);
    else
        memset(writers, WRITER_HOST, work->bytes);
    return CUDA_SUCCESS;
}

static CUresult submit_transfer(CUstream stream, const struct work *work)
{
    const CUresult result = check_stream(stream);
    if (result || !work->bytes)
        return result;
    if (!region_holding(work->to, work->bytes) || (work->from && !region_holding(work->from, work->bytes)))
        return CUDA_ERROR_INVALID_VALUE;
    if (work->from && work->from < work->to + work->bytes && work->to < work->from + work->bytes)
        return complain(CUDA_ERROR_INVALID_VALUE, "the source and the target overlap");
    return submit(stream, work);
}

/* Pageable memory is copied at once, which a graph cannot repeat. */
static CUresult check_pageable(CUstream stream, size_t bytes)
{
    driver.tally.pageable_bytes += bytes;
    const CUresult result = check_stream(stream);
    return result ? result : check_not_capturing(stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    struct work work = {.kind = WORK_COPY, .to = dstDevice, .from = (uintptr_t)srcHost, .bytes = ByteCount};
    if (region_at(work.from))
        return submit_transfer(hStream, &work);
    work.from = 0;
    work.payload = (uint8_t *)srcHost;
    work.payload_bytes = ByteCount;
    const CUresult result = check_pageable(hStream, ByteCount);
    return result ? result : submit_transfer(hStream, &work);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    const struct work work = {.kind = WORK_COPY, .to = (uintptr_t)dstHost, .from = srcDevice, .bytes = ByteCount};
    if (region_at(work.to))
        return submit_transfer(hStream, &work);
    CUresult result = check_pageable(hStream, ByteCount);
    result = result ? result : advance(hStream, UINT64_MAX);
    if (result)
        return result;
    const struct region *from = region_holding(srcDevice, ByteCount);
    if (!from)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(dstHost, from->data + (srcDevice - from->address), ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    if (!srcDevice)
        return complain(CUDA_ERROR_INVALID_VALUE, "the source is NULL");
    const struct work work = {.kind = WORK_COPY, .to = dstDevice, .from = srcDevice, .bytes = ByteCount};
    return submit_transfer(hStream, &work);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    const struct work work = {.kind = WORK_FILL, .to = dstDevice, .bytes = N, .pattern = uc * 0x01010101U};
    return submit_transfer(hStream, &work);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    if (dstDevice % 4)
        return complain(CUDA_ERROR_INVALID_VALUE, "the address is misaligned");
    const struct work work = {.kind = WORK_FILL, .to = dstDevice, .bytes = 4 * N, .pattern = ui};
    return submit_transfer(hStream, &work);
}
