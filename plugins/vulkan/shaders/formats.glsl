/* Reading quantised rows of FORMAT. Each format's decoder is here once, for every shader. */

struct Packed {
    uint low[8];
    uvec2 high;
    uint scale;
    uint super;
};

/* Weight i is steps[i / 16] * level i + offsets[i / 16], and the levels are signed bytes. */
struct Group {
    uvec4 levels[2];
    vec2 steps;
    vec2 offsets;
};

uvec2 fetch_field(gpu_address plane, uint index, uint bytes)
{
    if (bytes == 0u)
        return uvec2(0);
    if (bytes == 8u)
        return Pairs(plane).at[index];
    const uint word = Words(plane).at[index * bytes / 4u];
    return uvec2(bytes == 4u ? word : bits_of(word, index * bytes % 4u * 8u, 8u * bytes), 0);
}

Packed fetch(gpu_address row, uint group, uint groups)
{
    uvec4 first = uvec4(0);
    uvec4 second = uvec4(0);
    if (GPU_LOW_BYTES(FORMAT) == 32u) {
        first = Quads(row).at[2u * group];
        second = Quads(row).at[2u * group + 1u];
    } else if (GPU_LOW_BYTES(FORMAT) == 16u) {
        first = Quads(row).at[group];
    } else {
        first.xy = fetch_field(row, group, GPU_LOW_BYTES(FORMAT));
    }
    Packed p;
    p.low = uint[](first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w);
    p.high = fetch_field(moved(row, GPU_HIGH_AT(FORMAT, groups)), group, GPU_HIGH_BYTES(FORMAT));
    p.scale = fetch_field(moved(row, GPU_SCALES_AT(FORMAT, groups)), group, GPU_SCALE_BYTES(FORMAT)).x;
    p.super = fetch_field(moved(row, GPU_SUPERS_AT(FORMAT, groups)), group / GPU_SUPER_GROUPS, GPU_SUPER_BYTES(FORMAT)).x;
    return p;
}

/* The levels are below 128, so no byte carries into the next. */
uint subtract_bytes(uint levels, uint zero)
{
    return (levels + (128u - zero) * EACH_BYTE) ^ 128u * EACH_BYTE;
}

/* Without offsets, unsigned levels are centred on the middle of their range. */
uint quartet_of_fields(Packed p, uint i)
{
    const uint low_bits = GPU_LOW_BYTES(FORMAT) / 4u;
    const uint high_bits = GPU_HIGH_BYTES(FORMAT) / 4u;
    if (low_bits == 8u)
        return p.low[i];
    uint levels = p.low[i * low_bits / 8u] >> i * low_bits % 8u & ((1u << low_bits) - 1u) * EACH_BYTE;
    levels |= (p.high[i * high_bits / 8u % 2u] >> i * high_bits % 8u & ((1u << high_bits) - 1u) * EACH_BYTE) << low_bits;
    return GPU_HAS(FORMAT, GPU_OFFSETS) ? levels : subtract_bytes(levels, 1u << (low_bits + high_bits) >> 1);
}

uint quartet_of_indices(Packed p, uint i)
{
    uvec4 table = uvec4(GPU_IQ4_LEVELS);
    if (FORMAT == GPU_MXFP4) /* not ?:, which Mesa 22 gets wrong for constant vectors */
        table = uvec4(GPU_FP4_LEVELS);
    const uvec4 indices = uvec4(p.low[i / 2u] >> i % 2u * 16u) >> uvec4(0, 4, 8, 12);
    const bvec4 is_odd_word = notEqual(indices & 4u, uvec4(0));
    const uvec4 words = mix(mix(table.xxxx, table.yyyy, is_odd_word), mix(table.zzzz, table.wwww, is_odd_word),
                            notEqual(indices & 8u, uvec4(0)));
    const uvec4 placed = (words >> (indices & 3u) * 8u & 255u) << uvec4(0, 8, 16, 24);
    return placed.x | placed.y | placed.z | placed.w;
}

/* No level is 0, so adding one after the complement never carries. */
uvec2 with_signs(uvec2 levels, uint signs)
{
    const uvec2 ones = (uvec2(signs, signs >> 4) & 15u) * 0x00204081u & EACH_BYTE;
    return (levels ^ ones * 255u) + ones;
}

/* The eighth sign makes the number of negative weights even. */
uint with_parity(uint signs)
{
    return signs | uint(bitCount(signs)) << 7;
}

uvec2 shifted(uvec2 levels, uint is_down)
{
    const uint zero = uint(GPU_IQ1_ZERO) + 2u * is_down;
    return uvec2(subtract_bytes(levels.x, zero), subtract_bytes(levels.y, zero));
}

uvec2 look_up_octet(Packed p, gpu_address codebook, uint octet)
{
    const uint entry = bits_of(p.low[0], 8u * octet, 8u);
    const uint pair = bits_of(p.low[octet / 2u], octet % 2u * 16u, 16u);
    Pairs eights = Pairs(codebook);
    Words fours = Words(codebook);
    if (FORMAT == GPU_IQ1_S)
        return shifted(eights.at[entry | bits_of(p.scale, 3u * octet, 3u) << 8], p.scale >> 15);
    if (FORMAT == GPU_IQ1_M)
        return shifted(eights.at[entry | bits_of(p.high.x, 4u * octet, 3u) << 8], bits_of(p.high.x, 4u * octet + 3u, 1u));
    if (FORMAT == GPU_IQ2_XXS)
        return with_signs(eights.at[entry], with_parity(bits_of(p.low[1], 7u * octet, 7u)));
    if (FORMAT == GPU_IQ2_XS)
        return with_signs(eights.at[pair & 511u], with_parity(pair >> 9));
    if (FORMAT == GPU_IQ2_S)
        return with_signs(eights.at[entry | bits_of(p.high.x, 2u * octet, 2u) << 8], p.low[1] >> 8u * octet);
    uvec2 entries = uvec2(pair & 255u, pair >> 8);
    uint signs = with_parity(bits_of(p.high.x, 7u * octet, 7u));
    if (FORMAT == GPU_IQ3_S) {
        entries |= (uvec2(p.scale, p.scale >> 1) >> 2u * octet & 1u) << 8;
        signs = p.high.x >> 8u * octet;
    }
    return with_signs(uvec2(fours.at[entries.x], fours.at[entries.y]), signs);
}

uvec2 octet_of(Packed p, gpu_address codebook, uint octet)
{
    if (GPU_SERIAL(FORMAT) >= GPU_SERIAL(GPU_IQ1_S))
        return look_up_octet(p, codebook, octet);
    if (FORMAT == GPU_IQ4_NL || FORMAT == GPU_IQ4_XS || FORMAT == GPU_MXFP4)
        return uvec2(quartet_of_indices(p, 2u * octet), quartet_of_indices(p, 2u * octet + 1u));
    return uvec2(quartet_of_fields(p, 2u * octet), quartet_of_fields(p, 2u * octet + 1u));
}

vec2 odd(uint first, uint second)
{
    return vec2(2u * uvec2(first, second) + 1u);
}

vec2 steps_of(Packed p)
{
    const float super = unpackHalf2x16(p.super).x;
    switch (FORMAT) {
    case GPU_Q2_K:
        return super * vec2(p.scale & 15u, p.scale >> 8 & 15u);
    case GPU_Q3_K:
    case GPU_Q6_K:
        return super * signed_bytes(p.scale).xy;
    case GPU_Q4_K:
    case GPU_Q5_K:
    case GPU_IQ4_XS:
        return super * signed_bytes(p.scale).xx;
    case GPU_MXFP4: /* 2^(exponent - 127), halved to suit the doubled levels */
        return vec2(uintBitsToFloat(p.scale < 2u ? 1u << (21u + p.scale) : (p.scale - 1u) << 23));
    case GPU_IQ1_S:
        return super / 8.0 * odd(p.scale >> 12 & 7u, 0u).xx;
    case GPU_IQ1_M:
        return super / 8.0 * odd(p.scale & 7u, p.scale >> 3);
    case GPU_IQ2_XXS:
        return super / 8.0 * odd(p.low[1] >> 28, 0u).xx;
    case GPU_IQ2_XS:
    case GPU_IQ2_S:
        return super / 8.0 * odd(p.scale & 15u, p.scale >> 4);
    case GPU_IQ3_XXS:
        return super / 4.0 * odd(p.high.x >> 28, 0u).xx;
    case GPU_IQ3_S:
        return super * odd(p.scale >> 8, 0u).xx;
    default:
        return unpackHalf2x16(p.scale).xx;
    }
}

vec2 offsets_of(Packed p)
{
    if (FORMAT == GPU_Q2_K)
        return -unpackHalf2x16(p.super).y * vec2(p.scale >> 4 & 15u, p.scale >> 12);
    if (FORMAT == GPU_Q4_K || FORMAT == GPU_Q5_K)
        return -unpackHalf2x16(p.super).y * vec2(p.scale >> 8);
    return GPU_HAS(FORMAT, GPU_OFFSETS) ? unpackHalf2x16(p.scale).yy : vec2(0);
}

Group read_group(gpu_address row, uint group, uint groups, gpu_address codebook)
{
    const Packed p = fetch(row, group, groups);
    Group g;
    g.levels[0] = uvec4(octet_of(p, codebook, 0u), octet_of(p, codebook, 1u));
    g.levels[1] = uvec4(octet_of(p, codebook, 2u), octet_of(p, codebook, 3u));
    g.steps = steps_of(p);
    g.offsets = offsets_of(p);
    return g;
}

/* Weights 4i to 4i + 3. */
vec4 widen_quartet(Group g, uint i)
{
    return g.steps[i / 4u] * signed_bytes(g.levels[i / 4u][i % 4u]) + g.offsets[i / 4u];
}
