#version 460
/* Normalising, rotating and caching heads. A workgroup takes one head of one row. */
#define ARGUMENTS gpu_heads
#include "common.glsl"

#include "cache.glsl"
#include "sums.glsl"

shared float prepared[GPU_MOST_HEAD_SIZE];
shared float steps[GPU_MOST_HEAD_SIZE / GPU_GROUP];

gpu_stream stream;

/* The fraction of a turn, in 32 bits. Angles reach millions of radians, so this multiplies integers by 2^64 / 2 pi. */
uint turn_of(float angle)
{
    const uint bits = floatBitsToUint(angle);
    const uint significand = bits & 0x7FFFFFu | 0x800000u;
    uvec3 product;
    uint middle;
    uint carry;
    umulExtended(significand, 0x9391054Au, middle, product.x);
    umulExtended(significand, 0x28BE60DBu, product.z, product.y);
    product.y = uaddCarry(product.y, middle, carry);
    product.z += carry;

    const uint shift = 182u - min(bits_of(bits, 23u, 8u), 182u);
    const uvec2 words = shift < 32u ? product.xy : shift < 64u ? product.yz : uvec2(shift < 96u ? product.z : 0u, 0u);
    const uint turn = words.x >> shift % 32u | words.y << 1 << (31u - shift % 32u);
    return bits >> 31 != 0u ? -turn : turn;
}

/* By Taylor's series, from the nearest quarter turn. */
vec2 cosine_and_sine(float angle)
{
    const uint turn = turn_of(angle);
    const uint quarter = (turn + 0x20000000u) >> 30;
    const float x = float(int(turn - (quarter << 30))) * 1.46291808e-9;
    vec2 sums = vec2(1.0);
    [[unroll]] for (int n = 10; n > 0; n -= 2)
        sums = 1.0 - sums * x * x * (1.0 / vec2(n * (n - 1), n * (n + 1)));
    sums.y *= x;
    const vec2 turned = quarter % 2u == 0u ? sums : vec2(-sums.y, sums.x);
    return quarter >= 2u ? -turned : turned;
}

float weighted(Floats x, uint i)
{
    return present(stream.weight) ? x.at[i] * Floats(stream.weight).at[i] : x.at[i];
}

float rotated(Floats x, uint i)
{
    if (i >= 2u * stream.pairs)
        return weighted(x, i);
    const bool is_adjacent = stream.is_adjacent != 0u;
    const bool is_second = is_adjacent ? i % 2u == 1u : i >= stream.pairs;
    const uint pair = is_adjacent ? i / 2u : is_second ? i - stream.pairs : i;
    const uint gap = is_adjacent ? 1u : stream.pairs;
    const uint axis = present(stream.axes) ? min(uint(Floats(stream.axes).at[pair]), stream.axis_count - 1u) : 0u;
    const float position = float(int(Words(stream.positions).at[down * stream.axis_count + axis]));
    const vec2 rotation = cosine_and_sine(position * Floats(stream.frequencies).at[pair]);
    const float partner = weighted(x, is_second ? i - gap : i + gap);
    return stream.magnitude * (weighted(x, i) * rotation.x + (is_second ? partner : -partner) * rotation.y);
}

/* To the nearest, ties to even, which packHalf2x16() does not promise. `x` is within the range of F16, or NaN. */
uint half_of(float x)
{
    const uint sign = floatBitsToUint(x) >> 16 & 0x8000u;
    const uint magnitude = magnitude_bits(x);
    if (is_nan(x))
        return 0x7E00u;
    if (magnitude < 0x38800000u)
        return sign | uint(roundEven(abs(x) * 16777216.0));
    return sign | ((magnitude + 0xFFFu + (magnitude >> 13 & 1u) >> 13) - (112u << 10));
}

float step_of_block(uint block)
{
    float extreme = 0.0;
    for (uint i = block * GPU_GROUP; i < (block + 1u) * GPU_GROUP; i++)
        extreme = magnitude_bits(prepared[i]) > magnitude_bits(extreme) ? prepared[i] : extreme;
    precise const float step = FORMAT == GPU_Q8_0 ? abs(extreme) / 127.0 : extreme / -8.0;
    return step;
}

uint level_of(uint i)
{
    const float step = steps[i / GPU_GROUP];
    precise const float inverse = abs(step) >= 1.17549435e-38 ? 1.0 / step : 0.0;
    precise const float count = prepared[i] * inverse;
    if (FORMAT == GPU_Q8_0)
        return uint(int(trunc(count) + trunc(2.0 * (count - trunc(count))))) & 255u;
    precise const float raised = count + 8.5;
    return uint(clamp(int(raised), 0, 15));
}

/* As docs/ops.md says. */
void write_quantised(gpu_address row)
{
    const uint blocks = divide_up(stream.size, GPU_GROUP);
    for (uint block = THREAD; block < blocks; block += THREADS)
        steps[block] = step_of_block(block);
    barrier();
    for (uint i = 2u * THREAD; i < blocks; i += 2u * THREADS)
        cached_steps(row, stream.size).at[i / 2u] = half_of(steps[i]) | half_of(steps[min(i + 1u, blocks - 1u)]) << 16;
    const uint word_levels = FORMAT == GPU_Q8_0 ? 4u : 8u;
    for (uint word = THREAD; word * word_levels < blocks * GPU_GROUP; word += THREADS) {
        uint levels = 0u;
        for (uint i = 0u; i < word_levels; i++)
            levels |= level_of(word * word_levels + i) << (i % 4u * 8u + i / 4u * 4u);
        Words(row).at[word] = levels;
    }
}

void write_cached(gpu_address row)
{
    const uint padded = divide_up(stream.size, OCTET) * OCTET;
    if (GPU_IS_QUANTISED(FORMAT)) {
        write_quantised(row);
    } else if (FORMAT == GPU_F32) {
        for (uint i = THREAD; i < padded; i += THREADS)
            Floats(row).at[i] = prepared[i];
    } else {
        for (uint i = THREAD; i < padded / 2u; i += THREADS)
            Words(row).at[i] = half_of(prepared[2u * i]) | half_of(prepared[2u * i + 1u]) << 16;
    }
}

void main()
{
    if (!find_place() || down >= row_count())
        return;
    uint head = across;
    stream = a.streams[0];
    [[unroll]] for (uint i = 1u; i < GPU_MOST_STREAMS; i++) {
        if (head >= stream.heads) {
            head -= stream.heads;
            stream = a.streams[i];
        }
    }
    const uint vector = down * stream.heads + head;
    Floats x = Floats(vector_of(stream.x, vector, stream.size));
    float factor = 1.0;
    if (stream.is_normalised != 0u) {
        float squares = 0.0;
        for (uint i = THREAD; i < stream.size; i += THREADS)
            squares += x.at[i] * x.at[i];
        factor = 1.0 / sqrt(sum_workgroup(squares) / float(stream.size) + stream.epsilon);
    }

    for (uint i = THREAD; i < divide_up(stream.size, GPU_GROUP) * GPU_GROUP; i += THREADS) {
        const float element = i < stream.size ? rotated(x, i) * factor : 0.0;
        if (stream.target != GPU_TO_VALUE)
            prepared[i] = FORMAT == GPU_F32 ? element : saturate(element, F16_MAX);
        else if (i < stream.size)
            Floats(stream.result).at[vector * stream.size + i] = element;
    }
    barrier();
    if (stream.target == GPU_TO_VALUE)
        return;
    const CacheRows rows = find_token(step_word(a.step.sequences + down), step_word(a.step.indices + down), head);
    write_cached(stream.target == GPU_TO_KEYS ? rows.key : rows.value);
}
