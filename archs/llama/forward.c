/* Llama 2 and 3, Mistral, Mixtral, SmolLM and their kin. */
#include "names.h"
#include "parser.h"

struct llama {
    tenon_trunk trunk;
    tenon_value positions;
    tenon_rotation rope;
    tenon_attention_settings attention;
    bool has_experts;
};

struct llama_layer {
    tenon_heads heads;
    tenon_value attn_norm, ffn_norm, cache;
    tenon_projections attn;
    tenon_ffn ffn;
    tenon_experts experts;
};

static struct llama load_model(tenon_graph *g)
{
    struct llama m = {.trunk = tenon_load_trunk(g)};
    const uint32_t head_size = tenon_read_heads(g->source, 0).key_size;
    tenon_rope_settings rope = tenon_read_rope(g->source, head_size);
    rope.adjacent = true;
    m.positions = tenon_positions(g, 1);
    m.rope = tenon_make_rotation(g, &rope);
    m.attention.scale = 1 / sqrtf((float)head_size);
    m.attention.window = tenon_count_key(g->source, ".attention.sliding_window", 0);
    m.has_experts = tenon_count_key(g->source, ".expert_count", 0) > 0;
    return m;
}

static struct llama_layer load_layer(tenon_graph *g, const struct llama *m, uint32_t index)
{
    const tenon_part part = tenon_block(g, index);
    const uint32_t width = m->trunk.width;
    struct llama_layer w = {.heads = tenon_read_heads(g->source, index)};
    w.attn_norm = tenon_load_vector(&part, "attn_norm", width);
    w.attn = tenon_load_projections(&part, &w.heads, width);
    w.cache = tenon_cache(g, &w.heads, m->attention.window);
    w.ffn_norm = tenon_load_vector(&part, "ffn_norm", width);
    if (m->has_experts)
        w.experts = tenon_load_experts(&part, width);
    else
        w.ffn =
            tenon_load_ffn(&part, width, tenon_size_element(g->source, ".feed_forward_length", index, TENON_REQUIRED));
    return w;
}

/* Pre-norm grouped-query attention, then SwiGLU. `x` is [tokens, width]. */
static tenon_value block(tenon_graph *g, const struct llama *m, const struct llama_layer *w, tenon_value x)
{
    tenon_value h = tenon_rms_norm(g, x, w->attn_norm, m->trunk.epsilon);
    tenon_value q = tenon_split_heads(g, tenon_matmul(g, h, w->attn.q), w->heads.count);
    tenon_value k = tenon_split_heads(g, tenon_matmul(g, h, w->attn.k), w->heads.kv_count);
    tenon_value v = tenon_split_heads(g, tenon_matmul(g, h, w->attn.v), w->heads.kv_count);
    q = tenon_rope(g, q, m->positions, &m->rope);
    k = tenon_rope(g, k, m->positions, &m->rope);

    h = tenon_attention(g, q, tenon_cache_write(g, w->cache, k, v), &m->attention);
    x = tenon_add(g, x, tenon_matmul(g, tenon_merge_heads(g, h), w->attn.out));

    h = tenon_rms_norm(g, x, w->ffn_norm, m->trunk.epsilon);
    if (m->has_experts)
        return tenon_add(g, x, tenon_mix_experts(g, h, &w->experts, tenon_route(g, h, &w->experts), tenon_swiglu));
    return tenon_add(g, x, tenon_feed_forward(g, h, &w->ffn, tenon_swiglu));
}

static void build(tenon_graph *g)
{
    const struct llama m = load_model(g);
    tenon_value x = tenon_lookup(g, m.trunk.embedding, tenon_tokens(g));
    for (uint32_t index = 0; index < m.trunk.blocks; index++) {
        const struct llama_layer w = load_layer(g, &m, index);
        x = block(g, &m, &w, x);
    }
    tenon_output(g, "logits", tenon_logits(g, &m.trunk, x));
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {.size = sizeof arch, .translate = translate, .build = build};
    if (strcmp(name, TENON_PARSER_TABLE) == 0)
        return &parser;
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
