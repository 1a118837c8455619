#include "sdk/arch/hugging_face.h"

#include <stdio.h>
#include <string.h>

#include "sdk/arch/keys.h"
#include "sdk/arch/recipes.h"
#include "sdk/arch/rope.h"
#include "sdk/bytes.h"
#include "sdk/checked.h"

static const tenon_rename usual_keys[] = {
    {"config.num_hidden_layers", ".block_count"},
    {"config.hidden_size", ".embedding_length"},
    {"config.intermediate_size", ".feed_forward_length"},
    {"config.max_position_embeddings", ".context_length"},
    {"config.num_attention_heads", ".attention.head_count"},
    {"config.num_key_value_heads", ".attention.head_count_kv"},
    {"config.head_dim", ".attention.key_length"},
    {"config.head_dim", ".attention.value_length"},
    {"config.rms_norm_eps", ".attention.layer_norm_rms_epsilon"},
    {"config.num_experts", ".expert_count"},
    {"config.num_local_experts", ".expert_count"},
    {"config.num_experts_per_tok", ".expert_used_count"},
    {"config.moe_intermediate_size", ".expert_feed_forward_length"},
    {"config.tie_word_embeddings", ".tied_output"},
};

/* What torch.compile, a distributed trainer and a value head put around a model, for a checkpoint that is saved so. */
static const tenon_rename wrappers[] = {{"module.*", "*"}, {"_orig_mod.*", "*"}, {"pretrained_model.*", "*"}};

static const tenon_rename prefixes[] = {
    {"model.language_model.layers.*", "blk.*"},
    {"model.language_model.*", "model.*"},
    {"model.layers.*", "blk.*"},
    {"layers.*", "blk.*"},
    {"embed_tokens.*", "model.embed_tokens.*"},
    {"norm.*", "model.norm.*"},
};

static const tenon_rename usual_tensors[] = {
    {"model.embed_tokens.*", "token_embd.*"},
    {"model.norm.*", "output_norm.*"},
    {"lm_head.*", "output.*"},
    {"blk.#.input_layernorm.*", "blk.#.attn_norm.*"},
    {"blk.#.self_attn.q_proj.*", "blk.#.attn_q.*"},
    {"blk.#.self_attn.k_proj.*", "blk.#.attn_k.*"},
    {"blk.#.self_attn.v_proj.*", "blk.#.attn_v.*"},
    {"blk.#.self_attn.o_proj.*", "blk.#.attn_output.*"},
    {"blk.#.self_attn.q_norm.*", "blk.#.attn_q_norm.*"},
    {"blk.#.self_attn.k_norm.*", "blk.#.attn_k_norm.*"},
    {"blk.#.self_attn.rotary_emb.inv_freq", NULL},
    {"blk.#.post_attention_layernorm.*", "blk.#.ffn_norm.*"},
    {"blk.#.mlp.gate_proj.*", "blk.#.ffn_gate.*"},
    {"blk.#.mlp.up_proj.*", "blk.#.ffn_up.*"},
    {"blk.#.mlp.down_proj.*", "blk.#.ffn_down.*"},
    {"blk.#.mlp.gate.*", "blk.#.ffn_gate_inp.*"},
    {"blk.#.mlp.experts.#.gate_proj.*", "blk.#.ffn_gate.#.*"},
    {"blk.#.mlp.experts.#.up_proj.*", "blk.#.ffn_up.#.*"},
    {"blk.#.mlp.experts.#.down_proj.*", "blk.#.ffn_down.#.*"},
    {"blk.#.mlp.experts.gate_up_proj", "blk.#.ffn_gate_up_exps.weight"},
    {"blk.#.mlp.experts.down_proj", "blk.#.ffn_down_exps.weight"},
};

void tenon_refuse_other_than(tenon_source *source, const char *key, const char *supported, const char *remedy)
{
    tenon_datum datum;
    if (tenon_get_key(source, key, 0, &datum) && datum.kind == TENON_DATUM_TEXT &&
        !tenon_key_is(source, key, supported))
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, remedy, "%s is \"%.*s\", but only \"%s\" is supported", key,
                     (int)tenon_min(datum.text_len, 64), datum.text, supported);
}

void tenon_translate_config(tenon_source *source, const char *architecture, const char *activation)
{
    tenon_set_text(source, "general.architecture", architecture);

    /* Read here, so that a failure names what the folder's owner can see. */
    tenon_size_key(source, "config.num_hidden_layers", TENON_REQUIRED);
    tenon_size_key(source, "config.hidden_size", TENON_REQUIRED);
    tenon_size_key(source, "config.num_attention_heads", TENON_REQUIRED);
    tenon_refuse_other_than(source, "config.hidden_act", activation, TENON_REMEDY_VARIANT);
    tenon_refuse_other_than(source, "config.hidden_activation", activation, TENON_REMEDY_VARIANT);
    tenon_refuse_other_than(source, "config.quantization_config.quant_method", "mxfp4",
                            "use the unquantised checkpoint, or a GGUF file");

    tenon_set_real(source, ".attention.layer_norm_rms_epsilon", 1e-6);
    tenon_copy_keys(source, usual_keys, TENON_COUNT(usual_keys));
    tenon_translate_rope(source);

    /* A model with an image encoder may say this at the top, and keep the default in "text_config". */
    tenon_datum tied;
    if (source->api->get_key(source, "config.tie_word_embeddings", 0, &tied) && tied.integer == 1)
        tenon_set_flag(source, ".tied_output", true);
}

/* A base model, as embedding models are saved, has no output matrix whatever its configuration says. */
static void excuse_missing_output(tenon_source *source)
{
    if (!tenon_find_tensor(source, "embed_tokens.weight") || tenon_find_tensor(source, "lm_head.weight") ||
        tenon_flag_key(source, ".tied_output", true))
        return;
    tenon_set_flag(source, ".tied_output", true);
    if (!tenon_has_key(source, "modules.0.type"))
        tenon_notice(source->core, "the model was saved without lm_head: it can embed, but its logits mean nothing");
}

/* Of two tensors that share their memory, safetensors' save_model() keeps the first by the alphabet. */
static void excuse_missing_embedding(tenon_source *source)
{
    if (!tenon_find_tensor(source, "token_embd.weight") && tenon_flag_key(source, ".tied_output", false))
        tenon_rename_tensors(source, &(tenon_rename){"output.weight", "token_embd.weight"}, 1);
}

const char *tenon_config_name(const char *key)
{
    for (size_t i = 0; i < TENON_COUNT(usual_keys); i++) {
        if (strcmp(usual_keys[i].to, key) == 0)
            return usual_keys[i].from + strlen("config.");
    }
    return NULL;
}

void tenon_translate_tensors(tenon_source *source, const tenon_rename *rules, size_t rule_count)
{
    for (size_t layer = 0; layer < TENON_COUNT(wrappers); layer++)
        tenon_rename_tensors(source, wrappers, TENON_COUNT(wrappers));
    if (!tenon_is_adapter(source))
        excuse_missing_output(source);
    tenon_rename_tensors(source, prefixes, TENON_COUNT(prefixes));
    if (rule_count > 0)
        tenon_rename_tensors(source, rules, rule_count);
    tenon_rename_tensors(source, usual_tensors, TENON_COUNT(usual_tensors));
    if (!tenon_is_adapter(source))
        excuse_missing_embedding(source);
}

void tenon_translate_layer_types(tenon_source *source, const char *key, const char *type)
{
    const uint64_t count = tenon_min(tenon_key_count(source, "config.layer_types"), TENON_MOST_LAYERS);
    tenon_datum *flags = source->api->allocate(source, count * sizeof *flags);
    if (!flags)
        return;
    for (uint64_t layer = 0; layer < count; layer++)
        flags[layer] = (tenon_datum){.kind = TENON_DATUM_BOOL,
                                     .integer = tenon_element_is(source, "config.layer_types", layer, type)};
    tenon_set_key(source, key, flags, count);
}

static void stack_experts(tenon_source *source, uint32_t block, const char *matrix)
{
    char rest[64];
    tenon_bytes experts = {0};
    for (uint32_t expert = 0;; expert++) {
        snprintf(rest, sizeof rest, "%s.%u.weight", matrix, expert);
        const tenon_tensor *tensor = tenon_find_block_tensor(source, block, rest);
        if (!tensor || !tenon_bytes_append(&experts, &tensor, sizeof tensor))
            break;
        source->api->remove_tensor(source, tensor->name);
    }
    if (experts.failed)
        tenon_refuse_memory(source, "a list of experts");
    snprintf(rest, sizeof rest, "%s_exps.weight", matrix);
    tenon_stack(source, tenon_block_name(block, rest).text, (const tenon_tensor *const *)experts.data,
                (uint32_t)(experts.length / sizeof(tenon_tensor *)));
    tenon_bytes_free(&experts);
}

static void split_gate_and_up(tenon_source *source, uint32_t block)
{
    const tenon_tensor *both = tenon_find_block_tensor(source, block, "ffn_gate_up_exps.weight");
    if (!both)
        return;
    const uint64_t half = both->shape.dims[1] / 2;
    tenon_order order = {.length = 2 * half, .counts = {half}, .strides = {1}};
    tenon_pick_rows(source, tenon_block_name(block, "ffn_gate_exps.weight").text, both, &order);
    order.start = half;
    tenon_pick_rows(source, tenon_block_name(block, "ffn_up_exps.weight").text, both, &order);
    source->api->remove_tensor(source, both->name);
}

void tenon_gather_experts(tenon_source *source)
{
    const uint32_t blocks = tenon_block_count(source, 1);
    for (uint32_t block = 0; block < blocks; block++) {
        stack_experts(source, block, "ffn_gate");
        stack_experts(source, block, "ffn_up");
        stack_experts(source, block, "ffn_down");
        split_gate_and_up(source, block);
    }
}

void tenon_state_expert_length(tenon_source *source)
{
    const tenon_tensor *gate =
        tenon_find_block_tensor(source, tenon_block_count(source, 1) - 1, "ffn_gate_exps.weight");
    if (gate)
        tenon_set_count(source, ".expert_feed_forward_length", (uint32_t)gate->shape.dims[1]);
}
