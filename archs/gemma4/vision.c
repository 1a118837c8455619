#include "vision.h"

#include <float.h>

#include "sdk/tensor.h"

#define ROPE_BASE 100

/* One of a matrix's four bounds. They are attributes rather than weights, so they are read now. */
static float read_bound(const tenon_part *part, const char *stem, const char *bound, float fallback)
{
    tenon_source *source = part->graph->source;
    const tenon_name name = tenon_print_name("%s%s.%s", part->prefix, stem, bound);
    const tenon_tensor *tensor = tenon_find_tensor(source, name.text);
    if (!tensor)
        return fallback;
    source->api->remove_tensor(source, name.text);

    float number = NAN;
    tenon_fault fault;
    if (tenon_shape_elements(&tensor->shape) == 1 && tenon_read_floats(tensor, 0, 1, &number, &fault) != TENON_OK)
        source->api->fail(source, &fault);
    if (isnan(number))
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_PROJECTOR, "%s is not one number", name.text);
    return fminf(fmaxf(number, -FLT_MAX), FLT_MAX);
}

static tenon_value bounded(const tenon_part *part, const char *stem, const char *lower, const char *upper,
                           tenon_value x)
{
    const float low = read_bound(part, stem, lower, -FLT_MAX);
    const float high = read_bound(part, stem, upper, FLT_MAX);
    if (low > high)
        tenon_refuse(part->graph->source, TENON_ERR_DAMAGED, TENON_REMEDY_PROJECTOR, "%s%s.%s is above its %s",
                     part->prefix, stem, lower, upper);
    return low > -FLT_MAX || high < FLT_MAX ? tenon_clamp(part->graph, x, low, high) : x;
}

/* The small tower clamps what goes into each matrix, and what comes out. */
static tenon_value project(const tenon_part *part, const char *stem, uint64_t outputs, uint64_t inputs, tenon_value x)
{
    x = bounded(part, stem, "input_min", "input_max", x);
    x = tenon_matmul(part->graph, x, tenon_load_linear(part, stem, outputs, inputs));
    return bounded(part, stem, "output_min", "output_max", x);
}

static tenon_value norm(const tenon_part *part, const tenon_tower *tower, const char *stem, tenon_value x)
{
    return tenon_rms_norm(part->graph, x, tenon_load_vector(part, stem, tower->width), tower->epsilon);
}

static tenon_value attention(const tenon_part *part, const tenon_tower *tower, tenon_value u)
{
    static const char *const matrices[] = {"attn_q", "attn_k", "attn_v"};
    static const char *const norms[] = {"attn_q_norm", "attn_k_norm", NULL};
    tenon_graph *g = part->graph;
    tenon_value qkv[3];
    for (size_t i = 0; i < TENON_COUNT(qkv); i++) {
        const tenon_value all_heads = project(part, matrices[i], tower->width, tower->width, u);
        const tenon_value weight = norms[i] ? tenon_load_vector(part, norms[i], tower->head_size) : TENON_NONE;
        qkv[i] = tenon_rms_norm(g, tenon_split_heads(g, all_heads, tower->heads), weight, tower->epsilon);
    }
    return project(part, "attn_out", tower->width, tower->width, tenon_attend_to_picture(g, tower, qkv, 1));
}

static tenon_value feed_forward(const tenon_part *part, const tenon_tower *tower, tenon_value u)
{
    const uint64_t hidden = tenon_weight_dim(part, "ffn_up", 0);
    const tenon_value gate = project(part, "ffn_gate", hidden, tower->width, u);
    const tenon_value up = project(part, "ffn_up", hidden, tower->width, u);
    return project(part, "ffn_down", tower->width, hidden, tenon_geglu(part->graph, gate, up));
}

static tenon_value block(tenon_graph *g, const tenon_tower *tower, uint32_t index, tenon_value x)
{
    const tenon_part part = tenon_tower_block(g, index);
    tenon_value h = attention(&part, tower, norm(&part, tower, "ln1", x));
    x = tenon_add(g, x, norm(&part, tower, "attn_post_norm", h));
    h = feed_forward(&part, tower, norm(&part, tower, "ln2", x));
    return tenon_add(g, x, norm(&part, tower, "ffn_post_norm", h));
}

/* Of `count` vectors that lie side by side. */
static tenon_value sum_of_parts(tenon_graph *g, tenon_value x, uint32_t count, uint64_t width)
{
    tenon_value sum = tenon_slice(g, x, 0, width);
    for (uint32_t i = 1; i < count; i++)
        sum = tenon_add(g, sum, tenon_slice(g, x, i * width, width));
    return sum;
}

static tenon_value embed(tenon_graph *g, const tenon_tower *tower)
{
    const tenon_part top = tenon_top_level(g);
    const tenon_shape *table_shape = TENON_SHAPE(tenon_weight_dim(&top, "v.position_embd", 0), tower->width);
    const tenon_value table = tenon_load(&top, "v.position_embd.weight", table_shape, 0);
    const tenon_value table_rows = tenon_feed(g, FEED_TABLE_ROWS, TENON_TYPE_I32, TENON_SHAPE(2));
    const tenon_value place =
        sum_of_parts(g, tenon_merge_heads(g, tenon_lookup(g, table, table_rows)), 2, tower->width);
    const tenon_linear patch = tenon_load_linear(&top, "v.patch_embd", tower->width, tower->patch_size);
    return tenon_add(g, tenon_matmul(g, tower->patches, patch), place);
}

static tenon_value pool(tenon_graph *g, const tenon_tower *tower, tenon_value x)
{
    const tenon_part top = tenon_top_level(g);
    const tenon_shape *vector = TENON_SHAPE(tower->width);
    x = sum_of_parts(g, tenon_join_blocks(g, tower, x), tower->block_size, tower->width);
    x = tenon_scale(g, x, sqrtf((float)tower->width) / (float)tower->block_size);
    if (tenon_find_tensor(g->source, "v.std_shift")) {
        x = tenon_add(g, x, tenon_load(&top, "v.std_shift", vector, TENON_WEIGHT_F32));
        x = tenon_mul(g, x, tenon_load(&top, "v.std_scale", vector, TENON_WEIGHT_F32));
    }
    const uint64_t model_width = tenon_weight_dim(&top, "mm.input_projection", 0);
    x = tenon_rms_norm(g, x, TENON_NONE, tower->epsilon);
    return tenon_matmul(g, x, tenon_load_linear(&top, "mm.input_projection", model_width, tower->width));
}

void build_vision(tenon_graph *g)
{
    const tenon_tower tower = tenon_load_tower(g, ROPE_BASE, TENON_BY_COLUMN);
    tenon_value x = embed(g, &tower);
    for (uint32_t index = 0; index < tower.blocks; index++)
        x = block(g, &tower, index, x);
    tenon_output(g, TENON_IMAGE_ROWS, pool(g, &tower, x));
}
