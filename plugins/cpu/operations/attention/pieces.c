#include "operations/attention/pieces.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "sdk/checked.h"

/* Pieces grow with the context, which keeps them few: 32 in 4,096 tokens, and 112 in 131,072. */
#define PIECES_PER_DOUBLING 16u

struct tokens piece_around(uint32_t token, uint32_t reach)
{
    uint32_t size = SPAN_TOKENS;
    while (2 * size <= tenon_min(token, reach) / PIECES_PER_DOUBLING)
        size *= 2;
    const uint32_t first = token & ~(size - 1);
    return (struct tokens){first, (uint32_t)tenon_min((uint64_t)first + size, UINT32_MAX)};
}

uint32_t pieces_touched(struct tokens tokens, uint32_t reach)
{
    uint32_t count = 0;
    for (uint32_t token = tokens.first; token < tokens.end; token = piece_around(token, reach).end)
        count++;
    return count;
}

/* A window that starts within its own length of the start ends within twice that. Later ones touch no more pieces,
 * except for one that they may straddle. */
uint32_t most_pieces(uint32_t length, uint32_t reach)
{
    const uint64_t twice = 2 * (uint64_t)reach;
    return pieces_touched((struct tokens){0, (uint32_t)tenon_min(length, twice)}, reach) + (length > twice);
}

/* The peak is finite, so that tokens which a query cannot see subtract no infinity from another. */
void partial_clear(struct partial *partial, size_t value_size)
{
    partial->peak = -FLT_MAX;
    partial->total = 0;
    memset(partial->sums, 0, value_size * sizeof(float));
}

void partial_fade(const struct kernels *kernels, struct partial *partial, float old_peak, size_t value_size)
{
    if (partial->peak > old_peak && partial->total > 0) {
        const float fading = expf(old_peak - partial->peak);
        kernels->scale(partial->sums, partial->sums, fading, value_size);
        partial->total *= fading;
    }
}

void partial_merge(const struct kernels *kernels, struct partial *whole, const struct partial *piece, size_t value_size)
{
    if (piece->total == 0)
        return;
    const float old_peak = whole->peak;
    whole->peak = piece->peak > old_peak ? piece->peak : old_peak;
    partial_fade(kernels, whole, old_peak, value_size);

    const float fading = piece->peak < old_peak ? expf(piece->peak - old_peak) : 1;
    kernels->add_scaled(whole->sums, piece->sums, fading, value_size);
    whole->total += fading * piece->total;
}
