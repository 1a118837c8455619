/* Qwen3.5 and 3.6: gated delta nets, with gated attention every few layers. Dense, or with experts. */
#include "names.h"
#include "parser.h"
#include "qwen35.h"
#include "vision.h"

#define UNIT_LENGTH_EPSILON 1e-6F

struct delta_net {
    tenon_linear qkv, gate, alpha, beta, out;
    tenon_value conv, decay_rate, norm, conv_state, state;
};

/* Pairs take the axes in turn, while each axis has sections left, and then the time. */
static tenon_value interleaved_axes(tenon_graph *g, uint32_t pairs)
{
    float axes[TENON_MOST_ROTATED / 2];
    for (uint32_t pair = 0; pair < pairs && pair < TENON_COUNT(axes); pair++) {
        const uint32_t axis = pair % POSITION_AXES;
        const uint32_t sections = tenon_count_element(g->source, ".rope.dimension_sections", axis, 0);
        axes[pair] = pair / POSITION_AXES < sections ? (float)axis : 0;
    }
    return tenon_constant(g, axes, TENON_SHAPE(pairs));
}

struct qwen35 load_model(tenon_graph *g, tenon_trunk trunk)
{
    tenon_source *source = g->source;
    struct qwen35 m = {.trunk = trunk};
    const tenon_rope_settings rope =
        tenon_read_rope(source, tenon_size_key(source, ".attention.key_length", TENON_REQUIRED));
    m.positions = tenon_positions(g, POSITION_AXES);
    m.rope = tenon_make_rotation(g, &rope);
    m.rope.axes = interleaved_axes(g, rope.rotated / 2);

    m.delta_heads.count = tenon_heads_element(source, ".ssm.time_step_rank", 0, TENON_REQUIRED);
    m.delta_heads.kv_count = tenon_heads_element(source, ".ssm.group_count", 0, TENON_REQUIRED);
    m.delta_heads.key_size = tenon_size_key(source, ".ssm.state_size", TENON_REQUIRED);
    m.delta_heads.value_size = tenon_size_key(source, ".ssm.inner_size", TENON_REQUIRED) / m.delta_heads.count;
    m.conv_length = tenon_size_key(source, ".ssm.conv_kernel", TENON_REQUIRED);
    m.has_experts = tenon_count_key(source, ".expert_count", 0) > 0;
    return m;
}

static struct delta_net load_delta_net(const tenon_part *part, const struct qwen35 *m)
{
    tenon_graph *g = part->graph;
    const tenon_heads *heads = &m->delta_heads;
    const uint32_t width = m->trunk.width;
    const uint64_t inner = (uint64_t)heads->count * heads->value_size;
    const uint64_t channels = 2 * (uint64_t)heads->kv_count * heads->key_size + inner;
    struct delta_net w;
    w.qkv = tenon_load_linear(part, "attn_qkv", channels, width);
    w.gate = tenon_load_linear(part, "attn_gate", inner, width);
    w.alpha = tenon_load_linear(part, "ssm_alpha", heads->count, width);
    w.alpha.bias = tenon_load(part, "ssm_dt.bias", TENON_SHAPE(heads->count), TENON_WEIGHT_F32);
    w.beta = tenon_load_linear(part, "ssm_beta", heads->count, width);
    w.out = tenon_load_linear(part, "ssm_out", width, inner);
    w.conv = tenon_load(part, "ssm_conv1d.weight", TENON_SHAPE(channels, m->conv_length), TENON_WEIGHT_F32);
    w.decay_rate = tenon_load(part, "ssm_a", TENON_SHAPE(heads->count), TENON_WEIGHT_F32);
    w.norm = tenon_load_vector(part, "ssm_norm", heads->value_size);
    w.conv_state = g->api->recurrent_state(g, TENON_SHAPE(m->conv_length - 1, channels));
    w.state = g->api->recurrent_state(g, TENON_SHAPE(heads->count, heads->key_size, heads->value_size));
    return w;
}

struct gated_attention load_attention(const tenon_part *part, const struct qwen35 *m, uint32_t index)
{
    const tenon_heads heads = tenon_read_heads(part->graph->source, index);
    const uint32_t width = m->trunk.width;
    struct gated_attention w = {.heads = heads};
    w.query_and_gate =
        tenon_load_linear(part, "attn_q", (uint64_t)heads.count * (heads.key_size + heads.value_size), width);
    w.k = tenon_load_linear(part, "attn_k", (uint64_t)heads.kv_count * heads.key_size, width);
    w.v = tenon_load_linear(part, "attn_v", (uint64_t)heads.kv_count * heads.value_size, width);
    w.out = tenon_load_linear(part, "attn_output", width, (uint64_t)heads.count * heads.value_size);
    w.q_norm = tenon_load_vector(part, "attn_q_norm", heads.key_size);
    w.k_norm = tenon_load_vector(part, "attn_k_norm", heads.key_size);
    w.cache = tenon_cache(part->graph, &heads, 0);
    return w;
}

struct feed_forward load_feed_forward(const tenon_part *part, const struct qwen35 *m, uint32_t index)
{
    const uint32_t width = m->trunk.width;
    struct feed_forward w = {0};
    if (!m->has_experts) {
        w.ffn = tenon_load_ffn(part, width,
                               tenon_size_element(part->graph->source, ".feed_forward_length", index, TENON_REQUIRED));
        return w;
    }
    const uint64_t hidden = tenon_weight_dim(part, "ffn_gate_shexp", 0);
    w.experts = tenon_load_experts(part, width);
    w.ffn.gate = tenon_load_linear(part, "ffn_gate_shexp", hidden, width);
    w.ffn.up = tenon_load_linear(part, "ffn_up_shexp", hidden, width);
    w.ffn.down = tenon_load_linear(part, "ffn_down_shexp", width, hidden);
    w.shared_gate = tenon_load_linear(part, "ffn_gate_inp_shexp", 1, width);
    return w;
}

static tenon_value delta_net(tenon_graph *g, const struct qwen35 *m, struct delta_net w, tenon_value u)
{
    const tenon_heads *heads = &m->delta_heads;
    const uint64_t key_width = (uint64_t)heads->kv_count * heads->key_size;
    const uint64_t value_width = (uint64_t)heads->count * heads->value_size;
    tenon_value qkv = tenon_matmul(g, u, w.qkv);
    tenon_value gate = tenon_split_heads(g, tenon_matmul(g, u, w.gate), heads->count);
    tenon_value alpha = tenon_matmul(g, u, w.alpha);
    tenon_value beta = tenon_matmul(g, u, w.beta);

    /* A short convolution over time comes before the split into queries, keys and values. */
    qkv = tenon_silu(g, tenon_causal_conv(g, qkv, w.conv_state, w.conv));
    tenon_delta_inputs in;
    in.q = tenon_split_heads(g, tenon_slice(g, qkv, 0, key_width), heads->kv_count);
    in.k = tenon_split_heads(g, tenon_slice(g, qkv, key_width, key_width), heads->kv_count);
    in.v = tenon_split_heads(g, tenon_slice(g, qkv, 2 * key_width, value_width), heads->count);
    in.decay = tenon_mul(g, tenon_softplus(g, alpha), w.decay_rate);
    in.beta = tenon_sigmoid(g, beta);

    tenon_value o = tenon_delta_rule(g, &in, w.state, 1 / sqrtf((float)heads->key_size), UNIT_LENGTH_EPSILON);
    o = tenon_swiglu(g, gate, tenon_rms_norm(g, o, w.norm, m->trunk.epsilon));
    return tenon_matmul(g, tenon_merge_heads(g, o), w.out);
}

tenon_value write_cache(tenon_graph *g, const struct qwen35 *m, const struct gated_attention *w, tenon_value u)
{
    tenon_value k = tenon_split_heads(g, tenon_matmul(g, u, w->k), w->heads.kv_count);
    tenon_value v = tenon_split_heads(g, tenon_matmul(g, u, w->v), w->heads.kv_count);
    k = tenon_rope(g, tenon_rms_norm(g, k, w->k_norm, m->trunk.epsilon), m->positions, &m->rope);
    return tenon_cache_write(g, w->cache, k, v);
}

tenon_value gated_attention(tenon_graph *g, const struct qwen35 *m, struct gated_attention w, tenon_value u)
{
    const tenon_attention_settings settings = {.scale = 1 / sqrtf((float)w.heads.key_size)};
    tenon_value both = tenon_split_heads(g, tenon_matmul(g, u, w.query_and_gate), w.heads.count);
    const tenon_value cache = write_cache(g, m, &w, u);

    /* Each head's query is followed by that head's gate. */
    tenon_value q = tenon_slice(g, both, 0, w.heads.key_size);
    tenon_value gate = tenon_sigmoid(g, tenon_slice(g, both, w.heads.key_size, w.heads.value_size));
    q = tenon_rope(g, tenon_rms_norm(g, q, w.q_norm, m->trunk.epsilon), m->positions, &m->rope);

    tenon_value h = tenon_attention(g, q, cache, &settings);
    return tenon_matmul(g, tenon_merge_heads(g, tenon_mul(g, h, gate)), w.out);
}

tenon_value feed_forward(tenon_graph *g, const struct qwen35 *m, struct feed_forward w, tenon_value u)
{
    tenon_value dense = tenon_feed_forward(g, u, &w.ffn, tenon_swiglu);
    if (!m->has_experts)
        return dense;
    tenon_value shared = tenon_mul(g, dense, tenon_sigmoid(g, tenon_matmul(g, u, w.shared_gate)));
    return tenon_add(g, shared, tenon_mix_experts(g, u, &w.experts, tenon_route(g, u, &w.experts), tenon_swiglu));
}

static bool is_recurrent(tenon_source *source, uint32_t index)
{
    const uint32_t interval = tenon_size_key(source, ".full_attention_interval", 4);
    return tenon_flag_element(source, ".attention.recurrent_layers", index, (index + 1) % interval != 0);
}

static tenon_value block(tenon_graph *g, const struct qwen35 *m, uint32_t index, tenon_value x)
{
    const tenon_part part = tenon_block(g, index);
    tenon_value u = tenon_rms_norm(g, x, tenon_load_vector(&part, "attn_norm", m->trunk.width), m->trunk.epsilon);
    if (is_recurrent(g->source, index))
        x = tenon_add(g, x, delta_net(g, m, load_delta_net(&part, m), u));
    else
        x = tenon_add(g, x, gated_attention(g, m, load_attention(&part, m, index), u));

    u = tenon_rms_norm(g, x, tenon_load_vector(&part, "post_attention_norm", m->trunk.width), m->trunk.epsilon);
    return tenon_add(g, x, feed_forward(g, m, load_feed_forward(&part, m, index), u));
}

static void build(tenon_graph *g)
{
    const struct qwen35 m = load_model(g, tenon_load_trunk(g));
    tenon_value x = tenon_lookup(g, m.trunk.embedding, tenon_tokens(g));
    x = tenon_insert_images(g, x, m.trunk.width);
    for (uint32_t index = 0; index < m.trunk.blocks; index++)
        x = block(g, &m, index, x);
    tenon_output(g, "logits", tenon_logits(g, &m.trunk, x));
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {
        .size = sizeof arch, .translate = translate, .build = build, .prepare_file = prepare_file};
    if (strcmp(name, TENON_PARSER_TABLE) == 0)
        return &parser;
    if (strcmp(name, TENON_DRAFT_TABLE) == 0)
        return &prediction_layer;
    if (strcmp(name, TENON_VISION_TABLE) == 0)
        return &vision;
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
