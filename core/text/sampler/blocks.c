#include "text/sampler/blocks.h"

#include <math.h>
#include <string.h>

/* Floats in the narrowest vector. A reduction keeps one result for each, as the compiler may not reorder it. */
#define LANES 4

void block_load(float *restrict block, const float *restrict logits, uint32_t count, uint64_t allowed)
{
    if (count >= BLOCK) {
        memcpy(block, logits, BLOCK * sizeof *block);
    } else {
        memcpy(block, logits, count * sizeof *block);
        allowed &= (UINT64_C(1) << count) - 1;
    }
    if (allowed == UINT64_MAX)
        return;
    static const uint32_t lane_bits[LANES] = {1, 2, 4, 8};
    for (int i = 0; i < BLOCK; i += LANES, allowed >>= LANES)
        for (int lane = 0; lane < LANES; lane++)
            block[i + lane] = ((uint32_t)allowed & lane_bits[lane]) ? block[i + lane] : -INFINITY;
}

static float larger(float a, float b)
{
    return a > b ? a : b;
}

float block_peak(const float *block)
{
    float peaks[LANES] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (const float *at = block; at < block + BLOCK; at += 4 * LANES)
        for (int lane = 0; lane < LANES; lane++)
            peaks[lane] = larger(peaks[lane], larger(larger(at[lane], at[LANES + lane]),
                                                     larger(at[2 * LANES + lane], at[3 * LANES + lane])));
    return larger(larger(peaks[0], peaks[1]), larger(peaks[2], peaks[3]));
}

float block_sum(const float *block)
{
    float sums[LANES] = {0};
    for (const float *at = block; at < block + BLOCK; at += 4 * LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += (at[lane] + at[LANES + lane]) + (at[2 * LANES + lane] + at[3 * LANES + lane]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* 2^x for x from -126 to 0, within 2e-7 of it, and exactly 1 for 0. */
static float power_of_two(float x)
{
    /* Adding 1.5 * 2^23 rounds x to a whole number, which the lowest bits then hold, with the exponent's bias. */
    const float shift = 0x1.8p23F + 127;
    union {
        float real;
        uint32_t bits;
    } whole = {x + shift};
    const float r = x - (whole.real - shift);
    whole.bits <<= 23;

    /* A minimax fit of 2^r from -1/2 to 1/2, in pairs of terms that don't wait for each other. */
    const float square = r * r;
    const float high = (0.240222420F + 0.0555073374F * r) + (0.00967151264F + 0.00132647272F * r) * square;
    return whole.real * ((1 + 0.693146978F * r) + high * square);
}

void block_weigh(float *restrict weights, const float *restrict logits, float best, float scale)
{
    const float binary_scale = nearest_finite(scale * M_LOG2E);
    for (int i = 0; i < BLOCK; i++) {
        const float x = (logits[i] - best) * binary_scale;
        weights[i] = value_if(x > LEAST_LOG_WEIGHT * (float)M_LOG2E, power_of_two(x));
    }
}
