/* gpt-oss: attention with sinks, a window on every other layer, and experts with a clamped SwiGLU. */
#include "names.h"
#include "parser.h"

/* No file records these. */
#define SWIGLU_ALPHA 1.702F
#define SWIGLU_LIMIT 7.0F

struct gptoss {
    tenon_trunk trunk;
    tenon_value positions;
    tenon_rotation rope;
};

struct gptoss_layer {
    tenon_heads heads;
    tenon_attention_settings attention;
    tenon_value attn_norm, ffn_norm, cache;
    tenon_projections attn;
    tenon_experts experts;
};

static struct gptoss load_model(tenon_graph *g)
{
    struct gptoss m = {.trunk = tenon_load_trunk(g)};
    const tenon_rope_settings rope = tenon_read_rope(g->source, tenon_read_heads(g->source, 0).key_size);
    m.positions = tenon_positions(g, 1);
    m.rope = tenon_make_rotation(g, &rope);
    return m;
}

static struct gptoss_layer load_layer(tenon_graph *g, const struct gptoss *m, uint32_t index)
{
    tenon_part part = tenon_block(g, index);
    part.needs_biases = true;
    struct gptoss_layer w = {.heads = tenon_read_heads(g->source, index)};
    w.attention.scale = 1 / sqrtf((float)w.heads.key_size);
    w.attention.sinks = tenon_load_vector(&part, "attn_sinks", w.heads.count);
    if (tenon_flag_element(g->source, ".attention.sliding_window_pattern", index, index % 2 == 0))
        w.attention.window = tenon_size_key(g->source, ".attention.sliding_window", TENON_REQUIRED);

    w.attn_norm = tenon_load_vector(&part, "attn_norm", m->trunk.width);
    w.attn = tenon_load_projections(&part, &w.heads, m->trunk.width);
    w.cache = tenon_cache(g, &w.heads, w.attention.window);
    w.ffn_norm = tenon_load_vector(&part, "post_attention_norm", m->trunk.width);
    w.experts = tenon_load_experts(&part, m->trunk.width);
    return w;
}

static tenon_value gating(tenon_graph *g, tenon_value gate, tenon_value up)
{
    return tenon_clamped_swiglu(g, gate, up, SWIGLU_ALPHA, SWIGLU_LIMIT);
}

/* Every matrix has a bias. `x` is [tokens, width]. */
static tenon_value block(tenon_graph *g, const struct gptoss *m, const struct gptoss_layer *w, tenon_value x)
{
    tenon_value h = tenon_rms_norm(g, x, w->attn_norm, m->trunk.epsilon);
    tenon_value q = tenon_split_heads(g, tenon_matmul(g, h, w->attn.q), w->heads.count);
    tenon_value k = tenon_split_heads(g, tenon_matmul(g, h, w->attn.k), w->heads.kv_count);
    tenon_value v = tenon_split_heads(g, tenon_matmul(g, h, w->attn.v), w->heads.kv_count);
    q = tenon_rope(g, q, m->positions, &m->rope);
    k = tenon_rope(g, k, m->positions, &m->rope);

    h = tenon_attention(g, q, tenon_cache_write(g, w->cache, k, v), &w->attention);
    x = tenon_add(g, x, tenon_matmul(g, tenon_merge_heads(g, h), w->attn.out));

    h = tenon_rms_norm(g, x, w->ffn_norm, m->trunk.epsilon);
    return tenon_add(g, x, tenon_mix_experts(g, h, &w->experts, tenon_route(g, h, &w->experts), gating));
}

static void build(tenon_graph *g)
{
    const struct gptoss m = load_model(g);
    tenon_value x = tenon_lookup(g, m.trunk.embedding, tenon_tokens(g));
    for (uint32_t index = 0; index < m.trunk.blocks; index++) {
        const struct gptoss_layer w = load_layer(g, &m, index);
        x = block(g, &m, &w, x);
    }
    tenon_output(g, "logits", tenon_logits(g, &m.trunk, x));
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {
        .size = sizeof arch, .translate = translate, .build = build, .prepare_file = prepare_file};
    if (strcmp(name, TENON_PARSER_TABLE) == 0)
        return &parser;
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
