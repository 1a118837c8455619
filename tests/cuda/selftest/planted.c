/* Bugs that the stand-in must name, each beside the same kernel without it. */
#include <string.h>

#include "cuda/selftest/rig.h"
#include "support/paths.h"

enum { THREADS = 64 };

static void expect_finding(const char *kernel, CUresult code, const char *finding)
{
    CUstream stream = start_driver("13000", "90");
    const char *ptx = made_file("planted.ptx");
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    overlap.value.programmaticStreamSerializationAllowed = strncmp(kernel, "early", 5) == 0;
    const CUlaunchConfig config = {1, 1, 1, THREADS, 1, 1, 0, stream, &overlap, 1};
    for (int bug = 0; bug < 2; bug++) {
        CUdeviceptr in = upload(stream, NULL, THREADS * sizeof(float));
        CUdeviceptr out = upload(stream, NULL, THREADS * sizeof(float));
        void *arguments[] = {&in, &out, &bug};
        SUCCEEDS(launch(stream, function_in(ptx, "prepare"), THREADS, 0, in));
        SUCCEEDS(cuLaunchKernelEx(&config, function_in(ptx, kernel), arguments, NULL));
        cr_assert_eq(cuStreamSynchronize(stream), bug ? code : CUDA_SUCCESS, "bug %d: %s", bug, complaints());
    }
    cr_assert(strstr(complaints(), finding), "%s", complaints());
    cr_assert(strstr(complaints(), format_text("in %s, block (0, 0, 0), thread", kernel)), "%s", complaints());
    cr_assert(strstr(complaints(), "PTX line "), "%s", complaints());

    CUdeviceptr address = 0;
    cr_assert_eq(cuMemAlloc(&address, 1), code, "a fault ruins the context");
}

#define PLANTED(kernel, code, finding)                                                                                 \
    Test(planted, kernel)                                                                                              \
    {                                                                                                                  \
        expect_finding(#kernel, code, finding);                                                                        \
    }

PLANTED(read_past_end, CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds: 4 bytes at offset 256 of 256 in global")
PLANTED(write_before_start, CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds: 4 bytes at offset -4 of 256 in global")
PLANTED(misaligned, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned: 16 bytes at offset 84")
PLANTED(unwritten_global, CUDA_ERROR_LAUNCH_FAILED, "read of global byte 0, which was never written")
PLANTED(unwritten_shared, CUDA_ERROR_LAUNCH_FAILED, "read of shared byte 36, which was never written")
PLANTED(past_shared, CUDA_ERROR_ILLEGAL_ADDRESS, "at offset 256 of 256 in shared")
PLANTED(past_local, CUDA_ERROR_ILLEGAL_ADDRESS, "at offset 64 of 64 in local")
PLANTED(read_without_barrier, CUDA_ERROR_LAUNCH_FAILED,
        "race: read of shared byte 0 with no barrier since thread 0 wrote")
PLANTED(write_without_barrier, CUDA_ERROR_LAUNCH_FAILED,
        "race: write of shared byte 128 with no barrier since thread 0 read")
PLANTED(race_within_warp, CUDA_ERROR_LAUNCH_FAILED, "race: read of shared byte 4 with no barrier since thread 1 wrote")
PLANTED(two_writers, CUDA_ERROR_LAUNCH_FAILED, "race: write of shared byte 0 with no barrier since thread 0 wrote")
PLANTED(copy_not_awaited, CUDA_ERROR_LAUNCH_FAILED, "before the wait for its cp.async")
PLANTED(shuffle_from_exited, CUDA_ERROR_LAUNCH_FAILED, "shuffle from lane 7, which has exited")
PLANTED(lane_misses_shuffle, CUDA_ERROR_LAUNCH_FAILED, "deadlock")
PLANTED(divergent_barrier, CUDA_ERROR_LAUNCH_FAILED, "different barriers")
PLANTED(endless_loop, CUDA_ERROR_LAUNCH_TIMEOUT, "a loop does not end")
PLANTED(early_read, CUDA_ERROR_LAUNCH_FAILED, "read of an earlier kernel's result before griddepcontrol.wait")
PLANTED(early_write, CUDA_ERROR_LAUNCH_FAILED, "write to global memory before griddepcontrol.wait")

Test(planted, whatever_is_unknown_is_refused)
{
    static const char *const statements[] = {"frobnicate.b32 %r, %r;", "add.cc.u32 %r, %r, 1;", "mov.u32 %r, %smid;",
                                             "add.s32.s32 %r, %r, 1;", "bra nowhere;",          ".maxntid 1;"};
    CUstream stream = start_driver("13000", "80");
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        const char *ptx =
            format_text(".version 8.0\n.target sm_80\n.entry k() {\n.reg .b32 %%r;\n%s\n}", statements[i]);
        cr_assert_eq(launch(stream, function_in(ptx, "k"), 1, 0, 0), CUDA_ERROR_INVALID_PTX, "%s", statements[i]);
        cr_assert(strstr(complaints(), format_text("at PTX line 5: %s", statements[i])), "%s", complaints());
    }
}
