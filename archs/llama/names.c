#include "names.h"

#include "sdk/arch/chatml.h"
#include "template.h"

#define LLAMA3_EOT_ID 128009

static const tenon_rename mixtral_tensors[] = {
    {"blk.#.block_sparse_moe.gate.*", "blk.#.ffn_gate_inp.*"},
    {"blk.#.block_sparse_moe.experts.#.w1.*", "blk.#.ffn_gate.#.*"},
    {"blk.#.block_sparse_moe.experts.#.w2.*", "blk.#.ffn_down.#.*"},
    {"blk.#.block_sparse_moe.experts.#.w3.*", "blk.#.ffn_up.#.*"},
};

/* Very different models share this architecture, so the vocabulary has to tell which format is meant. */
static const char *default_template(const tenon_source *source)
{
    if (tenon_has_token(source, "<|start_header_id|>"))
        return llama3_template;
    return tenon_has_token(source, "<|im_start|>") ? TENON_CHATML_TEMPLATE : llama2_template;
}

static void mend_text(tenon_source *source)
{
    if (tenon_element_is(source, TENON_KEY_TOKENS, LLAMA3_EOT_ID, "<|eot_id|>"))
        tenon_assume_splitting(source, "llama-bpe");
    if (!tenon_has_key(source, TENON_KEY_CHAT_TEMPLATE) || tenon_key_is(source, TENON_KEY_CHAT_TEMPLATE, ""))
        tenon_set_text(source, TENON_KEY_DEFAULT_TEMPLATE, default_template(source));
}

/* Hugging Face rotates element j of a head with j + size / 2. GGUF puts the two side by side. */
static void pair_neighbours(tenon_source *source, uint32_t block, const char *weight, const char *bias, uint64_t heads,
                            uint64_t size)
{
    const tenon_order order = {.length = heads * size, .counts = {heads, size / 2, 2}, .strides = {size, 1, size / 2}};
    tenon_pick_rows(source, tenon_block_name(block, weight).text, tenon_find_block_tensor(source, block, weight),
                    &order);
    tenon_pick_columns(source, tenon_block_name(block, bias).text, tenon_find_block_tensor(source, block, bias),
                       &order);
}

static void translate_config(tenon_source *source)
{
    const bool may_have_window = !tenon_key_is(source, "config.model_type", "llama");
    tenon_translate_config(source, "llama", "silu");
    if (may_have_window)
        tenon_copy_key(source, "config.sliding_window", ".attention.sliding_window");
    if (tenon_count_key(source, ".rope.dimension_count", 0) != tenon_read_heads(source, 0).key_size)
        tenon_refuse(source, TENON_ERR_UNSUPPORTED, TENON_REMEDY_VARIANT,
                     "config.json has a partial_rotary_factor, but llama rotates whole heads");
}

static void translate_hugging_face(tenon_source *source)
{
    if (!tenon_is_adapter(source))
        translate_config(source);
    tenon_translate_tensors(source, mixtral_tensors, TENON_COUNT(mixtral_tensors));
    const tenon_heads heads = tenon_read_heads(source, 0);
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++) {
        pair_neighbours(source, block, "attn_q.weight", "attn_q.bias", heads.count, heads.key_size);
        pair_neighbours(source, block, "attn_k.weight", "attn_k.bias", heads.kv_count, heads.key_size);
    }
}

void translate(tenon_source *source)
{
    mend_text(source);
    if (tenon_is_hugging_face(source))
        translate_hugging_face(source);
    else
        tenon_require_whole_rotation(source);
    tenon_gather_experts(source);
}
