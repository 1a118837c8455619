#include "core/graph/fit/large_model.h"

#include "core/graph/fit/header_writer.h"
#include "support/texts.h"

#define WIDTH 2048
#define KV_WIDTH 512
#define EXPERTS 8
#define TOKENS 32000

static void declare_layer(struct header *header, int layer)
{
    static const struct {
        const char *name;
        const char *type;
        tenon_shape shape;
    } tensors[] = {
        {"attn_norm", "f32", {1, {WIDTH}}},
        {"attn_q", "q4_0", {2, {WIDTH, WIDTH}}},
        {"attn_k", "q4_0", {2, {KV_WIDTH, WIDTH}}},
        {"attn_v", "q4_0", {2, {KV_WIDTH, WIDTH}}},
        {"attn_output", "q4_0", {2, {WIDTH, WIDTH}}},
        {"ffn_norm", "f32", {1, {WIDTH}}},
        {"ffn_gate_inp", "f32", {2, {EXPERTS, WIDTH}}},
        {"ffn_gate_exps", "q4_0", {3, {EXPERTS, WIDTH, WIDTH}}},
        {"ffn_up_exps", "q4_0", {3, {EXPERTS, WIDTH, WIDTH}}},
        {"ffn_down_exps", "q4_0", {3, {EXPERTS, WIDTH, WIDTH}}},
    };
    for (size_t i = 0; i < TENON_COUNT(tensors); i++)
        declare(header, format_text("blk.%d.%s", layer, tensors[i].name), tensors[i].type, tensors[i].shape);
}

static void add_keys(struct gguf_writer *writer)
{
    gguf_add_string(writer, "general.architecture", "llama");
    gguf_add_u32(writer, "llama.block_count", LARGE_LAYERS);
    gguf_add_u32(writer, "llama.context_length", LARGE_TRAINED_LENGTH);
    gguf_add_u32(writer, "llama.embedding_length", WIDTH);
    gguf_add_u32(writer, "llama.feed_forward_length", WIDTH);
    gguf_add_u32(writer, "llama.attention.head_count", 16);
    gguf_add_u32(writer, "llama.attention.head_count_kv", 4);
    gguf_add_f32(writer, "llama.attention.layer_norm_rms_epsilon", 1e-5F);
    gguf_add_u32(writer, "llama.expert_count", EXPERTS);
    gguf_add_u32(writer, "llama.expert_used_count", 2);
}

struct large_model write_large_model(void)
{
    struct header header = {0};
    add_keys(&header.writer);
    declare(&header, "token_embd", "q8_0", (tenon_shape){2, {TOKENS, WIDTH}});
    struct large_model model = {.table_bytes = header.data_bytes};
    for (int layer = 0; layer < LARGE_LAYERS; layer++)
        declare_layer(&header, layer);
    declare(&header, "output_norm", "f32", (tenon_shape){1, {WIDTH}});
    declare(&header, "output", "q8_0", (tenon_shape){2, {TOKENS, WIDTH}});
    model.weight_bytes = header.data_bytes - model.table_bytes;

    model.path = save_header(&header, "large.gguf");
    return model;
}
