/* Arithmetic on 64 floats at a time, in loops that compilers turn into vector code for any processor. */
#ifndef TENON_CORE_TEXT_SAMPLER_BLOCKS_H
#define TENON_CORE_TEXT_SAMPLER_BLOCKS_H

#include <float.h>
#include <math.h>
#include <stdint.h>

/* As many as a word has bits. */
#define BLOCK 64

/* A token that is e^40 times less likely than the best is beyond what 53 random bits can choose. */
#define LEAST_LOG_WEIGHT (-40.0F)

/* Copies a block of `logits`, of which only `count` may exist. Minus infinity stands for those that don't, and for
 * those whose bit is clear in `allowed`. */
void block_load(float *restrict block, const float *restrict logits, uint32_t count, uint64_t allowed);

float block_peak(const float *block);
float block_sum(const float *block);

/* Sets each weight to exp((logit - best) * scale), or to 0 from LEAST_LOG_WEIGHT down. */
void block_weigh(float *restrict weights, const float *restrict logits, float best, float scale);

static inline float nearest_finite(double number)
{
    return number > FLT_MAX ? FLT_MAX : number < -FLT_MAX ? -FLT_MAX : (float)number;
}

/* Minus infinity forbids a token: only it makes a logit infinite, and nothing makes that finite again. */
static inline float shifted_logit(float logit, double shift)
{
    return logit == -INFINITY || shift == -INFINITY ? -INFINITY : nearest_finite(logit + shift);
}

/* `value` if `wanted`, else 0. Compilers vectorise this, but not always a conditional expression. */
static inline float value_if(int wanted, float value)
{
    union {
        float real;
        int32_t bits;
    } result = {value};
    result.bits &= -wanted;
    return result.real;
}

#endif
