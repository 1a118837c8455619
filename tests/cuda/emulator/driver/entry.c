/* Finding functions by name, and the names of errors. */
#include "driver/driver.h"

#include <string.h>

#define ERROR(code, text)                                                                                              \
    {                                                                                                                  \
        code, #code, text                                                                                              \
    }

static const struct error {
    CUresult code;
    const char *name;
    const char *text;
} errors[] = {
    ERROR(CUDA_SUCCESS, "no error"),
    ERROR(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialized"),
    ERROR(CUDA_ERROR_STUB_LIBRARY, "the driver is a stub library"),
    ERROR(CUDA_ERROR_NO_DEVICE, "there is no device"),
    ERROR(CUDA_ERROR_INVALID_DEVICE, "invalid device number"),
    ERROR(CUDA_ERROR_INVALID_IMAGE, "invalid kernel image"),
    ERROR(CUDA_ERROR_INVALID_CONTEXT, "invalid context"),
    ERROR(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image fits the device"),
    ERROR(CUDA_ERROR_INVALID_PTX, "the PTX did not compile"),
    ERROR(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is newer than the driver"),
    ERROR(CUDA_ERROR_INVALID_HANDLE, "invalid handle"),
    ERROR(CUDA_ERROR_ILLEGAL_STATE, "not possible in the present state"),
    ERROR(CUDA_ERROR_NOT_FOUND, "no such symbol"),
    ERROR(CUDA_ERROR_NOT_READY, "not ready"),
    ERROR(CUDA_ERROR_ILLEGAL_ADDRESS, "illegal memory access"),
    ERROR(CUDA_ERROR_LAUNCH_TIMEOUT, "the launch timed out"),
    ERROR(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    ERROR(CUDA_ERROR_ILLEGAL_INSTRUCTION, "illegal instruction"),
    ERROR(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    ERROR(CUDA_ERROR_INVALID_ADDRESS_SPACE, "invalid address space"),
    ERROR(CUDA_ERROR_INVALID_PC, "invalid program counter"),
    ERROR(CUDA_ERROR_LAUNCH_FAILED, "the launch failed"),
    ERROR(CUDA_ERROR_NOT_SUPPORTED, "not supported"),
    ERROR(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "the kernel module and the library do not match"),
    ERROR(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not allowed during a capture"),
    ERROR(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier error spoiled the capture"),
    ERROR(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture"),
    ERROR(CUDA_ERROR_UNKNOWN, "unknown error"),
};

static const struct error *find_error(CUresult code)
{
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].code == code)
            return &errors[i];
    return NULL;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = find_error(error) ? find_error(error)->name : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = find_error(error) ? find_error(error)->text : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The name is as written; cuda.h may turn the function into its "_v2". */
#define FUNCTION(name)                                                                                                 \
    {                                                                                                                  \
#name, name                                                                                                    \
    }

static const struct {
    const char *name;
    void *address;
} functions[] = {
    FUNCTION(cuDriverGetVersion),
    FUNCTION(cuInit),
    FUNCTION(cuDeviceGetCount),
    FUNCTION(cuDeviceGet),
    FUNCTION(cuDeviceGetName),
    FUNCTION(cuDeviceTotalMem),
    FUNCTION(cuDeviceGetAttribute),
    FUNCTION(cuDevicePrimaryCtxRetain),
    FUNCTION(cuDevicePrimaryCtxRelease),
    FUNCTION(cuCtxPushCurrent),
    FUNCTION(cuCtxPopCurrent),
    FUNCTION(cuCtxSetCurrent),
    FUNCTION(cuCtxGetCurrent),
    FUNCTION(cuMemGetInfo),
    FUNCTION(cuMemAlloc),
    FUNCTION(cuMemHostAlloc),
    FUNCTION(cuMemFree),
    FUNCTION(cuMemFreeHost),
    FUNCTION(cuMemcpyHtoDAsync),
    FUNCTION(cuMemcpyDtoHAsync),
    FUNCTION(cuMemcpyDtoDAsync),
    FUNCTION(cuMemsetD8Async),
    FUNCTION(cuMemsetD32Async),
    FUNCTION(cuCtxSynchronize),
    FUNCTION(cuStreamCreate),
    FUNCTION(cuStreamDestroy),
    FUNCTION(cuStreamSynchronize),
    FUNCTION(cuEventCreate),
    FUNCTION(cuEventDestroy),
    FUNCTION(cuEventRecord),
    FUNCTION(cuStreamWaitEvent),
    FUNCTION(cuEventSynchronize),
    FUNCTION(cuEventQuery),
    FUNCTION(cuStreamBeginCapture),
    FUNCTION(cuStreamEndCapture),
    FUNCTION(cuGraphInstantiateWithFlags),
    FUNCTION(cuGraphLaunch),
    FUNCTION(cuGraphDestroy),
    FUNCTION(cuGraphExecDestroy),
    FUNCTION(cuModuleLoadData),
    FUNCTION(cuModuleUnload),
    FUNCTION(cuModuleGetFunction),
    FUNCTION(cuFuncGetAttribute),
    FUNCTION(cuFuncSetAttribute),
    FUNCTION(cuLaunchKernelEx),
    FUNCTION(cuLaunchKernel),
    FUNCTION(cuGetErrorName),
    FUNCTION(cuGetErrorString),
    {"cuDeviceGetUuid", cuDeviceGetUuid_v2},
};

/* These are the functions of CUDA 12.0. Later versions give some of them other arguments. */
static CUresult find_function(const char *symbol, void **address, int version, cuuint64_t flags,
                              CUdriverProcAddressQueryResult *status)
{
    *address = NULL;
    ENTER_AS("cuGetProcAddress", NEEDS_NOTHING);
    if (version > driver.profile.version)
        return CUDA_ERROR_INVALID_VALUE;
    if (version != 12000 || flags > CU_GET_PROC_ADDRESS_LEGACY_STREAM)
        return complain(CUDA_ERROR_NOT_SUPPORTED, "only version 12000 is emulated, with the legacy stream");
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, symbol) == 0)
            *address = functions[i].address;
    if (status)
        *status = *address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

/* dlsym() asks this, so that a driver before 12.0 lacks the symbol as the real one does. */
__attribute__((used)) static __typeof__(find_function) *resolve_finder(void)
{
    struct profile profile = {0};
    read_profile(&profile);
    return profile.version < 12000 ? NULL : find_function;
}

CUresult cuGetProcAddress_v2(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *symbolStatus) __attribute__((ifunc("resolve_finder")));
