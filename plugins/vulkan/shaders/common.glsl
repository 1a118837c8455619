/* Memory, and a workgroup's place. Everything is read as 32-bit words, so no device needs smaller types. */
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_KHR_shader_subgroup_arithmetic : require

#include "geometry.h"
#include "sdk/gpu/arguments.h"

layout(local_size_x_id = CONSTANT_THREADS) in;
layout(constant_id = CONSTANT_FORMAT) const uint FORMAT = GPU_F32;

#define THREADS gl_WorkGroupSize.x
#define THREAD gl_LocalInvocationIndex
#define LANE gl_SubgroupInvocationID

layout(std430, binding = 0) uniform Arguments
{
    ARGUMENTS arguments[1];
};

layout(push_constant) uniform Grid
{
    uint down_count;
    uint across_count;
    uint zero;
};

/* Mesa 22's lavapipe compiles a shader again, at every dispatch, for the uniforms that it finds at fixed places. */
layout(constant_id = CONSTANT_IS_LAVAPIPE) const bool IS_LAVAPIPE = false;
#define a arguments[IS_LAVAPIPE ? zero : 0u]

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words
{
    uint at[];
};

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pairs
{
    uvec2 at[];
};

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quads
{
    uvec4 at[];
};

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Floats
{
    float at[];
};

const uint EACH_BYTE = 0x01010101u;
const uint OCTET = 8u;
const float F16_MAX = 65504.0;
const float LOWEST = -3.0e38; /* drivers need not keep infinities */

/* Each dimension of a dispatch is short, so the host folds its grid of two into them. */
uint down;
uint across;

/* False for a workgroup that only fills up the dispatch. */
bool find_place()
{
    const uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    down = index % down_count;
    across = index / down_count;
    return across < across_count;
}

uint row_count()
{
    return Words(a.head.row_count).at[0];
}

bool present(gpu_address address)
{
    return (address.x | address.y) != 0u;
}

/* Some drivers load from an address that all threads share even on the side of a branch that none takes. So what is
 * absent is never read from: a harmless word is. */
uint word_or(gpu_address address, uint index, uint otherwise)
{
    const uint word = Words(present(address) ? address : a.head.row_count).at[present(address) ? index : 0u];
    return present(address) ? word : otherwise;
}

float float_or(gpu_address address, uint index, float otherwise)
{
    return uintBitsToFloat(word_or(address, index, floatBitsToUint(otherwise)));
}

gpu_address moved(gpu_address address, uint bytes)
{
    const uint low = address.x + bytes;
    return gpu_address(low, address.y + uint(low < bytes));
}

/* No allocation exceeds 4 GiB, so neither does this product. */
gpu_address vector_of(gpu_address base, uint index, uint width)
{
    return moved(base, index * width * 4u);
}

gpu_address item_of(gpu_array array, uint index)
{
    if (array.slab_items == 0u)
        return moved(array.base, index * array.stride);
    return moved(Pairs(array.base).at[array.slab_items == 0u ? 0u : index / array.slab_items], index % array.slab_items * array.stride);
}

uint divide_up(uint dividend, uint divisor)
{
    return (dividend + divisor - 1u) / divisor;
}

uint bits_of(uint word, uint first, uint count)
{
    return word >> first & ((1u << count) - 1u);
}

/* An id that is out of range is reported to the host, and counts as 0. */
uint checked_id(uint id, uint bound)
{
    if (id < bound)
        return id;
    Pairs(a.head.stray).at[0] = uvec2(id, a.head.node);
    return 0u;
}

/* As integers, magnitudes keep their order and NaN is the greatest. */
uint magnitude_bits(float x)
{
    return floatBitsToUint(x) & 0x7FFFFFFFu;
}

bool is_nan(float x)
{
    return magnitude_bits(x) > 0x7F800000u;
}

float saturate(float x, float limit)
{
    return is_nan(x) ? x : clamp(x, -limit, limit);
}

vec4 signed_bytes(uint word)
{
    return vec4(ivec4(uvec4(word) << uvec4(24, 16, 8, 0)) >> 24);
}

struct Octet {
    vec4 low;
    vec4 high;
};

float dot_octets(Octet left, Octet right)
{
    return dot(left.low, right.low) + dot(left.high, right.high);
}

vec2 widen_pair(uint format, uint word)
{
    return format == GPU_F16 ? unpackHalf2x16(word) : uintBitsToFloat(uvec2(word << 16, word & 0xFFFF0000u));
}

/* From an aligned row of F32, F16 or BF16. */
Octet load_whole_octet(uint format, gpu_address row, uint index)
{
    if (format == GPU_F32)
        return Octet(uintBitsToFloat(Quads(row).at[2u * index]), uintBitsToFloat(Quads(row).at[2u * index + 1u]));
    const uvec4 words = Quads(row).at[index];
    return Octet(vec4(widen_pair(format, words.x), widen_pair(format, words.y)),
                 vec4(widen_pair(format, words.z), widen_pair(format, words.w)));
}

/* A row of halves may start in the middle of a word. */
float load_element(uint format, gpu_address row, uint index)
{
    if (format == GPU_F32)
        return Floats(row).at[index];
    const uint place = index + (row.x >> 1 & 1u);
    const vec2 pair = widen_pair(format, Words(gpu_address(row.x & ~3u, row.y)).at[place / 2u]);
    return place % 2u == 0u ? pair.x : pair.y;
}

/* From a dense row, which `is_whole` if it is whole octets. What lies past its end reads as zeros. */
Octet load_octet(uint format, bool is_whole, gpu_address row, uint index, uint width)
{
    Octet octet = Octet(vec4(0), vec4(0));
    if (is_whole) {
        if (index * OCTET < width)
            octet = load_whole_octet(format, row, index);
        return octet;
    }
    [[dont_unroll]] for (uint i = 0u; i < OCTET && index * OCTET + i < width; i++) {
        const vec4 placed = vec4(load_element(format, row, index * OCTET + i));
        octet.low = mix(octet.low, placed, equal(uvec4(i), uvec4(0, 1, 2, 3)));
        octet.high = mix(octet.high, placed, equal(uvec4(i), uvec4(4, 5, 6, 7)));
    }
    return octet;
}
