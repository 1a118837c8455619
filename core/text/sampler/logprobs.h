/* What a row of logits says about its tokens, as natural logarithms of probabilities. */
#ifndef TENON_CORE_TEXT_SAMPLER_LOGPROBS_H
#define TENON_CORE_TEXT_SAMPLER_LOGPROBS_H

#include <stdint.h>

/* The caller's room for the likeliest tokens. They come best first, and of equals the lower id first. */
struct likeliest {
    uint32_t count; /* at most the number of logits; may be 0 */
    int32_t *tokens;
    float *logprobs;
};

/* Returns the logprob of `token`, and fills in the arrays of `top`. The logits are finite, and so are the results. */
float logprobs_read(const float *logits, uint32_t logit_count, int32_t token, const struct likeliest *top);

#endif
