#version 460
/* Merging the splits of attention. A workgroup takes a query. */
#include "attending.glsl"

void main()
{
    if (!find_place() || down >= row_count() * a.heads)
        return;
    float highest = LOWEST;
    for (uint split = 0u; split < a.splits; split++)
        highest = max(highest, Floats(partial_of(down, split)).at[0]);
    for (uint i = THREAD; i < a.cache.value_size; i += THREADS) {
        vec2 sums = vec2(0);
        for (uint split = 0u; split < a.splits; split++) {
            Floats partial = Floats(partial_of(down, split));
            sums += share_of(partial.at[0] - highest) * vec2(partial.at[1], partial.at[2u + i]);
        }
        Floats(a.result).at[down * a.cache.value_size + i] = sums.y * final_factor(down, highest, sums.x);
    }
}
