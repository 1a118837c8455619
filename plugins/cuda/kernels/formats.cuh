/* Reading quantised rows. Each format's decoder is here once, for every kernel. */
#pragma once

#include <type_traits>

#include "kernels/octets.cuh"

/* A group as it lies in the planes. Fetching is apart from unpacking, so that many loads can be in flight. */
struct Packed {
    uint32_t low[8];
    uint32_t high[2];
    uint32_t scale;
    uint32_t super;
};

/* Weight i is steps[i / 16] * (level i - zero) + offsets[i / 16], and the levels are signed bytes. */
struct Group {
    uint32_t levels[8];
    int zero;
    float steps[2];
    float offsets[2];
};

/* Weights are read once in a step, so they are the first to leave the caches. */
INLINE void fetch_field(uint32_t *words, gpu_address plane, uint32_t index, uint32_t bytes)
{
    if (bytes == 1) {
        words[0] = __ldcs(at<const uint8_t>(plane) + index);
    } else if (bytes == 2) {
        words[0] = __ldcs(at<const uint16_t>(plane) + index);
    } else if (bytes == 4) {
        words[0] = __ldcs(at<const uint32_t>(plane) + index);
    }
}

INLINE void fetch_pair(uint32_t *words, gpu_address plane, uint32_t index, uint32_t bytes)
{
    if (bytes == 8) {
        const uint2 pair = __ldcs(at<const uint2>(plane) + index);
        words[0] = pair.x;
        words[1] = pair.y;
    } else {
        fetch_field(words, plane, index, bytes);
    }
}

INLINE void fetch_quad(uint32_t *words, gpu_address plane, uint32_t index)
{
    const uint4 quad = __ldcs(at<const uint4>(plane) + index);
    words[0] = quad.x;
    words[1] = quad.y;
    words[2] = quad.z;
    words[3] = quad.w;
}

INLINE Packed fetch(uint32_t format, gpu_address row, uint32_t group, uint32_t groups)
{
    Packed packed = {};
    if (GPU_LOW_BYTES(format) == 32) {
        fetch_quad(packed.low, row, 2 * group);
        fetch_quad(packed.low + 4, row, 2 * group + 1);
    } else if (GPU_LOW_BYTES(format) == 16) {
        fetch_quad(packed.low, row, group);
    } else {
        fetch_pair(packed.low, row, group, GPU_LOW_BYTES(format));
    }
    fetch_pair(packed.high, row + GPU_HIGH_AT(format, groups), group, GPU_HIGH_BYTES(format));
    fetch_field(&packed.scale, row + GPU_SCALES_AT(format, groups), group, GPU_SCALE_BYTES(format));
    fetch_field(&packed.super, row + GPU_SUPERS_AT(format, groups), group / GPU_SUPER_GROUPS, GPU_SUPER_BYTES(format));
    return packed;
}

INLINE uint32_t bits_of(uint32_t word, uint32_t first, uint32_t count)
{
    return word >> first & ((1U << count) - 1);
}

INLINE float signed_byte(uint32_t word, uint32_t index)
{
    return int8_t(word >> 8 * index);
}

/* The fields of weights 4i to 4i + 3 in a plane of BITS bits a weight, a byte each. */
template <uint32_t BITS> INLINE uint32_t fields_of(const uint32_t *words, uint32_t i)
{
    if constexpr (BITS == 0)
        return 0;
    else
        return words[i / (8 / BITS)] >> i % (8 / BITS) * BITS & ((1U << BITS) - 1) * EACH_BYTE;
}

template <uint32_t FORMAT> INLINE void unpack_fields(const Packed &p, Group &g)
{
    constexpr uint32_t LOW_BITS = GPU_LOW_BYTES(FORMAT) / 4;
#pragma unroll
    for (uint32_t i = 0; i < 8; i++)
        g.levels[i] = fields_of<LOW_BITS>(p.low, i) | fields_of<GPU_HIGH_BYTES(FORMAT) / 4>(p.high, i) << LOW_BITS;
}

/* A byte permutation looks up four nibbles in eight levels. A third one chooses between the table's halves. */
INLINE void unpack_indices(const Packed &p, Group &g, uint32_t t0, uint32_t t1, uint32_t t2, uint32_t t3)
{
#pragma unroll
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t nibbles = p.low[i / 2] >> i % 2 * 16;
        const uint32_t choice = 0x3210 | (nibbles & 0x8888) >> 1;
        g.levels[i] = __byte_perm(__byte_perm(t0, t1, nibbles & 0x7777), __byte_perm(t2, t3, nibbles & 0x7777), choice);
    }
}

/* No level is 0, so adding one after the complement never carries. */
INLINE uint32_t negate_where(uint32_t levels, uint32_t signs)
{
    const uint32_t ones = (signs & 15) * 0x00204081 & EACH_BYTE;
    return (levels ^ ones * 255) + ones;
}

/* The eighth sign makes the number of negative weights even. */
INLINE uint32_t with_parity(uint32_t signs)
{
    return signs | __popc(signs) << 7;
}

INLINE float odd(uint32_t number)
{
    return float(2 * number + 1);
}

template <uint32_t FORMAT> INLINE uint2 look_up_octet(const Packed &p, gpu_address codebook, uint32_t octet)
{
    const uint32_t byte = bits_of(p.low[0], 8 * octet, 8);
    const uint32_t pair = bits_of(p.low[octet / 2], octet % 2 * 16, 16);
    const auto eight = [&](uint32_t entry) { return __ldg(at<const uint2>(codebook) + entry); };
    const auto four = [&](uint32_t entry) { return __ldg(at<const uint32_t>(codebook) + entry); };
    const auto shifted = [](uint2 levels, uint32_t is_down) {
        return make_uint2(levels.x - is_down * 2 * EACH_BYTE, levels.y - is_down * 2 * EACH_BYTE);
    };
    const auto with_signs = [](uint2 levels, uint32_t signs) {
        return make_uint2(negate_where(levels.x, signs), negate_where(levels.y, signs >> 4));
    };

    if (FORMAT == GPU_IQ1_S)
        return shifted(eight(byte | bits_of(p.scale, 3 * octet, 3) << 8), p.scale >> 15);
    if (FORMAT == GPU_IQ1_M)
        return shifted(eight(byte | bits_of(p.high[0], 4 * octet, 3) << 8), bits_of(p.high[0], 4 * octet + 3, 1));
    if (FORMAT == GPU_IQ2_XXS)
        return with_signs(eight(byte), with_parity(bits_of(p.low[1], 7 * octet, 7)));
    if (FORMAT == GPU_IQ2_XS)
        return with_signs(eight(pair & 511), with_parity(pair >> 9));
    if (FORMAT == GPU_IQ2_S)
        return with_signs(eight(byte | bits_of(p.high[0], 2 * octet, 2) << 8), p.low[1] >> 8 * octet);
    if (FORMAT == GPU_IQ3_XXS)
        return with_signs(make_uint2(four(pair & 255), four(pair >> 8)), with_parity(bits_of(p.high[0], 7 * octet, 7)));
    const uint32_t first = (pair & 255) | bits_of(p.scale, 2 * octet, 1) << 8;
    const uint32_t second = pair >> 8 | bits_of(p.scale, 2 * octet + 1, 1) << 8;
    return with_signs(make_uint2(four(first), four(second)), p.high[0] >> 8 * octet);
}

/* 2^(exponent - 127), halved to suit the doubled levels. The two smallest are subnormal. */
INLINE float fp4_step(uint32_t exponent)
{
    return __uint_as_float(exponent < 2 ? 1U << (21 + exponent) : (exponent - 1) << 23);
}

template <uint32_t FORMAT> INLINE float step_of(const Packed &p, uint32_t half)
{
    const float super = low_half(p.super);
    switch (FORMAT) {
    case GPU_Q2_K:
        return super * float(bits_of(p.scale, 8 * half, 4));
    case GPU_Q3_K:
    case GPU_Q6_K:
        return super * signed_byte(p.scale, half);
    case GPU_Q4_K:
    case GPU_Q5_K:
    case GPU_IQ4_XS:
        return super * signed_byte(p.scale, 0);
    case GPU_MXFP4:
        return fp4_step(p.scale);
    case GPU_IQ1_S:
        return super / 8 * odd(bits_of(p.scale, 12, 3));
    case GPU_IQ1_M:
        return super / 8 * odd(bits_of(p.scale, 3 * half, 3));
    case GPU_IQ2_XXS:
        return super / 8 * odd(p.low[1] >> 28);
    case GPU_IQ2_XS:
    case GPU_IQ2_S:
        return super / 8 * odd(bits_of(p.scale, 4 * half, 4));
    case GPU_IQ3_XXS:
        return super / 4 * odd(p.high[0] >> 28);
    case GPU_IQ3_S:
        return super * odd(p.scale >> 8);
    default:
        return low_half(p.scale);
    }
}

template <uint32_t FORMAT> INLINE float offset_of(const Packed &p, uint32_t half)
{
    if (FORMAT == GPU_Q2_K)
        return -high_half(p.super) * float(bits_of(p.scale, 8 * half + 4, 4));
    if (FORMAT == GPU_Q4_K || FORMAT == GPU_Q5_K)
        return -high_half(p.super) * float(p.scale >> 8);
    return GPU_HAS(FORMAT, GPU_OFFSETS) ? high_half(p.scale) : 0;
}

template <uint32_t FORMAT> INLINE Group unpack(const Packed &p, gpu_address codebook)
{
    Group g = {};
    if constexpr (FORMAT == GPU_IQ4_NL || FORMAT == GPU_IQ4_XS) {
        unpack_indices(p, g, GPU_IQ4_LEVELS);
    } else if constexpr (FORMAT == GPU_MXFP4) {
        unpack_indices(p, g, GPU_FP4_LEVELS);
    } else if constexpr (GPU_SERIAL(FORMAT) >= GPU_SERIAL(GPU_IQ1_S)) {
#pragma unroll
        for (uint32_t octet = 0; octet < 4; octet++) {
            const uint2 levels = look_up_octet<FORMAT>(p, codebook, octet);
            g.levels[2 * octet] = levels.x;
            g.levels[2 * octet + 1] = levels.y;
        }
        g.zero = FORMAT == GPU_IQ1_S || FORMAT == GPU_IQ1_M ? GPU_IQ1_ZERO : 0;
    } else {
        /* Without offsets, unsigned levels are centred on the middle of their range. */
        unpack_fields<FORMAT>(p, g);
        if (!GPU_HAS(FORMAT, GPU_OFFSETS) && FORMAT != GPU_Q8_0)
            g.zero = 1 << ((GPU_LOW_BYTES(FORMAT) + GPU_HIGH_BYTES(FORMAT)) / 4 - 1);
    }
#pragma unroll
    for (uint32_t half = 0; half < 2; half++) {
        g.steps[half] = step_of<FORMAT>(p, half);
        g.offsets[half] = offset_of<FORMAT>(p, half);
    }
    return g;
}

/* Takes the zero out of the levels. They are below 128 wherever it is not 0, so no byte carries into the next. */
INLINE Group centred(Group g)
{
#pragma unroll
    for (uint32_t i = 0; i < 8; i++)
        g.levels[i] = g.zero == 0 ? g.levels[i] : (g.levels[i] + (128 - g.zero) * EACH_BYTE) ^ 128 * EACH_BYTE;
    g.zero = 0;
    return g;
}

template <uint32_t... FORMATS, typename Use> INLINE void with_one_of(uint32_t format, Use use)
{
    (void)((format == FORMATS && (use(std::integral_constant<uint32_t, FORMATS>()), true)) || ...);
}

/* Calls `use` with the format as a constant. Kernels that spend little of their time unpacking serve many formats so,
 * which keeps the module small. */
template <typename Use> INLINE void with_format(uint32_t format, Use use)
{
    with_one_of<GPU_Q4_K, GPU_Q6_K, GPU_Q4_0, GPU_Q8_0, GPU_MXFP4, GPU_Q5_K, GPU_IQ4_XS, GPU_IQ4_NL, GPU_Q3_K, GPU_Q2_K,
                GPU_Q5_0, GPU_Q5_1, GPU_Q4_1, GPU_IQ3_S, GPU_IQ3_XXS, GPU_IQ2_S, GPU_IQ2_XS, GPU_IQ2_XXS, GPU_IQ1_M,
                GPU_IQ1_S>(format, use);
}

/* What the norm kernel leaves for each group of activations. */
struct alignas(8) Scale {
    float step;
    int16_t sums[2];
};
