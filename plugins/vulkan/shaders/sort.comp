#version 460
/* A counting sort of slots by their experts, in one workgroup. No result depends on the order within an expert. */
#define ARGUMENTS gpu_sort
#include "common.glsl"

shared uint counts[GPU_MOST_EXPERTS];
shared uint places[GPU_MOST_EXPERTS];

uint expert_of(uint slot)
{
    return checked_id(Words(a.ids).at[slot], a.experts);
}

void main()
{
    const uint slots = row_count() * a.row_slots;
    for (uint expert = THREAD; expert < a.experts; expert += THREADS)
        counts[expert] = 0u;
    barrier();
    for (uint slot = THREAD; slot < slots; slot += THREADS)
        atomicAdd(counts[expert_of(slot)], 1u);
    barrier();

    uint place = 0u;
    uint tiles_before = 0u;
    uint earlier = 0u;
    for (uint expert = THREAD; expert < a.experts; expert += THREADS) {
        for (; earlier < expert; earlier++) {
            place += counts[earlier];
            tiles_before += divide_up(counts[earlier], TILE_SLOTS);
        }
        places[expert] = place;
        uint tile = tiles_before;
        for (uint done = 0u; done < counts[expert]; done += TILE_SLOTS)
            Quads(a.tiles).at[++tile] = uvec4(expert, place + done, min(counts[expert] - done, TILE_SLOTS), 0);
        if (expert == a.experts - 1u)
            Words(a.tiles).at[0] = tile;
    }
    barrier();
    for (uint slot = THREAD; slot < slots; slot += THREADS)
        Words(a.order).at[atomicAdd(places[expert_of(slot)], 1u)] = slot;
}
