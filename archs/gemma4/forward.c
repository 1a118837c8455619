/* Gemma 4: sliding and global attention with different heads. E2B and E4B add per-layer inputs and share caches;
 * 26B-A4B adds experts. */
#include "gemma4.h"
#include "names.h"
#include "parser.h"
#include "vision.h"

static struct layer_kind load_kind(tenon_graph *g, tenon_rope_settings rope, uint32_t window)
{
    rope.factor = 1;
    rope.magnitude = 1;
    return (struct layer_kind){
        .head_size = rope.rotated, .rope = tenon_make_rotation(g, &rope), .attention = {.scale = 1, .window = window}};
}

struct gemma4 load_model(tenon_graph *g)
{
    tenon_source *source = g->source;
    struct gemma4 m = {.trunk = tenon_load_trunk(g)};
    const tenon_rope_settings sliding = {.rotated = tenon_size_key(source, ".attention.key_length_swa", TENON_REQUIRED),
                                         .base = tenon_real_key(source, ".rope.freq_base_swa", 1e4F)};
    const tenon_rope_settings global = {.rotated = tenon_size_key(source, ".attention.key_length", TENON_REQUIRED),
                                        .base = tenon_real_key(source, ".rope.freq_base", 1e6F),
                                        .divisors = "rope_freqs.weight"};
    m.positions = tenon_positions(g, 1);
    m.sliding = load_kind(g, sliding, tenon_size_key(source, ".attention.sliding_window", TENON_REQUIRED));
    m.sliding.attention.sees_own_span = tenon_takes_images(source) && images_are_spans(source);
    m.global = load_kind(g, global, 0);
    m.shared_layers = tenon_count_key(source, ".attention.shared_kv_layers", 0);
    m.per_layer_width = tenon_count_key(source, ".embedding_length_per_layer_input", 0);
    m.has_experts = tenon_count_key(source, ".expert_count", 0) > 0;
    return m;
}

/* Gemma has so many norms that each is loaded where it is used. */
static tenon_value norm(const tenon_part *part, const struct gemma4 *m, const char *name, tenon_value x)
{
    tenon_graph *g = part->graph;
    const tenon_operand *operand = g->api->describe(g, x);
    const tenon_value weight = tenon_load_vector(part, name, operand ? tenon_shape_width(&operand->shape) : 1);
    return tenon_rms_norm(g, x, weight, m->trunk.epsilon);
}

/* One slice for each layer, half from a table of its own and half from the embedding `x`. */
static tenon_value per_layer_inputs(tenon_graph *g, const struct gemma4 *m, tenon_value tokens, tenon_value x)
{
    const tenon_part top = tenon_top_level(g);
    const uint64_t width = (uint64_t)m->trunk.blocks * m->per_layer_width;
    const uint64_t rows = tenon_weight_dim(&top, "per_layer_token_embd", 0);
    const tenon_value table = tenon_load(&top, "per_layer_token_embd.weight", TENON_SHAPE(rows, width), 0);
    const tenon_linear projection = tenon_load_linear(&top, "per_layer_model_proj", width, m->trunk.width);

    tenon_value looked_up = tenon_scale(g, tenon_lookup(g, table, tokens), sqrtf((float)m->per_layer_width));
    tenon_value projected = tenon_scale(g, tenon_matmul(g, x, projection), 1 / sqrtf((float)m->trunk.width));
    projected = norm(&top, m, "per_layer_proj_norm", tenon_split_heads(g, projected, m->trunk.blocks));
    return tenon_scale(g, tenon_add(g, tenon_merge_heads(g, projected), looked_up), sqrtf(0.5F));
}

static tenon_value write_cache(const tenon_part *part, const struct gemma4 *m, const struct layer_kind *kind,
                               const tenon_heads *heads, tenon_value u)
{
    tenon_graph *g = part->graph;
    const uint64_t width = (uint64_t)heads->kv_count * kind->head_size;
    tenon_value k = tenon_matmul(g, u, tenon_load_linear(part, "attn_k", width, m->trunk.width));

    /* Global layers of the large models have no matrix for values: they start from the keys. */
    const bool has_values = kind == &m->sliding || tenon_has_weight(part, "attn_v");
    tenon_value v = has_values ? tenon_matmul(g, u, tenon_load_linear(part, "attn_v", width, m->trunk.width)) : k;

    k = tenon_rope(g, norm(part, m, "attn_k_norm", tenon_split_heads(g, k, heads->kv_count)), m->positions,
                   &kind->rope);
    v = tenon_rms_norm(g, tenon_split_heads(g, v, heads->kv_count), TENON_NONE, m->trunk.epsilon);
    return tenon_cache_write(g, tenon_cache(g, heads, kind->attention.window), k, v);
}

static tenon_value attention(const tenon_part *part, struct gemma4 *m, uint32_t index, tenon_value u)
{
    tenon_graph *g = part->graph;
    const bool slides = tenon_count_element(g->source, ".attention.sliding_window_pattern", index, TENON_REQUIRED) != 0;
    struct layer_kind *kind = slides ? &m->sliding : &m->global;
    tenon_heads heads = tenon_read_heads(g->source, index);
    heads.key_size = heads.value_size = kind->head_size;
    const uint64_t inner = (uint64_t)heads.count * kind->head_size;

    tenon_value q = tenon_matmul(g, u, tenon_load_linear(part, "attn_q", inner, m->trunk.width));
    if (m->trunk.blocks - index > m->shared_layers)
        kind->latest_cache = write_cache(part, m, kind, &heads, u);
    else if (kind->latest_cache == TENON_NONE)
        tenon_refuse(g->source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                     "by attention.shared_kv_layers, block %u shares a cache, but no layer of its kind has one", index);

    q = tenon_rope(g, norm(part, m, "attn_q_norm", tenon_split_heads(g, q, heads.count)), m->positions, &kind->rope);
    tenon_value h = tenon_merge_heads(g, tenon_attention(g, q, kind->latest_cache, &kind->attention));
    return tenon_matmul(g, h, tenon_load_linear(part, "attn_output", m->trunk.width, inner));
}

static tenon_value experts(const tenon_part *part, const struct gemma4 *m, tenon_value x)
{
    tenon_graph *g = part->graph;
    const uint32_t width = m->trunk.width;
    const tenon_experts w = tenon_load_experts(part, width);
    const tenon_value router_norm = tenon_load(part, "ffn_gate_inp.scale", TENON_SHAPE(width), TENON_WEIGHT_F32);
    const tenon_value scales = tenon_load(part, "ffn_down_exps.scale", TENON_SHAPE(w.count, 1), TENON_WEIGHT_F32);

    tenon_value routed = tenon_scale(g, tenon_rms_norm(g, x, router_norm, m->trunk.epsilon), 1 / sqrtf((float)width));
    tenon_routing routing = tenon_route(g, routed, &w);
    routing.weights = tenon_mul(g, routing.weights, tenon_merge_heads(g, tenon_lookup(g, scales, routing.ids)));
    return tenon_mix_experts(g, norm(part, m, "pre_ffw_norm_2", x), &w, routing, tenon_geglu);
}

/* Experts run beside the dense network, not instead of it. */
static tenon_value feed_forward(const tenon_part *part, const struct gemma4 *m, uint32_t index, tenon_value x)
{
    tenon_graph *g = part->graph;
    const uint32_t hidden = tenon_size_element(g->source, ".feed_forward_length", index, TENON_REQUIRED);
    const tenon_ffn ffn = tenon_load_ffn(part, m->trunk.width, hidden);
    tenon_value f = tenon_feed_forward(g, norm(part, m, "ffn_norm", x), &ffn, tenon_geglu);
    if (!m->has_experts)
        return f;
    f = norm(part, m, "post_ffw_norm_1", f);
    return tenon_add(g, f, norm(part, m, "post_ffw_norm_2", experts(part, m, x)));
}

static tenon_value per_layer_branch(const tenon_part *part, const struct gemma4 *m, tenon_value x, tenon_value input)
{
    tenon_graph *g = part->graph;
    tenon_value gate = tenon_matmul(g, x, tenon_load_linear(part, "inp_gate", m->per_layer_width, m->trunk.width));
    tenon_value h = tenon_geglu(g, gate, input);
    return tenon_matmul(g, h, tenon_load_linear(part, "proj", m->trunk.width, m->per_layer_width));
}

/* Every branch is normed on its way out as well as in. */
tenon_value block(tenon_graph *g, struct gemma4 *m, uint32_t index, tenon_value x, tenon_value per_layer)
{
    const tenon_part part = tenon_block(g, index);
    tenon_value h = attention(&part, m, index, norm(&part, m, "attn_norm", x));
    x = tenon_add(g, x, norm(&part, m, "post_attention_norm", h));
    x = tenon_add(g, x, norm(&part, m, "post_ffw_norm", feed_forward(&part, m, index, x)));
    if (m->per_layer_width > 0) {
        tenon_value input = tenon_slice(g, per_layer, (uint64_t)index * m->per_layer_width, m->per_layer_width);
        x = tenon_add(g, x, norm(&part, m, "post_norm", per_layer_branch(&part, m, x, input)));
    }
    if (tenon_has_weight(&part, "layer_output_scale"))
        x = tenon_mul(g, x, tenon_load_vector(&part, "layer_output_scale", 1));
    return x;
}

static void build(tenon_graph *g)
{
    struct gemma4 m = load_model(g);
    const tenon_value tokens = tenon_tokens(g);
    tenon_value x = tenon_scale(g, tenon_lookup(g, m.trunk.embedding, tokens), sqrtf((float)m.trunk.width));
    x = tenon_insert_images(g, x, m.trunk.width);
    const tenon_value per_layer = m.per_layer_width > 0 ? per_layer_inputs(g, &m, tokens, x) : TENON_NONE;
    for (uint32_t index = 0; index < m.trunk.blocks; index++)
        x = block(g, &m, index, x, per_layer);
    g->api->export_value(g, EXPORT_SLIDING_CACHE, m.sliding.latest_cache);
    g->api->export_value(g, EXPORT_GLOBAL_CACHE, m.global.latest_cache);

    const tenon_value logits = tenon_logits(g, &m.trunk, x);
    const float cap = tenon_real_key(g->source, ".final_logit_softcapping", 0);
    tenon_output(g, "logits", cap > 0 ? tenon_softcap(g, logits, cap) : logits);
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {
        .size = sizeof arch, .translate = translate, .build = build, .prepare_file = prepare_file};
    if (strcmp(name, TENON_PARSER_TABLE) == 0)
        return &parser;
    if (strcmp(name, TENON_DRAFT_TABLE) == 0)
        return &assistant;
    if (strcmp(name, TENON_VISION_TABLE) == 0)
        return &vision;
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
