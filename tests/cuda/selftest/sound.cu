/* Kernels without bugs. Each takes an input and an output. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "expressions.h"

#define KERNEL extern "C" __global__ void
#define EVERY_LANE 0xFFFFFFFFU

KERNEL integers(const uint64_t *in, uint64_t *out)
{
    integer_results(in[2 * threadIdx.x], in[2 * threadIdx.x + 1], out + threadIdx.x * INTEGER_RESULTS);
}

KERNEL reals(const float2 *in, float *out)
{
    real_results(in[threadIdx.x].x, in[threadIdx.x].y, out + threadIdx.x * REAL_RESULTS);
}

/* Widens every half, and narrows the number midway between it and the next. */
KERNEL halves(const float *in, uint2 *out)
{
    for (unsigned bits = threadIdx.x; bits < 65536; bits += blockDim.x)
        out[bits] = {__float_as_uint(__half2float(__ushort_as_half(bits))),
                     __half_as_ushort(__float2half_rn(in[bits]))};
}

__constant__ const int16_t constants[] = {5, -6, 7};
__device__ float globals[] = {1.5F, 2.5F};

/* `in` is 0x80FF7F01, 0x04030201, 1. */
KERNEL intrinsics(const uint32_t *in, uint32_t *out)
{
    const uint32_t a = in[0], b = in[1], one = in[2];
    const half2 pair = __floats2half2_rn(1.5F * one, -2.0F);
    const half2 fused = __hfma2(pair, pair, pair);
    const nv_bfloat162 brain = __floats2bfloat162_rn(1.0F * one, 3.0F);
    *out++ = __dp4a((int)a, (int)b, 10);
    *out++ = __dp4a(a, b, 10U);
    *out++ = __byte_perm(a, b, 0x7250 * one);
    asm("prmt.b32 %0, %1, %2, 0xBA98;" : "=r"(*out++) : "r"(a), "r"(b));
    asm("lop3.b32 %0, %1, %2, 0x0F0F0F0F, 0xEA;" : "=r"(*out++) : "r"(a), "r"(b));
    *out++ = __funnelshift_r(a, b, 8 * one);
    *out++ = __popc(a) << 16 | __clz(b) << 8 | __ffs(b << 4);
    *out++ = __brev(b);
    *out++ = __umulhi(a, b);
    *out++ = *(const uint32_t *)&fused;
    *out++ = *(const uint32_t *)&brain;
    *out++ = __float2int_rn(2.5F * one) << 8 | __float2int_ru(2.1F * one);
    *out++ = __float2int_rz(1e20F * one);
    *out++ = __float_as_uint(__fadd_rd(1.0F * one, -1e-20F));
    *out++ = constants[one];
    *out++ = __float_as_uint(globals[one]);
}

KERNEL collectives(const int *in, int *out)
{
    __shared__ int total;
    const int value = in[threadIdx.x];
    out += 10 * threadIdx.x;
    if (threadIdx.x == 0)
        total = 0;
    out[0] = __syncthreads_count(value & 1);
    atomicAdd(&total, value);
    out[1] = __shfl_xor_sync(EVERY_LANE, value, 5);
    out[2] = __shfl_up_sync(EVERY_LANE, value, 3, 8);
    out[3] = __shfl_down_sync(EVERY_LANE, value, 3, 16);
    out[4] = __shfl_sync(EVERY_LANE, value, 6, 8);
    out[5] = __ballot_sync(EVERY_LANE, value & 1);
    out[6] = __reduce_max_sync(EVERY_LANE, value);
    if (threadIdx.x & 16)
        out[7] = __reduce_add_sync(0xFFFF0000, value);
    else
        out[7] = __shfl_sync(0x0000FFFF, value, 2);
    out[8] = __any_sync(EVERY_LANE, value > 0) + 2 * __all_sync(EVERY_LANE, value > 0);
    __syncthreads();
    out[9] = total;
}
