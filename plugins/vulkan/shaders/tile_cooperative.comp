#version 460
/* A tile by cooperative matrices of F16, which are summed in F32. Each slot's activations are scaled into its range. */
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

#include "tiles.glsl"

layout(constant_id = CONSTANT_SECOND) const uint SIDE = 16u;
layout(constant_id = CONSTANT_THIRD) const uint OWN_CELLS = 2u; /* of the result, for each subgroup */

const uint STAGE_GROUPS = MOST_THREADS / TILE_ROWS;
const uint STRIDE = STAGE_GROUPS * GPU_GROUP / 2u + 4u; /* in words, with padding against bank conflicts */
const uint CELLS_DOWN = TILE_ROWS / SIDE;
const float GREATEST_ACTIVATION = 16384.0;

/* The rows, and then the slots. */
shared uint stage[(TILE_ROWS + TILE_SLOTS) * STRIDE];
shared uint greatest[TILE_SLOTS]; /* as magnitude_bits() */

void stage_quartet(uint line, uint i, vec4 numbers)
{
    const uint place = line * STRIDE + THREAD % STAGE_GROUPS * (GPU_GROUP / 2u) + 2u * i;
    stage[place] = packHalf2x16(numbers.xy);
    stage[place + 1u] = packHalf2x16(numbers.zw);
}

/* Past the end of the row it brings zeros. */
void bring_floats(uint format, gpu_address row, uint line, uint group, float factor)
{
    for (uint i = 0u; i < GPU_GROUP / OCTET; i++) {
        const Octet octet = load_octet(format, IS_WHOLE, row, group * (GPU_GROUP / OCTET) + i, a.columns);
        stage_quartet(line, 2u * i, octet.low * factor);
        stage_quartet(line, 2u * i + 1u, octet.high * factor);
    }
}

void bring_stage(gpu_address row, uint vector, uint group, float factor)
{
    const uint line = THREAD / STAGE_GROUPS;
    if (!GPU_IS_QUANTISED(FORMAT)) {
        bring_floats(FORMAT, row, line, group, 1.0);
        if (line < TILE_SLOTS)
            bring_floats(GPU_F32, vector_of(a.x, vector, a.columns), TILE_ROWS + line, group, factor);
        return;
    }
    const uint groups = a.columns / GPU_GROUP;
    const Group g = read_group(row, min(group, groups - 1u), groups, a.codebook);
    [[unroll]] for (uint i = 0u; i < 8u; i++)
        stage_quartet(line, i, widen_quartet(g, i));
    if (line >= TILE_SLOTS)
        return;
    const Rounded x = read_rounded(vector, min(group, groups - 1u));
    const float step = group < groups ? uintBitsToFloat(x.scale.x) * factor : 0.0;
    [[unroll]] for (uint i = 0u; i < 8u; i++)
        stage_quartet(TILE_ROWS + line, i, signed_bytes(x.levels[i / 4u][i % 4u]) * step);
}

void measure_slots()
{
    if (THREAD < TILE_SLOTS)
        greatest[THREAD] = magnitude_bits(1e-30);
    barrier();
    const uint slot = THREAD % TILE_SLOTS;
    const uint count = GPU_IS_QUANTISED(FORMAT) ? a.columns / GPU_GROUP : a.columns;
    const uint first = tile_slot(slot) / a.vector_slots * count;
    uint most = 0u;
    for (uint i = THREAD / TILE_SLOTS; i < count; i += MOST_THREADS / TILE_SLOTS) {
        const float x = GPU_IS_QUANTISED(FORMAT) ? 127.0 * Floats(a.scales).at[2u * (first + i)] : Floats(a.x).at[first + i];
        most = max(most, magnitude_bits(x));
    }
    atomicMax(greatest[slot], most, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
    barrier();
}

void main()
{
    if (!find_tile())
        return;
    measure_slots();
    const gpu_address row = weights_of(expert, THREAD / STAGE_GROUPS);
    const uint own_slot = THREAD / STAGE_GROUPS % TILE_SLOTS;
    const uint vector = tile_slot(own_slot) / a.vector_slots;
    const float factor = GREATEST_ACTIVATION / uintBitsToFloat(greatest[own_slot]);

    coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator> sums[OWN_CELLS];
    [[unroll]] for (uint i = 0u; i < OWN_CELLS; i++)
        sums[i] = coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>(0.0);
    for (uint first = 0u; first * GPU_GROUP < a.columns; first += STAGE_GROUPS) {
        bring_stage(row, vector, first + THREAD % STAGE_GROUPS, factor);
        barrier();
        for (uint word = 0u; word < STAGE_GROUPS * GPU_GROUP / 2u; word += SIDE / 2u) {
            [[unroll]] for (uint i = 0u; i < OWN_CELLS; i++) {
                const uint cell = gl_SubgroupID * OWN_CELLS + i;
                coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA> rows;
                coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB> slots;
                coopMatLoad(rows, stage, cell % CELLS_DOWN * SIDE * STRIDE + word, STRIDE, gl_CooperativeMatrixLayoutRowMajor);
                coopMatLoad(slots, stage, (TILE_ROWS + cell / CELLS_DOWN * SIDE) * STRIDE + word, STRIDE,
                            gl_CooperativeMatrixLayoutColumnMajor);
                sums[i] = coopMatMulAdd(rows, slots, sums[i]);
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0u; i < OWN_CELLS; i++) {
        const uint cell = gl_SubgroupID * OWN_CELLS + i;
        coopMatStore(sums[i], results, (cell / CELLS_DOWN * TILE_ROWS + cell % CELLS_DOWN) * SIDE, TILE_ROWS,
                     gl_CooperativeMatrixLayoutColumnMajor);
    }
    barrier();
    for (uint i = THREAD; i < TILE_SLOTS * TILE_ROWS; i += MOST_THREADS)
        results[i] *= uintBitsToFloat(greatest[i / TILE_ROWS]) / GREATEST_ACTIVATION;
    finish_tile();
}
