/* Vectors of four floats on aarch64. vector_portable.h explains the names. */
#ifndef TENON_CPU_KERNELS_VECTOR_NEON_H
#define TENON_CPU_KERNELS_VECTOR_NEON_H

#include <arm_neon.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LANES 4u
#define REGISTERS 32u
#define WIDENING_PAYS true

typedef float32x4_t vec;
typedef uint32x4_t vec_bits;
typedef int32x4_t vec_ints;

static inline vec vec_splat(float number)
{
    return vdupq_n_f32(number);
}

static inline vec vec_load(const float *from)
{
    return vld1q_f32(from);
}

static inline void vec_store(float *to, vec x)
{
    vst1q_f32(to, x);
}

static inline vec vec_load_part(const float *from, size_t count)
{
    float lanes[LANES] = {0};
    memcpy(lanes, from, count * sizeof(float));
    return vld1q_f32(lanes);
}

static inline void vec_store_part(float *to, vec x, size_t count)
{
    memcpy(to, &x, count * sizeof(float));
}

static inline vec vec_load_f16(const uint16_t *from)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

static inline void vec_store_f16(uint16_t *to, vec x)
{
    vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(x)));
}

static inline vec_ints vec_load_bytes(const int8_t *from)
{
    int32_t four;
    memcpy(&four, from, sizeof four);
    return vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(four)))));
}

static inline vec vec_multiply_add(vec a, vec b, vec c)
{
    return vfmaq_f32(c, a, b);
}

/* The instructions for these two treat NaN otherwise. */
static inline vec vec_max(vec a, vec b)
{
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

static inline vec vec_min(vec a, vec b)
{
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

static inline float vec_sum(vec x)
{
    return vaddvq_f32(x);
}

static inline float vec_highest(vec x)
{
    return vmaxvq_f32(x);
}

#endif
