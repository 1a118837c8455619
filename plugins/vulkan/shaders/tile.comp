#version 460
/* A tile by dot products. Weights are unpacked into shared memory once for all its slots, and each thread multiplies
 * four rows by four slots. */
#include "tiles.glsl"

const uint SPAN = 4u;
const uint ROW_THREADS = TILE_ROWS / SPAN;

/* A stage has two pieces of each line: groups, or octets of floats. The lines are the rows, and then the slots. */
const uint PIECES = MOST_THREADS / TILE_ROWS;
const uint LINES = TILE_ROWS + TILE_SLOTS;

shared uvec4 stage[PIECES][2][LINES];
shared uvec4 scales[PIECES][LINES];

void stage_octet(uint piece, uint line, Octet octet)
{
    stage[piece][0][line] = floatBitsToUint(octet.low);
    stage[piece][1][line] = floatBitsToUint(octet.high);
}

void bring_weights(gpu_address row, uint index, uint count)
{
    const uint piece = THREAD % PIECES;
    const uint line = THREAD / PIECES;
    if (!GPU_IS_QUANTISED(FORMAT)) {
        stage_octet(piece, line, load_octet(FORMAT, IS_WHOLE, row, index, a.columns));
        return;
    }
    const Group g = read_group(row, index, count, a.codebook);
    stage[piece][0][line] = g.levels[0];
    stage[piece][1][line] = g.levels[1];
    scales[piece][line] = floatBitsToUint(vec4(g.steps, g.offsets));
}

void bring_vector(uint vector, uint index)
{
    const uint piece = THREAD % PIECES;
    const uint line = TILE_ROWS + THREAD / PIECES;
    if (!GPU_IS_QUANTISED(FORMAT)) {
        stage_octet(piece, line, load_octet(GPU_F32, IS_WHOLE, vector_of(a.x, vector, a.columns), index, a.columns));
        return;
    }
    const Rounded x = read_rounded(vector, index);
    stage[piece][0][line] = x.levels[0];
    stage[piece][1][line] = x.levels[1];
    scales[piece][line].xy = x.scale;
}

Group staged_row(uint piece, uint line)
{
    const vec4 numbers = GPU_IS_QUANTISED(FORMAT) ? uintBitsToFloat(scales[piece][line]) : vec4(0);
    return Group(uvec4[](stage[piece][0][line], stage[piece][1][line]), numbers.xy, numbers.zw);
}

float multiply_pieces(Group w, Rounded x)
{
    if (GPU_IS_QUANTISED(FORMAT))
        return dot_group(w, x);
    return dot(uintBitsToFloat(w.levels[0]), uintBitsToFloat(x.levels[0])) +
           dot(uintBitsToFloat(w.levels[1]), uintBitsToFloat(x.levels[1]));
}

void main()
{
    if (!find_tile())
        return;
    const uint count = GPU_IS_QUANTISED(FORMAT) ? a.columns / GPU_GROUP : divide_up(a.columns, OCTET);
    const gpu_address row = weights_of(expert, THREAD / PIECES);
    const uint vector = tile_slot(THREAD / PIECES) / a.vector_slots;
    const uint own_row = THREAD % ROW_THREADS;
    const uint own_slot = THREAD / ROW_THREADS * SPAN;

    vec4 sums[SPAN] = vec4[](vec4(0), vec4(0), vec4(0), vec4(0));
    for (uint first = 0u; first < count; first += PIECES) {
        const uint index = min(first + THREAD % PIECES, count - 1u);
        bring_weights(row, index, count);
        if (THREAD < TILE_SLOTS * PIECES)
            bring_vector(vector, index);
        barrier();
        [[dont_unroll]] for (uint piece = 0u; piece < min(PIECES, count - first) && own_slot < slot_count; piece++) {
            Group rows[SPAN];
            [[unroll]] for (uint r = 0u; r < SPAN; r++)
                rows[r] = staged_row(piece, own_row + r * ROW_THREADS);
            [[unroll]] for (uint s = 0u; s < SPAN; s++) {
                const uint line = TILE_ROWS + own_slot + s;
                const Rounded x = Rounded(uvec4[](stage[piece][0][line], stage[piece][1][line]), scales[piece][line].xy);
                [[unroll]] for (uint r = 0u; r < SPAN; r++)
                    sums[s][r] += multiply_pieces(rows[r], x);
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0u; i < SPAN * SPAN; i++)
        results[(own_slot + i / SPAN) * TILE_ROWS + own_row + i % SPAN * ROW_THREADS] = sums[i / SPAN][i % SPAN];
    finish_tile();
}
