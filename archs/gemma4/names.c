#include "names.h"

#include "template.h"

/* A divisor that leaves a pair of elements still. */
#define NEVER_TURNS 1e30F

/* Published files type <eos> as a normal token, and <|tool_response>, where the model waits, as a printable one. */
static const char *const stop_tokens[] = {"<eos>", "<turn|>", "<|tool_response>"};

/* Ollama's files type these as control tokens, but they are part of a reply. */
static const char *const visible_tokens[] = {"<|channel>",   "<channel|>",       "<|tool_call>",
                                             "<tool_call|>", "<tool_response|>", "<|\"|>"};

static const tenon_rename hugging_face_keys[] = {
    {"config.head_dim", ".attention.key_length_swa"},
    {"config.sliding_window", ".attention.sliding_window"},
    {"config.num_kv_shared_layers", ".attention.shared_kv_layers"},
    {"config.hidden_size_per_layer_input", ".embedding_length_per_layer_input"},
    {"config.final_logit_softcapping", ".final_logit_softcapping"},
    {"config.top_k_experts", ".expert_used_count"},
    {"config.rope_parameters.full_attention.rope_theta", ".rope.freq_base"},
    {"config.rope_parameters.sliding_attention.rope_theta", ".rope.freq_base_swa"},
};

static const tenon_rename hugging_face_tensors[] = {
    {"model.vision_tower.*", NULL},
    {"model.embed_vision.*", NULL},
    {"model.audio_tower.*", NULL},
    {"model.embed_audio.*", NULL},
    {"model.embed_tokens_per_layer.*", "per_layer_token_embd.*"},
    {"model.per_layer_model_projection.*", "per_layer_model_proj.*"},
    {"model.per_layer_projection_norm.*", "per_layer_proj_norm.*"},
    {"blk.#.post_attention_layernorm.*", "blk.#.post_attention_norm.*"},
    {"blk.#.pre_feedforward_layernorm.*", "blk.#.ffn_norm.*"},
    {"blk.#.pre_feedforward_layernorm_2.*", "blk.#.pre_ffw_norm_2.*"},
    {"blk.#.post_feedforward_layernorm*", "blk.#.post_ffw_norm*"},
    {"blk.#.per_layer_input_gate.*", "blk.#.inp_gate.*"},
    {"blk.#.per_layer_projection.*", "blk.#.proj.*"},
    {"blk.#.post_per_layer_input_norm.*", "blk.#.post_norm.*"},
    {"blk.#.layer_scalar", "blk.#.layer_output_scale.weight"},
    {"blk.#.router.proj.*", "blk.#.ffn_gate_inp.*"},
    {"blk.#.router.scale", "blk.#.ffn_gate_inp.scale"},
    {"blk.#.router.per_expert_scale", "blk.#.ffn_down_exps.scale"},
    {"blk.#.experts.*", "blk.#.mlp.experts.*"},
};

/* The image and sound encoders share the file, but are no part of this graph. */
static const tenon_rename ollama_tensors[] = {
    {"v.*", NULL},
    {"a.*", NULL},
    {"mm.*", NULL},
    {"blk.#.ffn_gate_inp.per_expert_scale", "blk.#.ffn_down_exps.scale"},
};

static void mend_text(tenon_source *source)
{
    tenon_set_texts(source, TENON_KEY_STOP_TOKENS, stop_tokens, TENON_COUNT(stop_tokens));
    tenon_set_texts(source, TENON_KEY_VISIBLE_TOKENS, visible_tokens, TENON_COUNT(visible_tokens));
    tenon_set_text(source, TENON_KEY_DEFAULT_TEMPLATE, default_template);

    /* The model needs BOS, though some files say otherwise because their runtime writes it itself. */
    tenon_set_flag(source, TENON_KEY_ADD_BOS, true);
}

/* On global layers only the fastest pairs turn, but with the frequencies of a whole head. */
static void define_global_divisors(tenon_source *source)
{
    const uint32_t size = tenon_size_key(source, ".attention.key_length", TENON_REQUIRED);
    const float share = tenon_real_key(source, "config.rope_parameters.full_attention.partial_rotary_factor", 1);
    const float factor = tenon_real_key(source, "config.rope_parameters.full_attention.factor", 1);
    const float turning = floorf(share * (float)size / 2);
    float *divisors = tenon_define_vector(source, "rope_freqs.weight", size / 2);
    for (uint32_t pair = 0; divisors && pair < size / 2; pair++)
        divisors[pair] = (float)pair < turning ? factor : NEVER_TURNS;
}

/* Recent checkpoints describe their global layers one by one, under numbers that may have leading zeros. */
static uint32_t layer_setting(tenon_source *source, uint32_t block, const char *setting, uint32_t fallback)
{
    for (int digits = 1; digits <= 4; digits++) {
        const tenon_name key = tenon_print_name("config.per_layer_config.%0*u.%s", digits, block, setting);
        if (tenon_has_key(source, key.text))
            return tenon_size_key(source, key.text, TENON_REQUIRED);
    }
    return fallback;
}

static void translate_layer_sizes(tenon_source *source)
{
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    const uint32_t shared = tenon_count_key(source, ".attention.shared_kv_layers", 0);
    const uint32_t hidden = tenon_size_key(source, "config.intermediate_size", TENON_REQUIRED);
    const bool doubles = tenon_flag_key(source, "config.use_double_wide_mlp", false);
    const tenon_heads sliding = tenon_read_heads(source, 0);
    const uint32_t global_heads = tenon_flag_key(source, "config.attention_k_eq_v", false)
                                      ? tenon_size_key(source, "config.num_global_key_value_heads", sliding.kv_count)
                                      : sliding.kv_count;
    uint32_t global_size = tenon_size_key(source, "config.global_head_dim", sliding.key_size);

    uint32_t kv_heads[TENON_MOST_LAYERS];
    uint32_t hidden_sizes[TENON_MOST_LAYERS];
    for (uint32_t block = 0; block < blocks; block++) {
        const bool slides = tenon_flag_element(source, ".attention.sliding_window_pattern", block, true);
        kv_heads[block] = layer_setting(source, block, "num_key_value_heads", slides ? sliding.kv_count : global_heads);
        hidden_sizes[block] = doubles && blocks - block <= shared ? 2 * hidden : hidden;
        if (!slides)
            global_size = layer_setting(source, block, "head_dim", global_size);
    }
    tenon_set_counts(source, ".attention.head_count_kv", kv_heads, blocks);
    tenon_set_counts(source, ".feed_forward_length", hidden_sizes, blocks);
    tenon_set_count(source, ".attention.key_length", global_size);
    tenon_set_count(source, ".attention.value_length", global_size);
}

static void translate_config(tenon_source *source)
{
    tenon_translate_config(source, "gemma4", "gelu_pytorch_tanh");
    tenon_copy_keys(source, hugging_face_keys, TENON_COUNT(hugging_face_keys));
    if (!tenon_flag_key(source, "config.enable_moe_block", false))
        tenon_set_count(source, ".expert_count", 0);
    tenon_translate_layer_types(source, ".attention.sliding_window_pattern", "sliding_attention");
    translate_layer_sizes(source);
    define_global_divisors(source);
}

/* Layers that read another's cache may still come with weights for keys and values. */
static void drop_unused_projections(tenon_source *source)
{
    static const char *const unused[] = {"attn_k.weight", "attn_v.weight", "attn_k_norm.weight"};
    const uint32_t blocks = tenon_block_count(source, 1);
    const uint32_t shared = tenon_count_key(source, ".attention.shared_kv_layers", 0);
    for (uint32_t block = shared < blocks ? blocks - shared : 0; block < blocks; block++) {
        for (size_t i = 0; i < TENON_COUNT(unused); i++)
            source->api->remove_tensor(source, tenon_block_name(block, unused[i]).text);
    }
}

static void translate_layers(tenon_source *source)
{
    if (tenon_is_hugging_face(source) && !tenon_is_adapter(source))
        translate_config(source);
    if (tenon_is_hugging_face(source))
        tenon_translate_tensors(source, hugging_face_tensors, TENON_COUNT(hugging_face_tensors));
    tenon_rename_tensors(source, ollama_tensors, TENON_COUNT(ollama_tensors));
    drop_unused_projections(source);
    tenon_gather_experts(source);
}

void translate(tenon_source *source)
{
    mend_text(source);
    if (is_assistant(source))
        tenon_refuse(source, TENON_ERR_INVALID, "give the Gemma 4 model that it was made for, and this with --draft",
                     "it is a draft (gemma4-assistant), and cannot run without its model");
    translate_layers(source);
}

uint32_t is_assistant(tenon_source *source)
{
    const char *key = "general.architecture";
    return tenon_key_is(source, key, "gemma4-assistant") || tenon_key_is(source, key, "gemma4_assistant") ||
           tenon_key_is(source, key, "gemma4_mtp");
}

/* transformers' names, and ik_llama.cpp's. The clusters are only a shortcut to the best token. */
static const tenon_rename assistant_keys[] = {{"config.backbone_hidden_size", ".embedding_length_out"},
                                              {".backbone_embedding_length", ".embedding_length_out"}};
static const tenon_rename assistant_tensors[] = {
    {"pre_projection.*", "nextn.pre_projection.*"},
    {"post_projection.*", "nextn.post_projection.*"},
    {"mtp_pre_proj.*", "nextn.pre_projection.*"},
    {"mtp_post_proj.*", "nextn.post_projection.*"},
    {"masked_emb*", NULL},
};

void translate_assistant(tenon_source *source)
{
    if (!is_assistant(source))
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, "give the model's gemma4-assistant file as the draft",
                     "Gemma 4 has no prediction layer of its own");
    translate_layers(source);
    tenon_set_count(source, ".attention.shared_kv_layers", tenon_block_count(source, TENON_REQUIRED));
    tenon_set_count(source, ".embedding_length_per_layer_input", 0);
    tenon_copy_keys(source, assistant_keys, TENON_COUNT(assistant_keys));
    tenon_rename_tensors(source, assistant_tensors, TENON_COUNT(assistant_tensors));
    tenon_split_joining(source, "nextn.pre_projection");
}

void prepare_file(tenon_source *source)
{
    static const tenon_rename head_sizes[] = {{".attention.key_length", ".attention.value_length"},
                                              {".attention.key_length", ".rope.dimension_count"},
                                              {".attention.key_length_swa", ".attention.value_length_swa"},
                                              {".attention.key_length_swa", ".rope.dimension_count_swa"}};
    tenon_copy_keys(source, head_sizes, TENON_COUNT(head_sizes));
    tenon_set_count(source, ".embedding_length_per_layer_input",
                    tenon_count_key(source, ".embedding_length_per_layer_input", 0));
    if (tenon_count_key(source, ".expert_count", 0) == 0)
        tenon_set_key(source, ".expert_used_count", NULL, 0);
    tenon_state_expert_length(source);
}
