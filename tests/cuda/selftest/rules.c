/* The driver's own rules: which image it takes, when work happens, and what a capture forbids. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/selftest/rig.h"
#include "support/paths.h"

static CUfunction architecture_kernel(void)
{
    return function_in(made_file("images.fatbin"), "architecture");
}

/* The fatbin has machine code for 80 and 90, and PTX for 80 and 89. */
static void expect_image(const char *sm, int ptx_version, int binary_version)
{
    CUstream stream = start_driver("14000", sm);
    CUfunction function = architecture_kernel();
    int ran = 0;
    int told[2] = {0};
    compute(stream, function, 1, &ran, sizeof ran, &ran, sizeof ran);
    SUCCEEDS(cuFuncGetAttribute(&told[0], CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
    SUCCEEDS(cuFuncGetAttribute(&told[1], CU_FUNC_ATTRIBUTE_BINARY_VERSION, function));
    cr_expect_eq(ran, ptx_version);
    cr_expect_eq(told[0], ptx_version);
    cr_expect_eq(told[1], binary_version);
}

Test(images, machine_code_of_the_same_major_comes_before_ptx)
{
    expect_image("89", 80, 80);
}

Test(images, tegra_takes_only_its_own_machine_code)
{
    expect_image("87", 80, 87);
}

Test(images, another_major_takes_the_newest_ptx)
{
    expect_image("120", 89, 120);
}

Test(images, nothing_fits_an_older_device)
{
    start_driver("14000", "75");
    CUmodule module = NULL;
    cr_assert_eq(cuModuleLoadData(&module, made_file("images.fatbin")), CUDA_ERROR_NO_BINARY_FOR_GPU);
}

Test(images, an_older_driver_cannot_compile_newer_ptx)
{
    start_driver("12080", "80");
    CUmodule module = NULL;
    SUCCEEDS(cuModuleLoadData(&module, ".version 8.7 .target sm_80"));
    cr_assert_eq(cuModuleLoadData(&module, ".version 8.8 .target sm_80"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

Test(streams, pinned_memory_is_read_and_written_as_late_as_can_be)
{
    CUstream stream = start_driver("13000", "80");
    int *pinned = NULL;
    CUevent sent = NULL;
    SUCCEEDS(cuMemHostAlloc((void **)&pinned, 2 * sizeof *pinned, 0));
    SUCCEEDS(cuEventCreate(&sent, 0));
    pinned[0] = pinned[1] = 1;
    const CUdeviceptr address = upload(stream, pinned, sizeof *pinned);
    SUCCEEDS(cuEventRecord(sent, stream));
    SUCCEEDS(cuMemcpyDtoHAsync(&pinned[1], address, sizeof *pinned, stream));
    pinned[0] = 2;
    SUCCEEDS(cuEventSynchronize(sent));
    pinned[0] = 3;
    cr_assert_eq(pinned[1], 1);
    SUCCEEDS(cuStreamSynchronize(stream));
    cr_assert_eq(pinned[1], 2);
}

Test(streams, a_graph_does_its_work_at_each_launch)
{
    CUstream stream = start_driver("14000", "80");
    int value = 0;
    const CUdeviceptr out = upload(stream, &value, sizeof value);
    CUfunction function = architecture_kernel();
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    SUCCEEDS(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    SUCCEEDS(launch(stream, function, 1, 0, out));
    SUCCEEDS(cuStreamEndCapture(stream, &graph));
    SUCCEEDS(cuGraphInstantiate(&executable, graph, 0));
    SUCCEEDS(cuGraphDestroy(graph));
    for (int i = 0; i < 2; i++) {
        download(stream, &value, out, sizeof value);
        cr_assert_eq(value, 0);
        SUCCEEDS(cuGraphLaunch(executable, stream));
        download(stream, &value, out, sizeof value);
        cr_assert_eq(value, 80);
        SUCCEEDS(cuMemsetD8Async(out, 0, sizeof value, stream));
    }
}

Test(streams, one_forbidden_call_spoils_a_capture)
{
    CUstream stream = start_driver("13000", "80");
    CUdeviceptr address = upload(stream, NULL, 4);
    for (int bad = 0; bad < 4; bad++) {
        SUCCEEDS(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
        const CUresult result = bad == 0   ? cuMemAlloc(&address, 4)
                                : bad == 1 ? cuStreamSynchronize(stream)
                                : bad == 2 ? cuCtxSynchronize()
                                           : cuMemcpyHtoDAsync(address, &bad, 4, stream);
        cr_assert_eq(result, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
        CUgraph graph = NULL;
        cr_assert_eq(cuStreamEndCapture(stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    }
    cr_assert_eq(cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

static void *allocate_elsewhere(void *result)
{
    CUdeviceptr address = 0;
    *(CUresult *)result = cuMemAlloc(&address, 4);
    return NULL;
}

Test(contexts, belong_to_a_thread_and_a_device)
{
    CUstream first_stream = start_driver("14000", "80,86");
    const CUdeviceptr on_first = upload(first_stream, NULL, 4);
    pthread_t thread;
    CUresult result = CUDA_SUCCESS;
    cr_assert(!pthread_create(&thread, NULL, allocate_elsewhere, &result) && !pthread_join(thread, NULL));
    cr_assert_eq(result, CUDA_ERROR_INVALID_CONTEXT);

    CUcontext second = NULL;
    CUstream stream = NULL;
    SUCCEEDS(cuDevicePrimaryCtxRetain(&second, 1));
    SUCCEEDS(cuCtxPushCurrent(second));
    SUCCEEDS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    cr_assert_eq(launch(first_stream, architecture_kernel(), 1, 0, on_first), CUDA_ERROR_INVALID_HANDLE);
    SUCCEEDS(launch(stream, architecture_kernel(), 1, 0, on_first));
    cr_assert_eq(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
    cr_assert(strstr(complaints(), "on another device"));
}

Test(limits, of_launches_copies_and_memory)
{
    setenv("CUDA_EMU_MEMORY", "1000", 1);
    CUstream stream = start_driver("14000", "86");
    CUfunction function = architecture_kernel();
    CUdeviceptr out = upload(stream, NULL, 600);
    cr_assert_eq(cuMemAlloc(&out, 600), CUDA_ERROR_OUT_OF_MEMORY);
    cr_assert_eq(cuMemsetD8Async(out + 1, 0, 600, stream), CUDA_ERROR_INVALID_VALUE);

    void *arguments[] = {&out, &out};
    const CUfunction_attribute shared = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    cr_assert_eq(cuLaunchKernel(function, 1, 1, 1, 1025, 1, 1, 0, stream, arguments, NULL), CUDA_ERROR_INVALID_VALUE);
    cr_assert_eq(cuLaunchKernel(function, 1, 65536, 1, 1, 1, 1, 0, stream, arguments, NULL), CUDA_ERROR_INVALID_VALUE);
    cr_assert_eq(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 50000, stream, arguments, NULL), CUDA_ERROR_INVALID_VALUE);
    cr_assert_eq(cuFuncSetAttribute(function, shared, 100 * 1024), CUDA_ERROR_INVALID_VALUE);
    SUCCEEDS(cuFuncSetAttribute(function, shared, 99 * 1024));
    SUCCEEDS(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 50000, stream, arguments, NULL));
    SUCCEEDS(cuMemFree(out));
    SUCCEEDS(launch(stream, function, 1, 0, out));
    cr_assert_eq(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, "freed memory is gone");
}
