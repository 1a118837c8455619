#version 460
/* The delta rule. The columns of a head's matrix don't meet, so a thread keeps one through all of a sequence's rows. */
#define ARGUMENTS gpu_delta
#include "common.glsl"

#include "functions.glsl"
#include "step.glsl"

layout(constant_id = CONSTANT_FIRST) const uint KEY_SIZE = 128u;
const uint QUADS = (KEY_SIZE + 3u) / 4u;

/* Of each row, the key and then the query. */
shared vec4 units[DELTA_ROWS * 2u * QUADS];

vec4 own[QUADS];
uint head;
uint column;

/* A subgroup takes a vector. */
void bring_rows(uint first, uint count)
{
    for (uint index = gl_SubgroupID; index < 2u * count; index += gl_NumSubgroups) {
        const uint vector = (first + index / 2u) * a.key_heads + head % a.key_heads;
        Floats x = Floats(vector_of(index % 2u == 0u ? a.keys : a.queries, vector, KEY_SIZE));
        float squares = 0.0;
        for (uint quad = LANE; quad < QUADS; quad += gl_SubgroupSize) {
            vec4 part;
            [[unroll]] for (uint i = 0u; i < 4u; i++)
                part[i] = 4u * quad + i < KEY_SIZE ? x.at[4u * quad + i] : 0.0;
            units[index * QUADS + quad] = part;
            squares += dot(part, part);
        }
        const float factor = (index % 2u == 0u ? 1.0 : a.scale) / sqrt(subgroupAdd(squares) + a.epsilon);
        for (uint quad = LANE; quad < QUADS; quad += gl_SubgroupSize)
            units[index * QUADS + quad] *= factor;
    }
}

Floats column_in(uint slot)
{
    return Floats(vector_of(item_of(a.slots, slot), head * KEY_SIZE * a.value_size + column, 1u));
}

void take_row(uint row, uint index)
{
    const uint place = row * a.value_heads + head;
    const float decay = exponential(Floats(a.decays).at[place]);
    vec4 sums = vec4(0);
    [[unroll]] for (uint quad = 0u; quad < QUADS; quad++)
        sums += own[quad] * units[2u * index * QUADS + quad];
    const float value = Floats(a.values).at[place * a.value_size + column];
    const float delta = Floats(a.betas).at[place] * (value - decay * dot(sums, vec4(1)));
    sums = vec4(0);
    [[unroll]] for (uint quad = 0u; quad < QUADS; quad++) {
        own[quad] = decay * own[quad] + delta * units[2u * index * QUADS + quad];
        sums += own[quad] * units[(2u * index + 1u) * QUADS + quad];
    }
    Floats(a.result).at[place * a.value_size + column] = dot(sums, vec4(1));
}

void leave_in(uvec2 slots)
{
    [[dont_unroll]] for (; slots != uvec2(GPU_NOWHERE); slots = uvec2(slots.y, GPU_NOWHERE)) {
        if (slots.x == GPU_NOWHERE)
            continue;
        Floats to = column_in(slots.x);
        [[unroll]] for (uint i = 0u; i < KEY_SIZE; i++)
            to.at[i * a.value_size] = own[i / 4u][i % 4u];
    }
}

void main()
{
    if (!find_place() || down >= step_word(a.step.sequence_count))
        return;
    head = across % a.value_heads;
    column = across / a.value_heads * THREADS + THREAD;
    [[unroll]] for (uint quad = 0u; quad < QUADS; quad++)
        own[quad] = vec4(0);
    const uint past = step_word(a.step.read_slots + down);
    if (past != GPU_NOWHERE && column < a.value_size) {
        Floats from = column_in(past);
        [[unroll]] for (uint i = 0u; i < KEY_SIZE; i++)
            own[i / 4u][i % 4u] = from.at[i * a.value_size];
    }

    const uint end = step_word(a.step.starts + down + 1u);
    for (uint first = step_word(a.step.starts + down); first < end; first += DELTA_ROWS) {
        const uint count = min(end - first, DELTA_ROWS);
        bring_rows(first, count);
        barrier();
        [[dont_unroll]] for (uint row = first; row < first + count && column < a.value_size; row++) {
            take_row(row, row - first);
            leave_in(uvec2(row + 1u == end ? step_word(a.step.write_slots + down) : GPU_NOWHERE,
                           step_word(a.step.row_slots + row)));
        }
        barrier();
    }
}
