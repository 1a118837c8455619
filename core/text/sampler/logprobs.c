#include "text/sampler/logprobs.h"

#include <math.h>
#include <stdbool.h>

#include "text/sampler/blocks.h"

/* While the row is read, `top` is a heap with the worst token at its root, and holds logits in place of logprobs. */
static bool is_worse(const struct likeliest *top, uint32_t a, uint32_t b)
{
    if (top->logprobs[a] != top->logprobs[b])
        return top->logprobs[a] < top->logprobs[b];
    return top->tokens[a] > top->tokens[b];
}

static void exchange(const struct likeliest *top, uint32_t a, uint32_t b)
{
    const int32_t token = top->tokens[a];
    const float logit = top->logprobs[a];
    top->tokens[a] = top->tokens[b];
    top->logprobs[a] = top->logprobs[b];
    top->tokens[b] = token;
    top->logprobs[b] = logit;
}

static void sink_root(const struct likeliest *top, uint32_t size)
{
    for (uint32_t parent = 0, child = 1; child < size; parent = child, child = 2 * child + 1) {
        if (child + 1 < size && is_worse(top, child + 1, child))
            child++;
        if (!is_worse(top, child, parent))
            return;
        exchange(top, child, parent);
    }
}

static void admit_block(const struct likeliest *top, const float *block, uint32_t first_id)
{
    for (uint32_t i = 0; i < BLOCK; i++) {
        if (block[i] > top->logprobs[0]) {
            top->tokens[0] = (int32_t)(first_id + i);
            top->logprobs[0] = block[i];
            sink_root(top, top->count);
        }
    }
}

/* Sorts the best logits into `top`, and returns the very best. */
static float find_best(const float *logits, uint32_t count, const struct likeliest *top)
{
    for (uint32_t i = 0; i < top->count; i++) {
        top->tokens[i] = 0;
        top->logprobs[i] = -INFINITY;
    }
    float best = -INFINITY;
    for (uint32_t first = 0; first < count; first += BLOCK) {
        float block[BLOCK];
        block_load(block, logits + first, count - first, UINT64_MAX);
        const float peak = block_peak(block);
        best = peak > best ? peak : best;
        if (top->count > 0 && peak > top->logprobs[0])
            admit_block(top, block, first);
    }
    for (uint32_t size = top->count; size > 1; size--) {
        exchange(top, 0, size - 1);
        sink_root(top, size - 1);
    }
    return best;
}

static double total_weight(const float *logits, uint32_t count, float best)
{
    double total = 0;
    for (uint32_t first = 0; first < count; first += BLOCK) {
        float block[BLOCK];
        float weights[BLOCK];
        block_load(block, logits + first, count - first, UINT64_MAX);
        block_weigh(weights, block, best, 1);
        total += block_sum(weights);
    }
    return total;
}

float logprobs_read(const float *logits, uint32_t logit_count, int32_t token, const struct likeliest *top)
{
    const float best = find_best(logits, logit_count, top);
    const double log_total = log(total_weight(logits, logit_count, best));
    for (uint32_t i = 0; i < top->count; i++)
        top->logprobs[i] = nearest_finite((double)top->logprobs[i] - best - log_total);
    return nearest_finite((double)logits[token] - best - log_total);
}
