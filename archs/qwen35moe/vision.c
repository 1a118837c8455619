#include "vision.h"

#define ROPE_BASE 10000

static tenon_value project(const tenon_part *part, const char *stem, uint64_t outputs, uint64_t inputs, tenon_value x)
{
    tenon_part biased = *part;
    biased.needs_biases = true;
    return tenon_matmul(part->graph, x, tenon_load_linear(&biased, stem, outputs, inputs));
}

static tenon_value norm(const tenon_part *part, const tenon_tower *tower, const char *stem, tenon_value x)
{
    const tenon_name bias_name = tenon_print_name("%s.bias", stem);
    const tenon_value weight = tenon_load_vector(part, stem, tower->width);
    const tenon_value bias = tenon_load(part, bias_name.text, TENON_SHAPE(tower->width), TENON_WEIGHT_F32);
    return tenon_layer_norm(part->graph, x, weight, bias, tower->epsilon);
}

static tenon_value attention(const tenon_part *part, const tenon_tower *tower, tenon_value u)
{
    static const char *const matrices[] = {"attn_q", "attn_k", "attn_v"};
    tenon_graph *g = part->graph;
    tenon_value qkv[3];
    for (size_t i = 0; i < TENON_COUNT(qkv); i++)
        qkv[i] = tenon_split_heads(g, project(part, matrices[i], tower->width, tower->width, u), tower->heads);
    const tenon_value h = tenon_attend_to_picture(g, tower, qkv, 1 / sqrtf((float)tower->head_size));
    return project(part, "attn_out", tower->width, tower->width, h);
}

static tenon_value block(tenon_graph *g, const tenon_tower *tower, uint32_t index, tenon_value x)
{
    const tenon_part part = tenon_tower_block(g, index);
    const uint64_t hidden = tenon_weight_dim(&part, "ffn_up", 0);
    x = tenon_add(g, x, attention(&part, tower, norm(&part, tower, "ln1", x)));
    const tenon_value h = tenon_gelu(g, project(&part, "ffn_up", hidden, tower->width, norm(&part, tower, "ln2", x)));
    return tenon_add(g, x, project(&part, "ffn_down", tower->width, hidden, h));
}

/* The model takes two frames of a video at a time. A picture is both. */
static tenon_value embed(tenon_graph *g, const tenon_tower *tower)
{
    const tenon_part top = tenon_top_level(g);
    const tenon_shape *table_shape = TENON_SHAPE(tenon_weight_dim(&top, "v.position_embd", 0), tower->width);
    const tenon_value table = tenon_load(&top, "v.position_embd.weight", table_shape, 0);
    const tenon_value corners = tenon_feed(g, FEED_CORNERS, TENON_TYPE_I32, TENON_SHAPE(CORNERS));
    const tenon_value shares = tenon_feed(g, FEED_CORNER_SHARES, TENON_TYPE_F32, TENON_SHAPE(CORNERS));
    tenon_value x = tenon_weighted_sum(g, tenon_lookup(g, table, corners), shares);

    const tenon_linear second_frame = {
        .matrix = tenon_load(&top, "v.patch_embd.weight.1", TENON_SHAPE(tower->width, tower->patch_size), 0)};
    x = tenon_add(g, x, project(&top, "v.patch_embd", tower->width, tower->patch_size, tower->patches));
    return tenon_add(g, x, tenon_matmul(g, tower->patches, second_frame));
}

static tenon_value merge(tenon_graph *g, const tenon_tower *tower, tenon_value x)
{
    const tenon_part top = tenon_top_level(g);
    const uint64_t joined = (uint64_t)tower->block_size * tower->width;
    x = tenon_join_blocks(g, tower, norm(&top, tower, "v.post_ln", x));
    x = tenon_exact_gelu(g, project(&top, "mm.0", joined, joined, x));
    return project(&top, "mm.2", tenon_weight_dim(&top, "mm.2", 0), joined, x);
}

void build_vision(tenon_graph *g)
{
    const tenon_tower tower = tenon_load_tower(g, ROPE_BASE, TENON_BY_ROW);
    tenon_value x = embed(g, &tower);
    for (uint32_t index = 0; index < tower.blocks; index++)
        x = block(g, &tower, index, x);
    tenon_output(g, TENON_IMAGE_ROWS, merge(g, &tower, x));
}
