#include "names.h"

#include "template.h"

static const tenon_rename hugging_face_keys[] = {
    {"config.full_attention_interval", ".full_attention_interval"},
    {"config.linear_key_head_dim", ".ssm.state_size"},
    {"config.linear_num_key_heads", ".ssm.group_count"},
    {"config.linear_num_value_heads", ".ssm.time_step_rank"},
    {"config.linear_conv_kernel_dim", ".ssm.conv_kernel"},
    {"config.shared_expert_intermediate_size", ".expert_shared_feed_forward_length"},
};

static const tenon_rename hugging_face_tensors[] = {
    {"model.visual.*", NULL},
    {"blk.#.post_attention_layernorm.*", "blk.#.post_attention_norm.*"},
    {"blk.#.linear_attn.in_proj_qkv.*", "blk.#.attn_qkv.*"},
    {"blk.#.linear_attn.in_proj_z.*", "blk.#.attn_gate.*"},
    {"blk.#.linear_attn.in_proj_a.*", "blk.#.ssm_alpha.*"},
    {"blk.#.linear_attn.in_proj_b.*", "blk.#.ssm_beta.*"},
    {"blk.#.linear_attn.conv1d.*", "blk.#.ssm_conv1d.*"},
    {"blk.#.linear_attn.A_log", "blk.#.ssm_a"},
    {"blk.#.linear_attn.dt_bias", "blk.#.ssm_dt.bias"},
    {"blk.#.linear_attn.norm.*", "blk.#.ssm_norm.*"},
    {"blk.#.linear_attn.out_proj.*", "blk.#.ssm_out.*"},
    {"blk.#.mlp.shared_expert.gate_proj.*", "blk.#.ffn_gate_shexp.*"},
    {"blk.#.mlp.shared_expert.up_proj.*", "blk.#.ffn_up_shexp.*"},
    {"blk.#.mlp.shared_expert.down_proj.*", "blk.#.ffn_down_shexp.*"},
    {"blk.#.mlp.shared_expert_gate.*", "blk.#.ffn_gate_inp_shexp.*"},
};

/* The image encoder and the prediction layer share the file, but are no part of this graph. */
static const tenon_rename ollama_tensors[] = {
    {"v.*", NULL},
    {"mtp.*", NULL},
    {"blk.#.ssm_dt", "blk.#.ssm_dt.bias"},
};

static float plus_one(float weight)
{
    return weight + 1;
}

static float negated_exponential(float logarithm)
{
    return -expf(logarithm);
}

static void change(tenon_source *source, const char *name, float (*function)(float))
{
    tenon_change_numbers(source, name, tenon_find_tensor(source, name), function);
}

static void translate_hugging_face_block(tenon_source *source, uint32_t block)
{
    static const char *const offset_norms[] = {"attn_norm.weight", "post_attention_norm.weight", "attn_q_norm.weight",
                                               "attn_k_norm.weight"};
    for (size_t i = 0; i < TENON_COUNT(offset_norms); i++)
        change(source, tenon_block_name(block, offset_norms[i]).text, plus_one);
    change(source, tenon_block_name(block, "ssm_a").text, negated_exponential);

    const tenon_tensor *conv = tenon_find_block_tensor(source, block, "ssm_conv1d.weight");
    if (conv)
        tenon_reshape_tensor(source, conv->name, conv,
                             TENON_SHAPE(tenon_shape_rows(&conv->shape), tenon_shape_width(&conv->shape)));
}

static void translate_config(tenon_source *source)
{
    tenon_translate_config(source, tenon_has_key(source, "config.num_experts") ? "qwen35moe" : "qwen35", "silu");
    tenon_copy_keys(source, hugging_face_keys, TENON_COUNT(hugging_face_keys));
    tenon_translate_layer_types(source, ".attention.recurrent_layers", "linear_attention");
    const uint32_t value_heads = tenon_heads_element(source, "config.linear_num_value_heads", 0, TENON_REQUIRED);
    const uint64_t inner =
        (uint64_t)value_heads * tenon_size_key(source, "config.linear_value_head_dim", TENON_REQUIRED);
    tenon_set_real(source, ".ssm.inner_size", (double)inner);
}

static void translate_hugging_face(tenon_source *source)
{
    if (!tenon_is_adapter(source))
        translate_config(source);
    tenon_set_flag(source, ".ssm.v_head_reordered", false);
    tenon_translate_tensors(source, hugging_face_tensors, TENON_COUNT(hugging_face_tensors));
    change(source, "output_norm.weight", plus_one);
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++)
        translate_hugging_face_block(source, block);
}

/* The checkpoint gives each key head `ratio` neighbouring value heads; in GGUF, value head h has key head
 * h mod key_heads. Each head is `size` elements of an axis, after `unmoved` others. */
static tenon_order value_head_order(uint64_t key_heads, uint64_t ratio, uint64_t size, uint64_t unmoved)
{
    return (tenon_order){.length = unmoved + key_heads * ratio * size,
                         .unmoved = unmoved,
                         .start = unmoved,
                         .counts = {ratio, key_heads, size},
                         .strides = {size, ratio * size, 1}};
}

static void reorder_value_heads(tenon_source *source)
{
    const uint32_t key_heads = tenon_heads_element(source, ".ssm.group_count", 0, TENON_REQUIRED);
    const uint32_t value_heads = tenon_heads_element(source, ".ssm.time_step_rank", 0, TENON_REQUIRED);
    const uint64_t key_width = (uint64_t)key_heads * tenon_size_key(source, ".ssm.state_size", TENON_REQUIRED);
    const uint32_t value_size = tenon_size_key(source, ".ssm.inner_size", TENON_REQUIRED) / value_heads;
    const uint32_t ratio = value_heads / key_heads;
    if (ratio <= 1)
        return;

    const tenon_order scalars = value_head_order(key_heads, ratio, 1, 0);
    const tenon_order heads = value_head_order(key_heads, ratio, value_size, 0);
    const tenon_order after_keys = value_head_order(key_heads, ratio, value_size, 2 * key_width);
    const struct {
        const char *name;
        void (*pick)(tenon_source *, const char *, const tenon_tensor *, const tenon_order *);
        const tenon_order *order;
    } moves[] = {
        {"attn_qkv.weight", tenon_pick_rows, &after_keys}, {"ssm_conv1d.weight", tenon_pick_rows, &after_keys},
        {"attn_gate.weight", tenon_pick_rows, &heads},     {"ssm_alpha.weight", tenon_pick_rows, &scalars},
        {"ssm_beta.weight", tenon_pick_rows, &scalars},    {"ssm_a", tenon_pick_columns, &scalars},
        {"ssm_dt.bias", tenon_pick_columns, &scalars},     {"ssm_out.weight", tenon_pick_columns, &heads},
    };
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++) {
        for (size_t i = 0; i < TENON_COUNT(moves); i++) {
            const tenon_name name = tenon_block_name(block, moves[i].name);
            moves[i].pick(source, name.text, tenon_find_tensor(source, name.text), moves[i].order);
        }
    }
    tenon_set_flag(source, ".ssm.v_head_reordered", true);
}

/* block_count includes the prediction layers. */
static void drop_prediction_layers(tenon_source *source)
{
    const uint32_t blocks = tenon_block_count(source, 1);
    const uint32_t extra = tenon_count_key(source, ".nextn_predict_layers", 0);
    if (extra >= blocks || (extra > 0 && !tenon_is_adapter(source) && holds_only_prediction(source))) {
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, "give the model that it belongs to, and this with --draft",
                     "the file holds only prediction layers (%u of %u blocks)", extra, blocks);
        return;
    }
    for (uint32_t block = blocks - extra; block < blocks; block++) {
        const tenon_name pattern = tenon_block_name(block, "*");
        tenon_rename_tensors(source, &(tenon_rename){pattern.text, NULL}, 1);
    }
    if (extra > 0) {
        tenon_set_count(source, ".block_count", blocks - extra);
        tenon_set_count(source, ".nextn_predict_layers", 0);
    }
}

void translate(tenon_source *source)
{
    tenon_assume_splitting(source, "qwen35");
    tenon_set_text(source, TENON_KEY_DEFAULT_TEMPLATE, default_template);
    if (tenon_is_hugging_face(source))
        translate_hugging_face(source);
    tenon_rename_tensors(source, ollama_tensors, TENON_COUNT(ollama_tensors));
    drop_prediction_layers(source);
    if (!tenon_flag_key(source, ".ssm.v_head_reordered", true))
        reorder_value_heads(source);
    tenon_gather_experts(source);
}

uint32_t holds_only_prediction(tenon_source *source)
{
    const bool is_qwen = tenon_key_is(source, "general.architecture", "qwen35") ||
                         tenon_key_is(source, "general.architecture", "qwen35moe");
    return is_qwen && tenon_has_key(source, ".nextn_predict_layers") &&
           (!tenon_find_block_tensor(source, 0, "attn_norm.weight") ||
            tenon_find_block_tensor(source, 0, "nextn.enorm.weight"));
}

/* Keeps only the tensors whose names go on from `pattern`, under `prefix` instead. */
static void keep_only(tenon_source *source, const char *pattern, const char *prefix)
{
    tenon_rename_tensors(source, (const tenon_rename[]){{pattern, "kept.*"}, {"*", NULL}}, 2);
    tenon_rename_tensors(source, &(tenon_rename){"kept.*", prefix}, 1);
}

static void translate_hugging_face_prediction(tenon_source *source)
{
    static const tenon_rename tensors[] = {
        {"own.layers.0.*", "layers.0.*"},
        {"own.fc.*", "layers.0.nextn.eh_proj.*"},
        {"own.norm.*", "layers.0.nextn.shared_head_norm.*"},
        {"own.pre_fc_norm_embedding.*", "layers.0.nextn.enorm.*"},
        {"own.pre_fc_norm_hidden.*", "layers.0.nextn.hnorm.*"},
        {"*", NULL},
    };
    static const char *const norms[] = {"nextn.shared_head_norm.weight", "nextn.enorm.weight", "nextn.hnorm.weight"};
    keep_only(source, "mtp.*", "own.*");
    tenon_rename_tensors(source, tensors, TENON_COUNT(tensors));
    translate_hugging_face(source);
    for (size_t i = 0; i < TENON_COUNT(norms); i++)
        change(source, tenon_block_name(PREDICTION_BLOCK, norms[i]).text, plus_one);
}

/* Ollama's releases disagree about the norms of its "mtp." tensors, so those are not used. */
void translate_prediction(tenon_source *source)
{
    if (tenon_is_hugging_face(source)) {
        translate_hugging_face_prediction(source);
    } else {
        const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
        const uint32_t extra = tenon_count_key(source, ".nextn_predict_layers", 0);
        keep_only(source, tenon_block_name(extra <= blocks ? blocks - extra : 0, "*").text, "blk.0.*");
    }
    if (!tenon_find_block_tensor(source, PREDICTION_BLOCK, "nextn.eh_proj.weight"))
        tenon_refuse(source, TENON_ERR_UNSUPPORTED,
                     "use a file that was converted with it (often named MTP), or another draft",
                     "the model's file has no prediction layer");
    tenon_gather_experts(source);
    tenon_split_joining(source, "blk.0.nextn.eh_proj");
}

/* llama.cpp knows only an interval between the layers with attention, and one count of their heads. */
static void describe_layers(tenon_source *source)
{
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++) {
        if (!tenon_find_block_tensor(source, block, "attn_k.weight"))
            continue;
        tenon_set_count(source, ".full_attention_interval", block + 1);
        tenon_set_count(source, ".attention.head_count_kv", tenon_read_heads(source, block).kv_count);
        return;
    }
}

void prepare_file(tenon_source *source)
{
    uint32_t sections[4] = {0};
    for (uint32_t axis = 0; axis < 3; axis++)
        sections[axis] = tenon_count_element(source, ".rope.dimension_sections", axis, 0);
    tenon_set_counts(source, ".rope.dimension_sections", sections, TENON_COUNT(sections));
    tenon_set_count(source, ".ssm.inner_size", tenon_size_key(source, ".ssm.inner_size", TENON_REQUIRED));
    tenon_set_key(source, ".ssm.v_head_reordered", NULL, 0);
    describe_layers(source);
    tenon_state_expert_length(source);
}
