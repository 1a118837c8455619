/* Tensor cores and copies to shared memory, with the same meaning on every generation that has them.
 *
 * Of a result of 16 rows and 8 columns, lane 4r + c holds columns 2c and 2c + 1 of row r, then those of row r + 8. */
#pragma once

#include "kernels/common.cuh"

#define HAS_TENSOR_CORES (__CUDA_ARCH__ >= 750)

INLINE uint32_t shared_address(const void *pointer)
{
    return uint32_t(__cvta_generic_to_shared(pointer));
}

/* Nothing may read the copy before wait_for_copies() and a barrier. */
template <typename T> INLINE void start_copy(T *to, gpu_address from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from), "n"(sizeof(T))
                 : "memory");
#else
    *to = *at<const T>(from);
#endif
}

INLINE void end_group_of_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

template <int LATER_GROUPS> INLINE void wait_for_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(LATER_GROUPS) : "memory");
#endif
}

#if HAS_TENSOR_CORES

/* Sixteen rows of 32 bytes. */
struct Fragment {
    uint32_t r[4];
};

INLINE Fragment load_matrices(const void *own_row)
{
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.r[0]), "=r"(f.r[1]), "=r"(f.r[2]), "=r"(f.r[3])
                 : "r"(shared_address(own_row))
                 : "memory");
    return f;
}

/* The left side of a product. `stride` is in bytes. */
INLINE Fragment load_rows(const void *corner, uint32_t stride)
{
    const uint32_t lane = threadIdx.x % WARP;
    return load_matrices(static_cast<const char *>(corner) + lane % 16 * stride + lane / 16 * 16);
}

/* Two right sides of eight columns, in two registers each, from memory that has a column in each row. */
INLINE Fragment load_columns(const void *corner, uint32_t stride)
{
    const uint32_t lane = threadIdx.x % WARP;
    return load_matrices(static_cast<const char *>(corner) + (lane / 16 * 8 + lane % 8) * stride + lane / 8 % 2 * 16);
}

/* The same, of halves that lie as they are multiplied. */
INLINE Fragment load_columns_across(const void *corner, uint32_t stride)
{
    const uint32_t lane = threadIdx.x % WARP;
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.r[0]), "=r"(f.r[1]), "=r"(f.r[2]), "=r"(f.r[3])
                 : "r"(shared_address(corner) + lane % 16 * stride + lane / 16 * 16)
                 : "memory");
    return f;
}

INLINE void multiply_16_halves(float *c, const Fragment &a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.r[0]), "r"(a.r[1]), "r"(a.r[2]), "r"(a.r[3]), "r"(b[0]), "r"(b[1]));
#else
#pragma unroll
    for (uint32_t k = 0; k < 2; k++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(a.r[2 * k]), "r"(a.r[2 * k + 1]), "r"(b[k]));
#endif
}

/* `a` is two registers. */
INLINE void multiply_16_bytes(int *c, const uint32_t *a, uint32_t b)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(b));
#else
#pragma unroll
    for (uint32_t down = 0; down < 2; down++)
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(c[2 * down]), "+r"(c[2 * down + 1])
            : "r"(a[down]), "r"(b));
#endif
}

INLINE void multiply_32_bytes(int *c, const Fragment &a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
        : "r"(a.r[0]), "r"(a.r[1]), "r"(a.r[2]), "r"(a.r[3]), "r"(b[0]), "r"(b[1]));
#else
    multiply_16_bytes(c, a.r, b[0]);
    multiply_16_bytes(c, a.r + 2, b[1]);
#endif
}

#endif
