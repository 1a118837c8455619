/* Instructions as one expression, which the compiler turns into a few vector operations for all 32 lanes. */
#ifndef CUDA_EMU_INSTRUCTIONS_LANEWISE_H
#define CUDA_EMU_INSTRUCTIONS_LANEWISE_H

#include "machine/warp.h"
#include "ptx/forms.h"

#include <math.h>

/* Defines a lanewise_function. The expression sees the sources `a`, `b`, `c` and `e`, and `modes`; `put` stores it.
 * It is also worked out for lanes that are not running, so it must not trap. */
#define LANEWISE(name, put, expression)                                                                                \
    static void name(struct slot *d, const struct warp *warp, const struct instruction *in)                            \
    {                                                                                                                  \
        __attribute__((unused)) const struct slot *a = operand_of(warp, in, 1), *b = operand_of(warp, in, 2),          \
                                                  *c = operand_of(warp, in, 3), *e = operand_of(warp, in, 4);          \
        __attribute__((unused)) const struct modes modes = in->modes;                                                  \
        EACH_LANE                                                                                                      \
        {                                                                                                              \
            put(d, expression);                                                                                        \
        }                                                                                                              \
    }

#define U16(slot) ((slot)->lane[lane] & 0xFFFFU)
#define S16(slot) ((int32_t)((slot)->lane[lane] << 16) >> 16)
#define U32(slot) ((slot)->lane[lane])
#define S32(slot) ((int32_t)(slot)->lane[lane])
#define U64(slot) ((uint64_t)(slot)[1].lane[lane] << 32 | (slot)[0].lane[lane])
#define S64(slot) ((int64_t)U64(slot))
#define F32(slot) flush(as_float(U32(slot)), modes.flush_below)
#define F64(slot) as_double(U64(slot))

#define PUT_32(slot, value) ((slot)->lane[lane] = (uint32_t)(value))
#define PUT_64(slot, value) put_64(slot, lane, (uint64_t)(value))
#define PUT_F32(slot, value) PUT_32(slot, float_bits(flush(value, modes.flush_below)))
#define PUT_F64(slot, value) PUT_64(slot, double_bits(value))

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER_OF(a, b) ((a) > (b) ? (a) : (b))

static inline void put_64(struct slot *slot, unsigned lane, uint64_t value)
{
    slot[0].lane[lane] = (uint32_t)value;
    slot[1].lane[lane] = (uint32_t)(value >> 32);
}

union single {
    uint32_t bits;
    float number;
};

union twice {
    uint64_t bits;
    double number;
};

static inline float as_float(uint32_t bits)
{
    return (union single){.bits = bits}.number;
}

static inline uint32_t float_bits(float number)
{
    return (union single){.number = number}.bits;
}

static inline double as_double(uint64_t bits)
{
    return (union twice){.bits = bits}.number;
}

static inline uint64_t double_bits(double number)
{
    return (union twice){.number = number}.bits;
}

static inline float flush(float number, float below)
{
    return as_float(float_bits(number) & (fabsf(number) < below ? 0x80000000U : UINT32_MAX));
}

/* To [0, 1], and NaN to 0. */
static inline float saturate(float number)
{
    return number > 0 ? LESSER(number, 1.0F) : 0;
}

/* These pass over a NaN, and put -0 below +0. */
static inline float real_min(float a, float b)
{
    const float lesser = (a < b) | (isnan(b) != 0) ? a : b;
    return a == b ? as_float(float_bits(a) | float_bits(b)) : lesser;
}

static inline float real_max(float a, float b)
{
    return -real_min(-a, -b);
}

/* The low `type.bits` of a word, extended as the type asks. */
static inline uint32_t extend(uint32_t word, struct type type)
{
    const uint32_t spare = type.bits < 32 ? 32U - type.bits : 0;
    const uint32_t kept = type.family == FAMILY_SIGNED ? UINT32_MAX : UINT32_MAX >> spare;
    return (uint32_t)((int32_t)(word << spare) >> spare) & kept;
}

/* 16-bit floats in the low half of a word, without branches. Narrowing rounds to the nearest, ties to even. */
static inline float from_f16(uint32_t half)
{
    const uint32_t magnitude = half & 0x7FFF;
    const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
    const uint32_t subnormal = float_bits((float)(int32_t)magnitude * 0x1p-24F);
    return as_float((half & 0x8000) << 16 | (magnitude < 0x400 ? subnormal : normal));
}

static inline uint32_t to_f16(float number)
{
    const uint32_t magnitude = float_bits(number) & 0x7FFFFFFF;
    const uint32_t normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    const uint32_t subnormal = float_bits(as_float(magnitude) + 0.5F) - float_bits(0.5F);
    const uint32_t finite = magnitude < 113U << 23 ? subnormal : LESSER(normal, 0x7C00U);
    return magnitude > 0x7F800000 ? 0x7FFF : (float_bits(number) >> 16 & 0x8000) | finite;
}

static inline float from_bf16(uint32_t half)
{
    return as_float(half << 16);
}

static inline uint32_t to_bf16(float number)
{
    const uint32_t bits = float_bits(number);
    return isnan(number) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

#endif
