#include "matmul_inputs.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "support/random.h"

static void draw_block(uint64_t *seed, enum weights_kind kind, uint32_t bytes, unsigned char *block)
{
    for (uint32_t i = 0; i < bytes; i++)
        block[i] = (unsigned char)random_bits(seed);
    if (kind == WEIGHTS_EXTREME && bytes > 8) {
        /* Scales lie in a block's first or last four bytes, which sometimes stay random. */
        static const unsigned char extremes[] = {0x00, 0xFF, 0x80, 0x7F, 0x77};
        const uint32_t first = random_below(seed, 5);
        memset(block + first, extremes[random_below(seed, sizeof extremes)], bytes - first - random_below(seed, 5));
    }
}

static bool is_fit(enum weights_kind kind, const float *weights, uint32_t count)
{
    float largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!isfinite(weights[i]))
            return false;
        largest = fmaxf(largest, fabsf(weights[i]));
    }
    return kind == WEIGHTS_EXTREME ? largest > 1e-12F && largest < 1e9F : largest > 0.125F && largest < 8;
}

/* Draws each block until it decodes to fit values, and so needs to know no format. */
void make_weights(uint64_t *seed, enum weights_kind kind, const tenon_type *type, size_t count, unsigned char *blocks,
                  float *weights)
{
    for (size_t i = 0; i < count / type->block_weights; i++) {
        unsigned char *block = blocks + i * type->block_bytes;
        float *decoded = weights + i * type->block_weights;
        do {
            draw_block(seed, kind, type->block_bytes, block);
            type->decode(block, 1, decoded);
        } while (!is_fit(kind, decoded, type->block_weights));
    }
}

void make_activations(uint64_t *seed, enum activations_kind kind, size_t count, float *x)
{
    float scale = 1;
    for (size_t i = 0; i < count; i++) {
        if (i % 256 == 0)
            scale = ldexpf(random_below(seed, 2) ? 1 : -1, (int)random_below(seed, 3) - 7);
        if (kind == ACTIVATIONS_RANDOM)
            x[i] = 127 * scale * random_signed(seed);
        else if (kind == ACTIVATIONS_EXTREME)
            x[i] = 127 * scale * 0x1p30F;
        else
            x[i] = scale * (i % 32 == i / 32 % 32 ? 127 : (float)random_below(seed, 255) - 127);
    }
}
