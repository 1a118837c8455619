/* One function for each operation of docs/ops.md. None needs checking: the graph keeps its first failure. */
#ifndef TENON_SDK_ARCH_OPS_H
#define TENON_SDK_ARCH_OPS_H

#include <stdbool.h>

#include <tenon/plugin/graph.h>

tenon_value tenon_tokens(tenon_graph *g);
tenon_value tenon_positions(tenon_graph *g, uint32_t axes);
tenon_value tenon_feed(tenon_graph *g, const char *name, uint32_t type, const tenon_shape *shape); /* on the tokens */
tenon_value tenon_constant(tenon_graph *g, const float *numbers, const tenon_shape *shape);
void tenon_output(tenon_graph *g, const char *name, tenon_value value);

/* Between [heads × size] and [heads, size]. */
tenon_value tenon_split_heads(tenon_graph *g, tenon_value x, uint32_t heads);
tenon_value tenon_merge_heads(tenon_graph *g, tenon_value x);

tenon_value tenon_lookup(tenon_graph *g, tenon_value table, tenon_value ids);
tenon_value tenon_take_rows(tenon_graph *g, tenon_value x, tenon_value ids);
tenon_value tenon_slice(tenon_graph *g, tenon_value x, uint64_t start, uint64_t count);

typedef struct tenon_linear {
    tenon_value matrix;
    tenon_value bias; /* or TENON_NONE */
} tenon_linear;

tenon_value tenon_matmul(tenon_graph *g, tenon_value x, tenon_linear linear);
tenon_value tenon_expert_matmul(tenon_graph *g, tenon_value x, tenon_linear experts, tenon_value ids);
tenon_value tenon_top_k(tenon_graph *g, tenon_value scores, uint32_t k);
tenon_value tenon_route_weights(tenon_graph *g, tenon_value scores, tenon_value ids, bool renormalize);
tenon_value tenon_weighted_sum(tenon_graph *g, tenon_value x, tenon_value weights);

tenon_value tenon_add(tenon_graph *g, tenon_value a, tenon_value b);
tenon_value tenon_mul(tenon_graph *g, tenon_value a, tenon_value b);
tenon_value tenon_scale(tenon_graph *g, tenon_value x, float factor);
tenon_value tenon_sigmoid(tenon_graph *g, tenon_value x);
tenon_value tenon_silu(tenon_graph *g, tenon_value x);
tenon_value tenon_gelu(tenon_graph *g, tenon_value x);
tenon_value tenon_exact_gelu(tenon_graph *g, tenon_value x);
tenon_value tenon_clamp(tenon_graph *g, tenon_value x, float low, float high);
tenon_value tenon_softplus(tenon_graph *g, tenon_value x);
tenon_value tenon_softcap(tenon_graph *g, tenon_value x, float cap);
tenon_value tenon_swiglu(tenon_graph *g, tenon_value gate, tenon_value up);
tenon_value tenon_geglu(tenon_graph *g, tenon_value gate, tenon_value up);
tenon_value tenon_clamped_swiglu(tenon_graph *g, tenon_value gate, tenon_value up, float alpha, float limit);
tenon_value tenon_rms_norm(tenon_graph *g, tenon_value x, tenon_value weight, float epsilon);
tenon_value tenon_layer_norm(tenon_graph *g, tenon_value x, tenon_value weight, tenon_value bias, float epsilon);

typedef struct tenon_rotation {
    tenon_value frequencies;
    tenon_value axes; /* or TENON_NONE */
    bool adjacent;
    float magnitude;
} tenon_rotation;

tenon_value tenon_rope(tenon_graph *g, tenon_value x, tenon_value positions, const tenon_rotation *rotation);

typedef struct tenon_attention_settings {
    float scale;
    uint32_t window;   /* 0: none */
    tenon_value sinks; /* or TENON_NONE */
    bool bidirectional;
    bool sees_own_span; /* causal, except that the rows of an image see each other */
} tenon_attention_settings;

tenon_value tenon_cache_write(tenon_graph *g, tenon_value cache, tenon_value k, tenon_value v);
tenon_value tenon_attention(tenon_graph *g, tenon_value q, tenon_value cache, const tenon_attention_settings *settings);

tenon_value tenon_causal_conv(tenon_graph *g, tenon_value x, tenon_value state, tenon_value weight);

typedef struct tenon_delta_inputs {
    tenon_value q, k, v, decay, beta;
} tenon_delta_inputs;

tenon_value tenon_delta_rule(tenon_graph *g, const tenon_delta_inputs *inputs, tenon_value state, float scale,
                             float epsilon);

#endif
