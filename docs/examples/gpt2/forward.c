/* GPT-2: learned positions, layer normalisation, and a feed-forward network without a gate. */
#include "gpt2.h"

struct gpt2 {
    uint32_t width;
    tenon_heads heads;
    tenon_attribute epsilon;
};

static tenon_value layer_norm(const tenon_part *part, const struct gpt2 *m, const char *weight, const char *bias,
                              tenon_value x)
{
    const tenon_value inputs[] = {x, tenon_load(part, weight, TENON_SHAPE(m->width), TENON_WEIGHT_F32),
                                  tenon_load(part, bias, TENON_SHAPE(m->width), TENON_WEIGHT_F32)};
    return part->graph->api->apply(part->graph, layer_norm_op.name, inputs, TENON_COUNT(inputs), &m->epsilon, 1);
}

static tenon_value block(tenon_graph *g, const struct gpt2 *m, uint32_t index, tenon_value x)
{
    const tenon_part part = tenon_block(g, index);
    const uint64_t width = m->width;
    const uint64_t hidden = tenon_weight_dim(&part, "ffn_up", 0);
    const tenon_attention_settings attention = {.scale = 1 / sqrtf((float)m->heads.key_size)};

    tenon_value h = layer_norm(&part, m, "attn_norm.weight", "attn_norm.bias", x);
    h = tenon_matmul(g, h, tenon_load_linear(&part, "attn_qkv", 3 * width, width));
    tenon_value q = tenon_split_heads(g, tenon_slice(g, h, 0, width), m->heads.count);
    tenon_value k = tenon_split_heads(g, tenon_slice(g, h, width, width), m->heads.count);
    tenon_value v = tenon_split_heads(g, tenon_slice(g, h, 2 * width, width), m->heads.count);
    h = tenon_attention(g, q, tenon_cache_write(g, tenon_cache(g, &m->heads, 0), k, v), &attention);
    x = tenon_add(g, x,
                  tenon_matmul(g, tenon_merge_heads(g, h), tenon_load_linear(&part, "attn_output", width, width)));

    h = layer_norm(&part, m, "ffn_norm.weight", "ffn_norm.bias", x);
    h = tenon_gelu(g, tenon_matmul(g, h, tenon_load_linear(&part, "ffn_up", hidden, width)));
    return tenon_add(g, x, tenon_matmul(g, h, tenon_load_linear(&part, "ffn_down", width, hidden)));
}

static void build(tenon_graph *g)
{
    tenon_source *source = g->source;
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    const uint32_t length = tenon_size_key(source, ".context_length", TENON_REQUIRED);
    const struct gpt2 m = {.width = tenon_size_key(source, ".embedding_length", TENON_REQUIRED),
                           .heads = tenon_read_heads(source, 0),
                           .epsilon = {"epsilon", tenon_real_key(source, ".attention.layer_norm_epsilon", 1e-5F)}};
    g->api->define_op(g, &layer_norm_op);

    const tenon_part top = tenon_top_level(g);
    const tenon_linear words = tenon_load_linear(&top, "token_embd", tenon_weight_dim(&top, "token_embd", 0), m.width);
    const tenon_value places = tenon_load(&top, "position_embd.weight", TENON_SHAPE(length, m.width), 0);

    tenon_value x = tenon_lookup(g, words.matrix, tenon_tokens(g));
    x = tenon_add(g, x, tenon_merge_heads(g, tenon_lookup(g, places, tenon_positions(g, 1))));
    for (uint32_t index = 0; index < blocks; index++)
        x = block(g, &m, index, x);
    x = layer_norm(&top, &m, "output_norm.weight", "output_norm.bias", x);
    tenon_output(g, "logits", tenon_matmul(g, x, words));
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {.size = sizeof arch, .translate = translate, .build = build};
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
