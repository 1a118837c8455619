/* 16-bit floats, in portable C. */
#ifndef TENON_SDK_TYPES_HALF_H
#define TENON_SDK_TYPES_HALF_H

#include <stdint.h>
#include <string.h>

#define TENON_F16_MAX 65504.0F

static inline float tenon_float_from_bits(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline uint32_t tenon_bits_from_float(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline float tenon_float_from_bf16(uint16_t half)
{
    return tenon_float_from_bits((uint32_t)half << 16);
}

static inline float tenon_float_from_f16(uint16_t half)
{
    const uint32_t sign = (uint32_t)(half & 0x8000) << 16;
    const uint32_t magnitude = half & 0x7FFFU;
    if (magnitude < 0x0400) /* subnormal */
        return tenon_float_from_bits(sign | tenon_bits_from_float((float)magnitude * 0x1p-24F));
    if (magnitude >= 0x7C00) /* infinity or NaN */
        return tenon_float_from_bits(sign | 0x7F800000 | magnitude << 13);
    return tenon_float_from_bits(sign | ((magnitude << 13) + ((127U - 15U) << 23)));
}

/* Rounds to the nearest, ties to even. What is too large becomes infinite. */
static inline uint16_t tenon_f16_from_float(float number)
{
    const uint32_t bits = tenon_bits_from_float(number);
    const uint32_t sign = (bits >> 16) & 0x8000;
    const uint32_t magnitude = bits & 0x7FFFFFFF;
    if (magnitude > 0x7F800000)
        return (uint16_t)(sign | 0x7E00);
    if (magnitude >= tenon_bits_from_float(0x1p16F))
        return (uint16_t)(sign | 0x7C00);
    if (magnitude < tenon_bits_from_float(0x1p-14F)) {
        /* Floats near 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding. */
        const float shifted = tenon_float_from_bits(magnitude) + 0.5F;
        return (uint16_t)(sign | (tenon_bits_from_float(shifted) - tenon_bits_from_float(0.5F)));
    }
    const uint32_t rounded = magnitude + 0x0FFF + ((magnitude >> 13) & 1);
    return (uint16_t)(sign | ((rounded >> 13) - ((127U - 15U) << 10)));
}

#endif
