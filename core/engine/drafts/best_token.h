#ifndef TENON_CORE_ENGINE_DRAFTS_BEST_TOKEN_H
#define TENON_CORE_ENGINE_DRAFTS_BEST_TOKEN_H

#include "graph/graph.h"
#include "sdk/checked.h"

/* The first with the highest of a draft's logits, among those that both it and the model can be fed. */
static inline int32_t best_token(const struct graph *graph, const float *logits, uint32_t width)
{
    const uint64_t known = tenon_min(graph->passes[PASS_MODEL].token_count, graph->passes[PASS_DRAFT].token_count);
    const int32_t count = (int32_t)tenon_min(width, known);
    int32_t best = 0;
    float highest = logits[0];
    for (int32_t id = 1; id < count; id++) {
        if (__builtin_expect(logits[id] > highest, 0)) {
            highest = logits[id];
            best = id;
        }
    }
    return best;
}

#endif
