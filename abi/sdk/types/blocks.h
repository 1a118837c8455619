/* Reading the fields of a block, which is little-endian and may be unaligned. */
#ifndef TENON_SDK_TYPES_BLOCKS_H
#define TENON_SDK_TYPES_BLOCKS_H

#include "sdk/types/half.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weights are used where they lie in the file");

static inline uint16_t tenon_u16_at(const uint8_t *bytes)
{
    uint16_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline uint32_t tenon_u32_at(const uint8_t *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline uint64_t tenon_u64_at(const uint8_t *bytes)
{
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline float tenon_f16_at(const uint8_t *bytes)
{
    return tenon_float_from_f16(tenon_u16_at(bytes));
}

/* `count` bits of `word`, from bit `first` up. */
static inline int tenon_bit_field(uint32_t word, int first, int count)
{
    return (int)((word >> first) & ((1U << count) - 1));
}

#endif
