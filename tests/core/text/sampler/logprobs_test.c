#include <float.h>
#include <math.h>

#include "core/text/sampler/rig.h"
#include "text/sampler/blocks.h"
#include "text/sampler/logprobs.h"

#define MOST_LOGITS 300

Test(logprobs, weights_are_as_exact_as_their_exponents)
{
    for (int step = 0; step < 600; step++) {
        float logits[BLOCK];
        float weights[BLOCK];
        for (int i = 0; i < BLOCK; i++)
            logits[i] = -(float)(step * BLOCK + i) / 1024;
        block_weigh(weights, logits, 0, 1);
        for (int i = 0; i < BLOCK; i++)
            if (!(fabs(weights[i] / exp((double)logits[i]) - 1) < 3e-7 - 1e-7 * logits[i]) || weights[i] > 1)
                cr_assert_fail("exp(%g) is not %.9g", logits[i], weights[i]);
    }
}

static uint32_t rank_of(const float *logits, uint32_t count, uint32_t id)
{
    uint32_t rank = 0;
    for (uint32_t other = 0; other < count; other++)
        rank += logits[other] > logits[id] || (logits[other] == logits[id] && other < id);
    return rank;
}

Test(logprobs, equal_the_log_softmax_and_come_best_first)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const uint32_t count = 1 + random_below(&seed, MOST_LOGITS);
        float logits[MOST_LOGITS];
        double total = 0;
        for (uint32_t id = 0; id < count; id++) {
            logits[id] = trial % 2 ? 30 * random_signed(&seed) : (float)random_below(&seed, 9);
            total += exp((double)logits[id]);
        }
        int32_t tokens[MOST_LOGITS];
        float logprobs[MOST_LOGITS];
        const struct likeliest top = {trial % 5 == 0 ? count : random_below(&seed, count) % 21, tokens, logprobs};
        const int32_t token = (int32_t)random_below(&seed, count);
        cr_expect_float_eq(logprobs_read(logits, count, token, &top), logits[token] - log(total), 5e-6);
        for (uint32_t i = 0; i < top.count; i++)
            if (rank_of(logits, count, (uint32_t)tokens[i]) != i ||
                !(fabs(logprobs[i] - (logits[tokens[i]] - log(total))) < 5e-6))
                cr_assert_fail("trial %d, rank %u: token %d, with %g", trial, i, tokens[i], logprobs[i]);
    }
}

Test(logprobs, stay_finite)
{
    cr_expect_eq(logprobs_read((float[]){FLT_MAX, -FLT_MAX}, 2, 1, &(struct likeliest){0}), -FLT_MAX);
    cr_expect_eq(logprobs_read((float[]){FLT_MAX, -FLT_MAX}, 2, 0, &(struct likeliest){0}), 0);
}
