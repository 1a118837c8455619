/* Qwen3, dense or with experts. */
#include "names.h"
#include "parser.h"

struct qwen3 {
    tenon_trunk trunk;
    tenon_value positions;
    tenon_rotation rope;
};

struct qwen3_layer {
    tenon_heads heads;
    tenon_attention_settings attention;
    tenon_value attn_norm, q_norm, k_norm, ffn_norm, cache;
    tenon_projections attn;
    bool has_experts;
    tenon_ffn ffn;
    tenon_experts experts;
};

static struct qwen3 load_model(tenon_graph *g)
{
    struct qwen3 m = {.trunk = tenon_load_trunk(g)};
    const tenon_rope_settings rope = tenon_read_rope(g->source, tenon_read_heads(g->source, 0).key_size);
    m.positions = tenon_positions(g, 1);
    m.rope = tenon_make_rotation(g, &rope);
    return m;
}

static struct qwen3_layer load_layer(tenon_graph *g, const struct qwen3 *m, uint32_t index)
{
    tenon_source *source = g->source;
    const tenon_part part = tenon_block(g, index);
    const uint32_t width = m->trunk.width;
    struct qwen3_layer w = {.heads = tenon_read_heads(source, index)};
    w.attention.scale = 1 / sqrtf((float)w.heads.key_size);
    if (tenon_flag_element(source, ".attention.sliding_window_pattern", index, true))
        w.attention.window = tenon_count_key(source, ".attention.sliding_window", 0);

    w.attn_norm = tenon_load_vector(&part, "attn_norm", width);
    w.attn = tenon_load_projections(&part, &w.heads, width);
    w.q_norm = tenon_load_vector(&part, "attn_q_norm", w.heads.key_size);
    w.k_norm = tenon_load_vector(&part, "attn_k_norm", w.heads.key_size);
    w.cache = tenon_cache(g, &w.heads, w.attention.window);

    /* A model with experts may keep some layers dense, and no key of GGUF's says which. */
    w.ffn_norm = tenon_load_vector(&part, "ffn_norm", width);
    w.has_experts = tenon_count_key(source, ".expert_count", 0) > 0 && !tenon_has_weight(&part, "ffn_up");
    if (w.has_experts)
        w.experts = tenon_load_experts(&part, width);
    else
        w.ffn = tenon_load_ffn(&part, width, tenon_size_element(source, ".feed_forward_length", index, TENON_REQUIRED));
    return w;
}

/* Pre-norm grouped-query attention, then SwiGLU. `x` is [tokens, width]. */
static tenon_value block(tenon_graph *g, const struct qwen3 *m, const struct qwen3_layer *w, tenon_value x)
{
    const float epsilon = m->trunk.epsilon;
    tenon_value h = tenon_rms_norm(g, x, w->attn_norm, epsilon);
    tenon_value q = tenon_split_heads(g, tenon_matmul(g, h, w->attn.q), w->heads.count);
    tenon_value k = tenon_split_heads(g, tenon_matmul(g, h, w->attn.k), w->heads.kv_count);
    tenon_value v = tenon_split_heads(g, tenon_matmul(g, h, w->attn.v), w->heads.kv_count);

    /* Unlike Llama, heads are normed, and that comes before the rotation. */
    q = tenon_rope(g, tenon_rms_norm(g, q, w->q_norm, epsilon), m->positions, &m->rope);
    k = tenon_rope(g, tenon_rms_norm(g, k, w->k_norm, epsilon), m->positions, &m->rope);

    h = tenon_attention(g, q, tenon_cache_write(g, w->cache, k, v), &w->attention);
    x = tenon_add(g, x, tenon_matmul(g, tenon_merge_heads(g, h), w->attn.out));

    h = tenon_rms_norm(g, x, w->ffn_norm, epsilon);
    if (w->has_experts)
        return tenon_add(g, x, tenon_mix_experts(g, h, &w->experts, tenon_route(g, h, &w->experts), tenon_swiglu));
    return tenon_add(g, x, tenon_feed_forward(g, h, &w->ffn, tenon_swiglu));
}

static void build(tenon_graph *g)
{
    const struct qwen3 m = load_model(g);
    tenon_value x = tenon_lookup(g, m.trunk.embedding, tenon_tokens(g));
    for (uint32_t index = 0; index < m.trunk.blocks; index++) {
        const struct qwen3_layer w = load_layer(g, &m, index);
        x = block(g, &m, &w, x);
    }
    tenon_output(g, "logits", tenon_logits(g, &m.trunk, x));
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {
        .size = sizeof arch, .translate = translate, .build = build, .prepare_file = tenon_state_expert_length};
    if (strcmp(name, TENON_PARSER_TABLE) == 0)
        return &parser;
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
