/* The prediction layer: one more attention block, which guesses from a token and the hidden state before it. */
#include "names.h"
#include "qwen35.h"

struct prediction {
    struct qwen35 m;
    tenon_value token_norm, hidden_norm, attn_norm;
    tenon_joining joining;
    struct gated_attention attention;
};

static tenon_value own_or_models(const tenon_part *part, const char *name, const char *export, uint32_t flags)
{
    tenon_graph *g = part->graph;
    const tenon_value models = g->api->import_value(g, export);
    const tenon_operand *operand = g->api->describe(g, models);
    const tenon_value own =
        operand ? tenon_load(part, name, &operand->shape, flags | TENON_WEIGHT_OPTIONAL) : TENON_NONE;
    return own != TENON_NONE ? own : models;
}

static struct prediction load_prediction(const tenon_part *part)
{
    tenon_graph *g = part->graph;
    tenon_trunk trunk = {.width = tenon_size_key(g->source, ".embedding_length", TENON_REQUIRED),
                         .epsilon =
                             tenon_real_key(g->source, ".attention.layer_norm_rms_epsilon", TENON_REQUIRED_REAL)};
    tenon_require_model_width(g, g->api->import_value(g, TENON_EXPORT_EMBEDDING), trunk.width);
    trunk.embedding = own_or_models(part, "nextn.embed_tokens.weight", TENON_EXPORT_EMBEDDING, 0);
    trunk.output_norm =
        own_or_models(part, "nextn.shared_head_norm.weight", TENON_EXPORT_OUTPUT_NORM, TENON_WEIGHT_F32);
    trunk.output.matrix = own_or_models(part, "nextn.shared_head_head.weight", TENON_EXPORT_OUTPUT, 0);

    struct prediction w = {.m = load_model(g, trunk)};
    w.token_norm = tenon_load_vector(part, "nextn.enorm", trunk.width);
    w.hidden_norm = tenon_load_vector(part, "nextn.hnorm", trunk.width);
    w.joining = tenon_load_joining(part, "nextn.eh_proj", trunk.width, trunk.width);
    w.attn_norm = tenon_load_vector(part, "attn_norm", trunk.width);
    w.attention = load_attention(part, &w.m, tenon_block_count(g->source, 1) - 1);
    return w;
}

static tenon_value block_input(tenon_graph *g, const struct prediction *w, tenon_value hidden)
{
    const tenon_trunk *trunk = &w->m.trunk;
    const tenon_value embedded = tenon_lookup(g, trunk->embedding, tenon_tokens(g));
    return tenon_join(g, &w->joining, tenon_rms_norm(g, embedded, w->token_norm, trunk->epsilon),
                      tenon_rms_norm(g, hidden, w->hidden_norm, trunk->epsilon));
}

/* Each row gets the row before it, and a sequence's first gets zeros: a convolution that only delays. */
static tenon_value delayed(tenon_graph *g, tenon_value x, uint32_t width)
{
    float *taps = g->source->api->allocate(g->source, 2 * (uint64_t)width * sizeof *taps);
    for (uint32_t channel = 0; taps && channel < width; channel++)
        taps[2 * channel] = 1;
    return tenon_causal_conv(g, x, g->api->recurrent_state(g, TENON_SHAPE(1, width)),
                             tenon_constant(g, taps, TENON_SHAPE(width, 2)));
}

static void build(tenon_graph *g)
{
    /* With each of the model's tokens, only the layer's keys and values are computed, from the true hidden state. */
    g->api->pass(g, TENON_PASS_MODEL);
    const tenon_part part = tenon_block(g, PREDICTION_BLOCK);
    const struct prediction w = load_prediction(&part);
    const tenon_trunk *trunk = &w.m.trunk;
    tenon_value x = block_input(g, &w, delayed(g, g->api->import_value(g, TENON_EXPORT_HIDDEN), trunk->width));
    write_cache(g, &w.m, &w.attention, tenon_rms_norm(g, x, w.attn_norm, trunk->epsilon));

    g->api->pass(g, TENON_PASS_OWN);
    struct qwen35 m = w.m;
    m.positions = tenon_positions(g, POSITION_AXES);
    x = block_input(g, &w, tenon_feed(g, "hidden", TENON_TYPE_F32, TENON_SHAPE(trunk->width)));
    x = tenon_add(g, x, gated_attention(g, &m, w.attention, tenon_rms_norm(g, x, w.attn_norm, trunk->epsilon)));
    const tenon_value u =
        tenon_rms_norm(g, x, tenon_load_vector(&part, "post_attention_norm", trunk->width), trunk->epsilon);
    x = tenon_add(g, x, feed_forward(g, &m, load_feed_forward(&part, &m, tenon_block_count(g->source, 1) - 1), u));
    tenon_output(g, "logits", tenon_logits(g, trunk, x));
}

const tenon_draft prediction_layer = {.size = sizeof prediction_layer,
                                      .is_alone = holds_only_prediction,
                                      .translate = translate_prediction,
                                      .build = build};
