/* From a Hugging Face checkpoint of GPT-2 to the names that forward.c reads. */
#include "gpt2.h"

static const char words[] = "'(?:[stmd]|re|ve|ll)| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";

static const tenon_rename keys[] = {
    {"config.n_layer", ".block_count"},
    {"config.n_embd", ".embedding_length"},
    {"config.n_head", ".attention.head_count"},
    {"config.n_positions", ".context_length"},
    {"config.layer_norm_epsilon", ".attention.layer_norm_epsilon"},
};

static const tenon_rename prefix = {"transformer.*", "*"};

static const tenon_rename tensors[] = {
    {"wte.*", "token_embd.*"},
    {"wpe.*", "position_embd.*"},
    {"ln_f.*", "output_norm.*"},
    {"h.#.ln_1.*", "blk.#.attn_norm.*"},
    {"h.#.attn.c_attn.*", "blk.#.attn_qkv.*"},
    {"h.#.attn.c_proj.*", "blk.#.attn_output.*"},
    {"h.#.attn.*", NULL}, /* causal masks */
    {"h.#.ln_2.*", "blk.#.ffn_norm.*"},
    {"h.#.mlp.c_fc.*", "blk.#.ffn_up.*"},
    {"h.#.mlp.c_proj.*", "blk.#.ffn_down.*"},
};

/* The checkpoint holds these as [inputs, outputs]. */
static const char *const matrices[] = {"attn_qkv.weight", "attn_output.weight", "ffn_up.weight", "ffn_down.weight"};

void translate(tenon_source *source)
{
    tenon_set_text(source, TENON_KEY_PATTERNS, words);
    if (!tenon_is_hugging_face(source))
        return;
    tenon_copy_keys(source, keys, TENON_COUNT(keys));
    tenon_rename_tensors(source, &prefix, 1);
    tenon_rename_tensors(source, tensors, TENON_COUNT(tensors));

    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++) {
        for (size_t i = 0; i < TENON_COUNT(matrices); i++) {
            const tenon_name name = tenon_block_name(block, matrices[i]);
            tenon_transpose(source, name.text, tenon_find_tensor(source, name.text));
        }
    }
}
