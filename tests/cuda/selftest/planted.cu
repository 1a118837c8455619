/* Each kernel is sound unless `bug` is set. It has 64 threads, and `in` and `out` have a float for each. */
#include <stdint.h>

#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, int bug)
#define SELF threadIdx.x

KERNEL(read_past_end)
{
    out[SELF] = in[SELF + bug];
}

KERNEL(write_before_start)
{
    out[(int)SELF - bug] = 1;
}

KERNEL(misaligned)
{
    if (SELF < 8)
        ((float4 *)out)[SELF] = *(const float4 *)(in + 4 * SELF + (SELF == 5 ? bug : 0));
}

KERNEL(unwritten_global)
{
    out[SELF] = (bug ? out : in)[SELF];
}

KERNEL(unwritten_shared)
{
    __shared__ float tile[64];
    if (!bug || SELF != 9)
        tile[SELF] = in[SELF];
    __syncthreads();
    out[SELF] = tile[63 - SELF];
}

KERNEL(past_shared)
{
    __shared__ float tile[64];
    tile[SELF + bug] = in[SELF];
    __syncthreads();
    out[SELF] = tile[63 - SELF];
}

KERNEL(past_local)
{
    volatile float own[16];
    for (int i = 0; i < 16; i++)
        own[i] = in[i];
    out[SELF] = own[SELF % 16 + bug];
}

/* Only the second warp reads, so running the warps in order gives the right numbers even with the bug. */
KERNEL(read_without_barrier)
{
    __shared__ float tile[64];
    tile[SELF] = in[SELF];
    if (!bug)
        __syncthreads();
    out[SELF] = SELF >= 32 ? tile[SELF - 32] : 0;
}

KERNEL(write_without_barrier)
{
    __shared__ volatile float tile[64];
    tile[SELF] = in[SELF];
    __syncthreads();
    out[SELF] = tile[SELF | 32];
    if (!bug)
        __syncthreads();
    tile[SELF] = 0;
}

KERNEL(race_within_warp)
{
    __shared__ volatile float tile[64];
    tile[SELF] = in[SELF];
    if (!bug)
        __syncwarp();
    out[SELF] = tile[SELF ^ 1];
}

KERNEL(two_writers)
{
    __shared__ uint8_t bytes[64];
    bytes[SELF >> bug] = SELF;
    __syncthreads();
    out[SELF] = bytes[SELF / 2];
}

KERNEL(copy_not_awaited)
{
    __shared__ float tile[2][64];
    for (int stage = 0; stage < 2; stage++) {
        const uint32_t to = __cvta_generic_to_shared(&tile[stage][SELF]);
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" ::"r"(to), "l"(in + SELF));
    }
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    out[SELF] = tile[bug][63 - SELF];
}

KERNEL(shuffle_from_exited)
{
    if (bug && SELF == 7)
        return;
    out[SELF] = __shfl_xor_sync(0xFFFFFFFF, in[SELF], 1);
}

KERNEL(lane_misses_shuffle)
{
    float value = in[SELF];
    if (!bug || SELF != 7)
        value = __shfl_xor_sync(0xFFFFFFFF, value, 1);
    __syncthreads();
    out[SELF] = value;
}

KERNEL(divergent_barrier)
{
    if (bug && SELF < 32)
        __syncthreads();
    out[SELF] = in[SELF];
    __syncthreads();
}

KERNEL(endless_loop)
{
    for (unsigned i = 0; i != 100; i += 1 + 7 * bug)
        ((volatile float *)out)[SELF] = i;
}

/* These two are launched so that they may start before a kernel that writes `in` has ended. */
KERNEL(early_read)
{
    float value = bug ? ((const volatile float *)in)[SELF] : 0;
    asm volatile("griddepcontrol.wait;" ::: "memory");
    out[SELF] = value + in[SELF];
}

KERNEL(early_write)
{
    if (bug)
        out[SELF] = 0;
    asm volatile("griddepcontrol.wait;" ::: "memory");
    out[SELF] = in[SELF];
}

extern "C" __global__ void prepare(const float *, float *out)
{
    out[SELF] = SELF + 1;
}
