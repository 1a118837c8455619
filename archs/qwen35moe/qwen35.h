/* The parts of Qwen3.5 that its prediction layer is built from too. */
#ifndef TENON_ARCHS_QWEN35MOE_QWEN35_H
#define TENON_ARCHS_QWEN35MOE_QWEN35_H

#include <tenon/plugin/draft.h>

#include "sdk/arch/arch.h"

/* A token has three positions: time, row and column. For text they are equal. */
#define POSITION_AXES 3

struct qwen35 {
    tenon_trunk trunk;
    tenon_value positions;
    tenon_rotation rope;
    tenon_heads delta_heads; /* `count` value heads, and `kv_count` heads of queries and keys */
    uint32_t conv_length;
    bool has_experts;
};

struct gated_attention {
    tenon_heads heads;
    tenon_linear query_and_gate, k, v, out;
    tenon_value q_norm, k_norm, cache;
};

struct feed_forward {
    tenon_ffn ffn; /* with experts, the shared one */
    tenon_linear shared_gate;
    tenon_experts experts;
};

struct qwen35 load_model(tenon_graph *g, tenon_trunk trunk);

struct gated_attention load_attention(const tenon_part *part, const struct qwen35 *m, uint32_t index);
struct feed_forward load_feed_forward(const tenon_part *part, const struct qwen35 *m, uint32_t index);

/* Returns the cache. */
tenon_value write_cache(tenon_graph *g, const struct qwen35 *m, const struct gated_attention *w, tenon_value u);

tenon_value gated_attention(tenon_graph *g, const struct qwen35 *m, struct gated_attention w, tenon_value u);
tenon_value feed_forward(tenon_graph *g, const struct qwen35 *m, struct feed_forward w, tenon_value u);

extern const tenon_draft prediction_layer;

#endif
