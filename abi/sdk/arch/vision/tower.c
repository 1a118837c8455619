#include "sdk/arch/vision/tower.h"

#include <stdio.h>
#include <string.h>

#include "sdk/arch/hugging_face.h"
#include "sdk/arch/keys.h"
#include "sdk/arch/rope.h"
#include "sdk/c_strings.h"
#include "sdk/checked.h"
#include "sdk/shape.h"

#define MOST_PATCH_SIDE 64
#define MOST_BLOCK_SIDE 8

/* What tenon_settle_patching() leaves for tenon_load_tower(). */
#define BLOCK_SIDE_KEY "tenon.vision.block_side"
#define MOST_TOKENS_KEY "tenon.vision.most_tokens"

static const tenon_rename usual_keys[] = {
    {"config.vision_config.hidden_size", ".vision.embedding_length"},
    {"config.vision_config.num_hidden_layers", ".vision.block_count"},
    {"config.vision_config.depth", ".vision.block_count"},
    {"config.vision_config.num_attention_heads", ".vision.attention.head_count"},
    {"config.vision_config.num_heads", ".vision.attention.head_count"},
    {"config.vision_config.patch_size", ".vision.patch_size"},
    {"config.vision_config.rms_norm_eps", ".vision.attention.layer_norm_epsilon"},
    {"config.vision_config.rope_parameters.rope_theta", ".vision.rope.freq_base"},
};

void tenon_require_projector_type(tenon_source *source, const char *type)
{
    const char *key =
        tenon_has_key(source, "clip.vision.projector_type") ? "clip.vision.projector_type" : "clip.projector_type";
    tenon_refuse_other_than(source, key, type, "use the mmproj file that was published with this model");
}

void tenon_translate_vision_config(tenon_source *source)
{
    const char *remedy = TENON_REMEDY_VARIANT;
    tenon_set_text(source, "general.architecture", "clip");
    tenon_refuse_other_than(source, "config.vision_config.hidden_act", "gelu_pytorch_tanh", remedy);
    tenon_refuse_other_than(source, "config.vision_config.hidden_activation", "gelu_pytorch_tanh", remedy);
    tenon_copy_keys(source, usual_keys, TENON_COUNT(usual_keys));
}

void tenon_keep_vision_tensors(tenon_source *source)
{
    const char *name = NULL;
    for (uint64_t i = 0; (name = source->api->tensor_name(source, i)); i++) {
        if (!tenon_starts_with(name, "v.") && !tenon_starts_with(name, "mm."))
            source->api->remove_tensor(source, name);
    }
}

tenon_patching tenon_settle_patching(tenon_source *source, uint32_t block_side, uint32_t most_tokens)
{
    const uint32_t side = tenon_size_key(source, ".vision.patch_size", 16);
    if (side > MOST_PATCH_SIDE || block_side > MOST_BLOCK_SIDE)
        tenon_refuse(source, TENON_ERR_LIMIT, TENON_REMEDY_PROJECTOR,
                     "a patch is %u pixels wide and a token %u patches, but the limits are %d and %d", side, block_side,
                     MOST_PATCH_SIDE, MOST_BLOCK_SIDE);
    else if (most_tokens > TENON_MOST_PATCHES / (block_side * block_side))
        tenon_refuse(source, TENON_ERR_LIMIT, "ask for fewer (--image-max-tokens)",
                     "an image would have up to %u tokens, but this projector's limit is %u", most_tokens,
                     TENON_MOST_PATCHES / (block_side * block_side));
    tenon_set_count(source, BLOCK_SIDE_KEY, block_side);
    tenon_set_count(source, MOST_TOKENS_KEY, most_tokens);
    return (tenon_patching){side, block_side, most_tokens, {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}};
}

static tenon_rotation make_rotation(tenon_graph *g, uint32_t head_size, float base, enum tenon_cell_axis first_axis)
{
    const uint32_t quarter = head_size / 4;
    float frequencies[TENON_MOST_ROTATED / 2];
    float axes[TENON_MOST_ROTATED / 2];
    if (quarter == 0 || head_size % 4 != 0 || head_size > TENON_MOST_ROTATED || base < 1) {
        tenon_refuse(g->source, TENON_ERR_DAMAGED, TENON_REMEDY_PROJECTOR,
                     "heads of %u with a rotary base of %g cannot turn along two axes", head_size, (double)base);
        return (tenon_rotation){0};
    }
    for (uint32_t pair = 0; pair < 2 * quarter; pair++) {
        frequencies[pair] = 1 / powf(base, (float)(pair % quarter) / (float)quarter);
        axes[pair] = (float)(pair < quarter ? first_axis : 1 - first_axis);
    }
    return (tenon_rotation){.frequencies = tenon_constant(g, frequencies, TENON_SHAPE(2 * quarter)),
                            .axes = tenon_constant(g, axes, TENON_SHAPE(2 * quarter)),
                            .magnitude = 1};
}

tenon_tower tenon_load_tower(tenon_graph *g, float rope_base, enum tenon_cell_axis first_axis)
{
    tenon_source *source = g->source;
    const uint32_t side = tenon_size_key(source, ".vision.patch_size", 16);
    const uint32_t block_side = tenon_size_key(source, BLOCK_SIDE_KEY, TENON_REQUIRED);
    const uint32_t most_tokens = tenon_size_key(source, MOST_TOKENS_KEY, TENON_REQUIRED);
    tenon_tower tower = {.patch_size = 3 * side * side, .block_size = block_side * block_side};
    tower.blocks = tenon_heads_element(source, ".vision.block_count", 0, TENON_REQUIRED);
    tower.width = tenon_size_key(source, ".vision.embedding_length", TENON_REQUIRED);
    tower.heads = tenon_heads_element(source, ".vision.attention.head_count", 0, TENON_REQUIRED);
    tower.head_size = tower.width / tower.heads;
    tower.epsilon = tenon_real_key(source, ".vision.attention.layer_norm_epsilon", 1e-6F);
    tower.rope =
        make_rotation(g, tower.head_size, tenon_real_key(source, ".vision.rope.freq_base", rope_base), first_axis);

    g->api->bound_rows(g, most_tokens * tower.block_size, most_tokens);
    tower.patches = tenon_feed(g, TENON_FEED_PATCHES, TENON_TYPE_F32, TENON_SHAPE(tower.patch_size));
    tower.cells = tenon_feed(g, TENON_FEED_CELLS, TENON_TYPE_I32, TENON_SHAPE(2));
    tower.cache = g->api->cache(g, tower.heads, tower.head_size, tower.head_size, 0);
    return tower;
}

tenon_part tenon_tower_block(tenon_graph *g, uint32_t index)
{
    char scope[32];
    snprintf(scope, sizeof scope, "vision block %u", index);
    g->api->scope(g, scope);

    tenon_part part = {.graph = g};
    snprintf(part.prefix, sizeof part.prefix, "v.blk.%u.", index);
    return part;
}

tenon_value tenon_attend_to_picture(tenon_graph *g, const tenon_tower *tower, const tenon_value qkv[3], float scale)
{
    const tenon_attention_settings settings = {.scale = scale, .bidirectional = true};
    const tenon_value q = tenon_rope(g, qkv[0], tower->cells, &tower->rope);
    const tenon_value k = tenon_rope(g, qkv[1], tower->cells, &tower->rope);
    return tenon_merge_heads(g, tenon_attention(g, q, tenon_cache_write(g, tower->cache, k, qkv[2]), &settings));
}

tenon_value tenon_join_blocks(tenon_graph *g, const tenon_tower *tower, tenon_value x)
{
    const tenon_value blocks =
        g->api->feed(g, TENON_FEED_BLOCKS, TENON_TYPE_I32, TENON_SHAPE(tower->block_size), TENON_ROWS_OUTPUTS);
    return tenon_merge_heads(g, tenon_take_rows(g, x, blocks));
}

bool tenon_takes_images(tenon_source *source)
{
    return tenon_flag_key(source, TENON_KEY_TAKES_IMAGES, false);
}

tenon_value tenon_insert_images(tenon_graph *g, tenon_value x, uint32_t width)
{
    if (!tenon_takes_images(g->source))
        return x;
    const tenon_value is_text = tenon_feed(g, TENON_IS_TEXT, TENON_TYPE_F32, TENON_SHAPE(1));
    const tenon_value image_rows = tenon_feed(g, TENON_IMAGE_ROWS, TENON_TYPE_F32, TENON_SHAPE(width));
    return tenon_add(g, tenon_mul(g, x, is_text), image_rows);
}
