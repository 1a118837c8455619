
#include "vision.h"

static const tenon_rename hugging_face_keys[] = {
    {"config.vision_config.pooling_kernel_size", ".vision.projector.scale_factor"},
    {"config.preprocessor.max_soft_tokens", ".vision.token_budget"},
    {"config.processor.image_processor.max_soft_tokens", ".vision.token_budget"},
};

static const tenon_rename hugging_face_prefixes[] = {
    {"model.vision_tower.encoder.layers.#.self_attn.*", "v.blk.#.*"},
    {"model.vision_tower.encoder.layers.#.mlp.*", "v.blk.#.*"},
    {"model.vision_tower.encoder.layers.*", "v.blk.*"},
    {"model.vision_tower.patch_embedder.input_proj.*", "v.patch_embd.*"},
    {"model.vision_tower.patch_embedder.position_embedding_table", "v.position_embd.weight"},
    {"model.vision_tower.*", "v.*"},
    {"model.embed_vision.embedding_projection.*", "mm.input_projection.*"},
};

/* A matrix is NAME.linear.weight, beside its bounds. */
#define MATRIX(from, to)                                                                                               \
    {"v.blk.#." from ".linear.*", "v.blk.#." to ".*"},                                                                 \
    {                                                                                                                  \
        "v.blk.#." from ".*", "v.blk.#." to ".*"                                                                       \
    }

static const tenon_rename hugging_face_tensors[] = {
    MATRIX("q_proj", "attn_q"),
    MATRIX("k_proj", "attn_k"),
    MATRIX("v_proj", "attn_v"),
    MATRIX("o_proj", "attn_out"),
    MATRIX("gate_proj", "ffn_gate"),
    MATRIX("up_proj", "ffn_up"),
    MATRIX("down_proj", "ffn_down"),
    {"v.blk.#.q_norm.*", "v.blk.#.attn_q_norm.*"},
    {"v.blk.#.k_norm.*", "v.blk.#.attn_k_norm.*"},
    {"v.blk.#.input_layernorm.*", "v.blk.#.ln1.*"},
    {"v.blk.#.post_attention_layernorm.*", "v.blk.#.attn_post_norm.*"},
    {"v.blk.#.pre_feedforward_layernorm.*", "v.blk.#.ln2.*"},
    {"v.blk.#.post_feedforward_layernorm.*", "v.blk.#.ffn_post_norm.*"},
};

static const tenon_rename common_tensors[] = {{"mm.a.*", NULL}, {"v.std_bias", "v.std_shift"}};

static void translate_hugging_face(tenon_source *source)
{
    tenon_translate_vision_config(source);
    tenon_copy_keys(source, hugging_face_keys, TENON_COUNT(hugging_face_keys));
    tenon_rename_tensors(source, hugging_face_prefixes, TENON_COUNT(hugging_face_prefixes));
    tenon_rename_tensors(source, hugging_face_tensors, TENON_COUNT(hugging_face_tensors));

    /* The checkpoint keeps a pixel's three channels together. */
    const tenon_tensor *patch = tenon_find_tensor(source, "v.patch_embd.weight");
    const uint64_t side = tenon_size_key(source, ".vision.patch_size", 16);
    const tenon_order by_channel = {.length = 3 * side * side, .counts = {3, side * side}, .strides = {1, 3}};
    tenon_pick_columns(source, "v.patch_embd.weight", patch, &by_channel);
}

/* The model pairs each head's first quarter with its second, and its third with its fourth. Swapping the middle two, in
 * queries and keys alike, changes no score and leaves the pairs half a head apart, as rope has them. */
static void swap_middle_quarters(tenon_source *source, uint32_t block, const char *stem)
{
    const uint64_t width = tenon_size_key(source, ".vision.embedding_length", TENON_REQUIRED);
    const uint64_t heads = tenon_heads_element(source, ".vision.attention.head_count", 0, TENON_REQUIRED);
    const uint64_t size = width / heads;
    const tenon_order order = {.length = size, .counts = {2, 2, size / 4}, .strides = {size / 4, size / 2, 1}};

    tenon_name name = tenon_print_name("v.blk.%u.%s_norm.weight", block, stem);
    tenon_pick_columns(source, name.text, tenon_find_tensor(source, name.text), &order);
    name = tenon_print_name("v.blk.%u.%s.weight", block, stem);
    tenon_reshape_tensor(source, name.text, tenon_find_tensor(source, name.text), TENON_SHAPE(heads, size, width));
    tenon_pick_rows(source, name.text, tenon_find_tensor(source, name.text), &order);
    tenon_reshape_tensor(source, name.text, tenon_find_tensor(source, name.text), TENON_SHAPE(width, width));
}

static float negated(float number)
{
    return -number;
}

bool translate_vision(tenon_source *source)
{
    tenon_require_projector_type(source, "gemma4v");
    if (tenon_is_hugging_face(source))
        translate_hugging_face(source);
    const tenon_tensor *patch = tenon_find_tensor(source, "v.patch_embd.weight");
    if (!patch)
        return false;
    tenon_keep_vision_tensors(source);
    tenon_rename_tensors(source, common_tensors, TENON_COUNT(common_tensors));
    tenon_change_numbers(source, "v.std_shift", tenon_find_tensor(source, "v.std_shift"), negated);

    const uint32_t width = tenon_size_key(source, ".vision.embedding_length", TENON_REQUIRED);
    tenon_join_rows(source, "v.patch_embd.weight", patch, width);
    const tenon_tensor *table = tenon_find_tensor(source, "v.position_embd.weight");
    if (table)
        tenon_reshape_tensor(source, table->name, table, TENON_SHAPE(tenon_shape_rows(&table->shape), width));

    const uint32_t blocks = tenon_heads_element(source, ".vision.block_count", 0, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++) {
        swap_middle_quarters(source, block, "attn_q");
        swap_middle_quarters(source, block, "attn_k");
    }
    return true;
}

/* No GGUF key records it, but the models that are causal throughout are those with per-layer inputs. */
bool images_are_spans(tenon_source *model)
{
    if (tenon_is_hugging_face(model))
        return tenon_key_is(model, "config.use_bidirectional_attention", "vision");
    return tenon_count_key(model, ".embedding_length_per_layer_input", 0) == 0;
}
