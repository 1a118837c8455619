/* Parts that most decoders share, under their usual GGUF keys and names. */
#ifndef TENON_SDK_ARCH_LAYERS_H
#define TENON_SDK_ARCH_LAYERS_H

#include "sdk/arch/weights.h"

/* The two ends of a model, and the settings that every layer needs. */
typedef struct tenon_trunk {
    uint32_t blocks;
    uint32_t width;
    float epsilon;
    uint64_t vocab_size;
    tenon_value embedding;
    tenon_value output_norm;
    tenon_linear output; /* the embedding itself, unless the file has another */
} tenon_trunk;

tenon_trunk tenon_load_trunk(tenon_graph *g);

/* The final norm and the output matrix. */
tenon_value tenon_logits(tenon_graph *g, const tenon_trunk *trunk, tenon_value x);

typedef struct tenon_heads {
    uint32_t count;
    uint32_t kv_count;
    uint32_t key_size;
    uint32_t value_size;
} tenon_heads;

tenon_heads tenon_read_heads(tenon_source *source, uint32_t block);

/* A cache for these heads. With a `window`, it keeps only that many tokens. */
tenon_value tenon_cache(tenon_graph *g, const tenon_heads *heads, uint32_t window);

typedef struct tenon_projections {
    tenon_linear q, k, v, out;
} tenon_projections;

tenon_projections tenon_load_projections(const tenon_part *block, const tenon_heads *heads, uint32_t width);

/* tenon_swiglu, tenon_geglu or a model's own. */
typedef tenon_value (*tenon_gating)(tenon_graph *g, tenon_value gate, tenon_value up);

typedef struct tenon_ffn {
    tenon_linear gate, up, down;
} tenon_ffn;

tenon_ffn tenon_load_ffn(const tenon_part *block, uint32_t width, uint32_t hidden);
tenon_value tenon_feed_forward(tenon_graph *g, tenon_value x, const tenon_ffn *ffn, tenon_gating gating);

typedef struct tenon_experts {
    uint32_t count;
    uint32_t used;
    bool renormalize;
    tenon_linear router;
    tenon_ffn ffn;
} tenon_experts;

typedef struct tenon_routing {
    tenon_value ids;
    tenon_value weights;
} tenon_routing;

tenon_experts tenon_load_experts(const tenon_part *block, uint32_t width);
tenon_routing tenon_route(tenon_graph *g, tenon_value x, const tenon_experts *experts);

/* The weighted sum of the chosen experts' results. */
tenon_value tenon_mix_experts(tenon_graph *g, tenon_value x, const tenon_experts *experts, tenon_routing routing,
                              tenon_gating gating);

#endif
