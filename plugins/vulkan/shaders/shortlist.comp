#version 460
/* One round of a shortlist. A score that is not finite wins every round, which is how the last one learns of it. */
#define ARGUMENTS gpu_shortlist
#include "common.glsl"

#include "keys.glsl"

const uvec2 NOT_FINITE = uvec2(0xFFFFFFFFu);
const uint NAN_BITS = 0x7FC00000u;

shared uvec2 keys[GPU_SHORTLIST_PIECE];

/* A bitonic sort of `count` keys, a power of two, the greatest first. */
void sort_keys(uint count)
{
    for (uint run = 2u; run <= count; run *= 2u) {
        for (uint gap = run / 2u; gap > 0u; gap /= 2u) {
            barrier();
            for (uint pair = THREAD; pair < count / 2u; pair += THREADS) {
                const uint left = 2u * pair - (pair & (gap - 1u));
                const uvec2 first = keys[left];
                const uvec2 second = keys[left + gap];
                if (is_below(first, second) == ((left & run) == 0u)) {
                    keys[left] = second;
                    keys[left + gap] = first;
                }
            }
        }
    }
    barrier();
}

uvec2 entrant(Words scores, uint index)
{
    if (present(a.entrants))
        return Pairs(a.entrants).at[down * a.entrant_count + index];
    const uint bits = scores.at[index];
    return bits_of(bits, 23u, 8u) == 255u ? NOT_FINITE : key_of(bits, index);
}

void main()
{
    if (!find_place() || down >= row_count())
        return;
    Words scores = Words(vector_of(a.scores, down, a.score_count));
    const uint first = across * GPU_SHORTLIST_PIECE;
    const uint count = min(a.entrant_count - first, GPU_SHORTLIST_PIECE);
    const uint padded = 1u << (findMSB(max(count, a.k) - 1u) + 1);
    for (uint i = THREAD; i < padded; i += THREADS)
        keys[i] = i < count ? entrant(scores, first + i) : uvec2(0);
    sort_keys(padded);

    for (uint rank = THREAD; rank < a.k; rank += THREADS) {
        if (present(a.winners)) {
            Pairs(a.winners).at[(down * a.piece_count + across) * a.k + rank] = keys[rank];
            continue;
        }
        const bool are_finite = keys[0] != NOT_FINITE;
        const uint id = are_finite ? ~keys[rank].y : 0u;
        Words(a.result).at[2u * down * a.k + rank] = are_finite ? scores.at[id] : NAN_BITS;
        Words(a.result).at[(2u * down + 1u) * a.k + rank] = are_finite ? floatBitsToUint(float(id)) : NAN_BITS;
    }
}
