#version 460
/* Norms, and rounding vectors to bytes. A workgroup takes a vector. */
#define ARGUMENTS gpu_norm
#include "common.glsl"

#include "sums.glsl"

shared float piece[MOST_THREADS * OCTET];

/* Anything that is not finite makes the group's step so, and with it every product of the vector. */
void round_group(uint first, uint place)
{
    uint most_bits = 0u;
    for (uint i = 0u; i < GPU_GROUP; i++)
        most_bits = max(most_bits, magnitude_bits(piece[first + i]));
    const float most = uintBitsToFloat(most_bits);
    const float inverse = most > 1e-35 ? 127.0 / most : 0.0;
    ivec2 sums = ivec2(0);
    for (uint quartet = 0u; quartet < GPU_GROUP / 4u; quartet++) {
        const uint i = first + 4u * quartet;
        const ivec4 levels = ivec4(roundEven(vec4(piece[i], piece[i + 1u], piece[i + 2u], piece[i + 3u]) * inverse));
        const uvec4 placed = (uvec4(levels) & 255u) << uvec4(0, 8, 16, 24);
        Words(a.levels).at[place * (GPU_GROUP / 4u) + quartet] = placed.x | placed.y | placed.z | placed.w;
        sums += (levels.x + levels.y + levels.z + levels.w) * ivec2(quartet < 4u, quartet >= 4u);
    }
    Pairs(a.scales).at[place] = uvec2(floatBitsToUint(most / 127.0), uint(sums.x) & 0xFFFFu | uint(sums.y) << 16);
}

void main()
{
    if (!find_place() || down >= row_count() * a.vectors)
        return;
    Floats x = Floats(vector_of(a.x, down, a.width));
    float mean = 0.0;
    float factor = 1.0;
    if (a.kind == GPU_LAYER_NORM) {
        for (uint i = THREAD; i < a.width; i += THREADS)
            mean += x.at[i];
        mean = sum_workgroup(mean) / float(a.width);
    }
    if (a.kind != GPU_NO_NORM) {
        float squares = 0.0;
        for (uint i = THREAD; i < a.width; i += THREADS)
            squares += (x.at[i] - mean) * (x.at[i] - mean);
        factor = 1.0 / sqrt(sum_workgroup(squares) / float(a.width) + a.epsilon);
    }

    /* Without a norm the pieces have nothing in common, and each has a workgroup. */
    const uint piece_width = THREADS * OCTET;
    for (uint first = across * piece_width; first < a.width; first += across_count * piece_width) {
        const uint count = min(a.width - first, piece_width);
        for (uint i = first + THREAD; i < first + count; i += THREADS) {
            float value = (x.at[i] - mean) * factor;
            if (present(a.weight))
                value *= Floats(a.weight).at[i];
            if (present(a.bias))
                value += Floats(a.bias).at[i];
            if (present(a.residual))
                value += Floats(a.residual).at[down * a.width + i];
            if (present(a.result))
                Floats(a.result).at[down * a.width + i] = value;
            piece[i - first] = value;
        }
        barrier();
        if (present(a.levels) && THREAD * GPU_GROUP < count)
            round_group(THREAD * GPU_GROUP, (down * a.width + first) / GPU_GROUP + THREAD);
        barrier();
    }
}
