#include "sdk/arch/layers.h"

#include "sdk/arch/drafts.h"
#include "sdk/arch/keys.h"
#include "sdk/shape.h"

tenon_trunk tenon_load_trunk(tenon_graph *g)
{
    tenon_source *source = g->source;
    const tenon_part top = tenon_top_level(g);
    tenon_trunk trunk = {.vocab_size = tenon_weight_dim(&top, "token_embd", 0)};
    trunk.blocks = tenon_block_count(source, TENON_REQUIRED);
    trunk.width = tenon_size_key(source, ".embedding_length", TENON_REQUIRED);
    trunk.epsilon = tenon_real_key(source, ".attention.layer_norm_rms_epsilon", TENON_REQUIRED_REAL);
    trunk.embedding = tenon_load(&top, "token_embd.weight", TENON_SHAPE(trunk.vocab_size, trunk.width), 0);
    trunk.output_norm = tenon_load_vector(&top, "output_norm", trunk.width);
    trunk.output.matrix = trunk.embedding;
    if (tenon_has_weight(&top, "output") || !tenon_flag_key(source, ".tied_output", true))
        trunk.output = tenon_load_linear(&top, "output", trunk.vocab_size, trunk.width);
    g->api->export_value(g, TENON_EXPORT_EMBEDDING, trunk.embedding);
    g->api->export_value(g, TENON_EXPORT_OUTPUT_NORM, trunk.output_norm);
    g->api->export_value(g, TENON_EXPORT_OUTPUT, trunk.output.matrix);
    return trunk;
}

tenon_value tenon_logits(tenon_graph *g, const tenon_trunk *trunk, tenon_value x)
{
    g->api->scope(g, "output");
    const tenon_value hidden = tenon_rms_norm(g, x, trunk->output_norm, trunk->epsilon);
    tenon_output(g, "hidden", hidden);
    g->api->export_value(g, TENON_EXPORT_HIDDEN, hidden);
    return tenon_matmul(g, hidden, trunk->output);
}

tenon_heads tenon_read_heads(tenon_source *source, uint32_t block)
{
    const uint32_t width = tenon_size_key(source, ".embedding_length", TENON_REQUIRED);
    tenon_heads heads;
    heads.count = tenon_heads_element(source, ".attention.head_count", block, TENON_REQUIRED);
    heads.kv_count = tenon_heads_element(source, ".attention.head_count_kv", block, heads.count);
    heads.key_size = tenon_size_key(source, ".attention.key_length", width / heads.count);
    heads.value_size = tenon_size_key(source, ".attention.value_length", heads.key_size);
    if (heads.count % heads.kv_count != 0)
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "attention.head_count (%u) is not a multiple of attention.head_count_kv (%u)", heads.count,
                     heads.kv_count);
    return heads;
}

tenon_value tenon_cache(tenon_graph *g, const tenon_heads *heads, uint32_t window)
{
    return g->api->cache(g, heads->kv_count, heads->key_size, heads->value_size, window);
}

tenon_projections tenon_load_projections(const tenon_part *block, const tenon_heads *heads, uint32_t width)
{
    tenon_projections projections;
    projections.q = tenon_load_linear(block, "attn_q", (uint64_t)heads->count * heads->key_size, width);
    projections.k = tenon_load_linear(block, "attn_k", (uint64_t)heads->kv_count * heads->key_size, width);
    projections.v = tenon_load_linear(block, "attn_v", (uint64_t)heads->kv_count * heads->value_size, width);
    projections.out = tenon_load_linear(block, "attn_output", width, (uint64_t)heads->count * heads->value_size);
    return projections;
}

tenon_ffn tenon_load_ffn(const tenon_part *block, uint32_t width, uint32_t hidden)
{
    tenon_ffn ffn;
    ffn.gate = tenon_load_linear(block, "ffn_gate", hidden, width);
    ffn.up = tenon_load_linear(block, "ffn_up", hidden, width);
    ffn.down = tenon_load_linear(block, "ffn_down", width, hidden);
    return ffn;
}

tenon_value tenon_feed_forward(tenon_graph *g, tenon_value x, const tenon_ffn *ffn, tenon_gating gating)
{
    const tenon_value gate = tenon_matmul(g, x, ffn->gate);
    const tenon_value up = tenon_matmul(g, x, ffn->up);
    return tenon_matmul(g, gating(g, gate, up), ffn->down);
}

tenon_experts tenon_load_experts(const tenon_part *block, uint32_t width)
{
    tenon_source *source = block->graph->source;
    const uint64_t hidden = tenon_weight_dim(block, "ffn_gate_exps", 1);
    tenon_experts experts;
    experts.count = tenon_size_key(source, ".expert_count", TENON_REQUIRED);
    experts.used = tenon_size_key(source, ".expert_used_count", TENON_REQUIRED);
    experts.renormalize = tenon_flag_key(source, ".norm_top_k_prob", true);
    if (experts.used > experts.count)
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "expert_used_count (%u) exceeds expert_count (%u)",
                     experts.used, experts.count);
    experts.router = tenon_load_linear(block, "ffn_gate_inp", experts.count, width);
    experts.ffn.gate = tenon_load_expert_linear(block, "ffn_gate_exps", experts.count, hidden, width);
    experts.ffn.up = tenon_load_expert_linear(block, "ffn_up_exps", experts.count, hidden, width);
    experts.ffn.down = tenon_load_expert_linear(block, "ffn_down_exps", experts.count, width, hidden);
    return experts;
}

tenon_routing tenon_route(tenon_graph *g, tenon_value x, const tenon_experts *experts)
{
    const tenon_value scores = tenon_matmul(g, x, experts->router);
    const tenon_value ids = tenon_top_k(g, scores, experts->used);
    return (tenon_routing){.ids = ids, .weights = tenon_route_weights(g, scores, ids, experts->renormalize)};
}

tenon_value tenon_mix_experts(tenon_graph *g, tenon_value x, const tenon_experts *experts, tenon_routing routing,
                              tenon_gating gating)
{
    const tenon_value gate = tenon_expert_matmul(g, x, experts->ffn.gate, routing.ids);
    const tenon_value up = tenon_expert_matmul(g, x, experts->ffn.up, routing.ids);
    const tenon_value results = tenon_expert_matmul(g, gating(g, gate, up), experts->ffn.down, routing.ids);
    return tenon_weighted_sum(g, results, routing.weights);
}
