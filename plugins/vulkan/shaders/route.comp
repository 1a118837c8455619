#version 460
/* Choosing a row's experts, and weighing them. The first subgroup of a workgroup takes a row. */
#define ARGUMENTS gpu_route
#include "common.glsl"

#include "functions.glsl"
#include "keys.glsl"

void choose_experts(Words scores, Words ids)
{
    uvec2 previous = uvec2(0);
    for (uint rank = 0u; rank < a.choices; rank++) {
        uvec2 best = uvec2(0);
        for (uint id = LANE; id < a.experts; id += gl_SubgroupSize) {
            const uvec2 key = key_of(scores.at[id], id);
            if ((rank == 0u || is_below(key, previous)) && is_below(best, key))
                best = key;
        }
        previous.x = subgroupMax(best.x);
        previous.y = subgroupMax(best.x == previous.x ? best.y : 0u);
        if (rank % gl_SubgroupSize == LANE) /* the lane that will read it back */
            ids.at[rank] = ~previous.y;
    }
}

float score_of(uint i, bool is_rank)
{
    const uint id = is_rank ? checked_id(Words(a.ids).at[down * a.choices + i], a.experts) : i;
    return Floats(a.scores).at[down * a.experts + id];
}

void main()
{
    if (!find_place() || down >= row_count() || gl_SubgroupID > 0u)
        return;
    if (a.makes_ids != 0u)
        choose_experts(Words(vector_of(a.scores, down, a.experts)), Words(vector_of(a.ids, down, a.choices)));
    if (!present(a.weights))
        return;

    const bool among_chosen = a.renormalizes != 0u;
    const uint rivals = among_chosen ? a.choices : a.experts;
    float highest = LOWEST;
    for (uint i = LANE; i < rivals; i += gl_SubgroupSize)
        highest = max(highest, score_of(i, among_chosen));
    highest = subgroupMax(highest);
    float total = 0.0;
    for (uint i = LANE; i < rivals; i += gl_SubgroupSize)
        total += exponential(score_of(i, among_chosen) - highest);
    total = subgroupAdd(total);
    for (uint rank = LANE; rank < a.choices; rank += gl_SubgroupSize)
        Floats(a.weights).at[down * a.choices + rank] = exponential(score_of(rank, true) - highest) / total;
}
