#include "cuda/selftest/rig.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/paths.h"

static const char *log_path;

CUstream start_driver(const char *version, const char *sms)
{
    log_path = scratch_file("complaints");
    cr_assert(freopen(log_path, "w", stderr));
    setenv("CUDA_EMU_DRIVER", version, 1);
    setenv("CUDA_EMU_SM", sms, 1);
    setenv("CUDA_EMU_BRANCH_LIMIT", "100000", 1);
    CUcontext context = NULL;
    CUstream stream = NULL;
    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuDevicePrimaryCtxRetain(&context, 0));
    SUCCEEDS(cuCtxPushCurrent(context));
    SUCCEEDS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

const char *complaints(void)
{
    (void)fflush(stderr);
    return read_whole_file(log_path, NULL);
}

const char *made_file(const char *name)
{
    return read_whole_file(build_file(format_text("tests/cuda/selftest/%s", name)), NULL);
}

CUfunction function_in(const char *image, const char *name)
{
    CUmodule module = NULL;
    CUfunction function = NULL;
    SUCCEEDS(cuModuleLoadData(&module, image));
    SUCCEEDS(cuModuleGetFunction(&function, module, name));
    return function;
}

CUdeviceptr upload(CUstream stream, const void *from, size_t bytes)
{
    CUdeviceptr address = 0;
    SUCCEEDS(cuMemAlloc(&address, bytes));
    if (from)
        SUCCEEDS(cuMemcpyHtoDAsync(address, from, bytes, stream));
    return address;
}

void download(CUstream stream, void *to, CUdeviceptr from, size_t bytes)
{
    SUCCEEDS(cuMemcpyDtoHAsync(to, from, bytes, stream));
    SUCCEEDS(cuStreamSynchronize(stream));
}

CUresult launch(CUstream stream, CUfunction function, unsigned threads, CUdeviceptr in, CUdeviceptr out)
{
    void *arguments[] = {&in, &out};
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, arguments, NULL);
}

void compute(CUstream stream, CUfunction function, unsigned threads, const void *in, size_t in_bytes, void *out,
             size_t out_bytes)
{
    const CUdeviceptr result = upload(stream, NULL, out_bytes);
    SUCCEEDS(launch(stream, function, threads, upload(stream, in, in_bytes), result));
    download(stream, out, result, out_bytes);
}
