#include "image.h"

#include <cuda.h>
#include <stdbool.h>

/* The build defines FATBIN_PATH, TARGETS and TARGETS_TEXT. */
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        ".globl image_fatbin\n"
        ".hidden image_fatbin\n"
        "image_fatbin: .incbin \"" FATBIN_PATH "\"\n"
        ".popsection");

#define TOOLKIT_MAJOR (CUDA_VERSION / 1000)
#define TOOLKIT_MINOR (CUDA_VERSION % 1000 / 10)

/* The PTX of older code paths is never left to the driver: every such chip that can run it is among the targets. */
#define LEAST_COMPILED 80

/* NVIDIA promises these nothing from their neighbours' code, and ties each to the CUDA that it came with. */
static bool is_tegra(int capability)
{
    return capability == 53 || capability == 62 || capability == 72 || capability == 87 || capability == 101 ||
           capability == 110;
}

tenon_status image_fit(int driver_version, int capability, enum fit *fit, tenon_fault *fault)
{
    static const int targets[] = {TARGETS};
    const int driver_major = driver_version / 1000;
    const int driver_minor = driver_version % 1000 / 10;
    if (driver_major < TOOLKIT_MAJOR)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "update the driver, or install the backend for its CUDA",
                          "it needs a driver for CUDA %d, and this one is for %d.%d", TOOLKIT_MAJOR, driver_major,
                          driver_minor);

    *fit = FIT_BY_COMPILING;
    for (size_t i = 0; i < TENON_COUNT(targets) && *fit != FIT_EXACT; i++) {
        if (targets[i] == capability)
            *fit = FIT_EXACT;
        else if (targets[i] < capability && targets[i] / 10 == capability / 10 && !is_tegra(capability))
            *fit = FIT_SAME_MAJOR;
    }
    if (*fit != FIT_BY_COMPILING)
        return TENON_OK;
    if (capability < LEAST_COMPILED || capability < targets[0] ||
        (is_tegra(capability) && driver_major != TOOLKIT_MAJOR))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "install the backend for another CUDA, or use Vulkan",
                          "it has no code for compute capability %d.%d, only for " TARGETS_TEXT, capability / 10,
                          capability % 10);
    if (driver_version < CUDA_VERSION)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "update the driver",
                          "it has no code for compute capability %d.%d, and a driver for CUDA %d.%d cannot compile the "
                          "PTX of %d.%d",
                          capability / 10, capability % 10, driver_major, driver_minor, TOOLKIT_MAJOR, TOOLKIT_MINOR);
    return TENON_OK;
}

uint32_t image_rank(enum fit fit)
{
    return (uint32_t)fit * 100 + TOOLKIT_MAJOR;
}
