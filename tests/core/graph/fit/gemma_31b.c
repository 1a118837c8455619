#include "core/graph/fit/gemma_31b.h"

#include "core/graph/fit/header_writer.h"
#include "support/texts.h"

#define TOKENS 262144
#define MODEL_WIDTH 5376
#define HEADS 32

struct gemma {
    const char *architecture;
    const char *type;
    uint32_t layers;
    uint32_t period; /* the last of every so many layers is global */
    uint32_t width;
    uint32_t hidden;
    bool has_caches;
};

static bool is_sliding(const struct gemma *gemma, uint32_t layer)
{
    return (layer + 1) % gemma->period != 0;
}

static void add_gemma_keys(struct gguf_writer *writer, const struct gemma *gemma)
{
    const struct {
        const char *key;
        uint32_t number;
    } counts[] = {{"block_count", gemma->layers},     {"context_length", 262144},
                  {"embedding_length", gemma->width}, {"feed_forward_length", gemma->hidden},
                  {"attention.head_count", HEADS},    {"attention.sliding_window", 1024},
                  {"attention.key_length", 512},      {"attention.key_length_swa", 256},
                  {"attention.value_length", 512},    {"attention.value_length_swa", 256}};
    const char *name = gemma->architecture;
    gguf_add_string(writer, "general.architecture", name);
    for (size_t i = 0; i < TENON_COUNT(counts); i++)
        gguf_add_u32(writer, format_text("%s.%s", name, counts[i].key), counts[i].number);
    gguf_add_f32(writer, format_text("%s.attention.layer_norm_rms_epsilon", name), 1e-6F);
    gguf_add_f32(writer, format_text("%s.rope.freq_base", name), 1e6F);

    uint8_t sliding[GEMMA_LAYERS];
    int32_t kv_heads[GEMMA_LAYERS];
    for (uint32_t layer = 0; layer < gemma->layers; layer++) {
        sliding[layer] = is_sliding(gemma, layer);
        kv_heads[layer] = sliding[layer] ? 16 : 4;
    }
    gguf_add_array(writer, format_text("%s.attention.sliding_window_pattern", name), GGUF_BOOL, sliding, gemma->layers);
    gguf_add_array(writer, format_text("%s.attention.head_count_kv", name), GGUF_I32, kv_heads, gemma->layers);
}

struct block {
    struct header *header;
    const char *prefix;
    const char *type;
};

static void add_vector(const struct block *block, const char *name, uint64_t length)
{
    declare(block->header, format_text("%s%s", block->prefix, name), "f32", (tenon_shape){1, {length}});
}

static void add_matrix(const struct block *block, const char *name, uint64_t outputs, uint64_t inputs)
{
    declare(block->header, format_text("%s%s", block->prefix, name), block->type, (tenon_shape){2, {outputs, inputs}});
}

static void add_feed_forward(const struct block *block, uint64_t width, uint64_t hidden)
{
    add_matrix(block, "ffn_gate", hidden, width);
    add_matrix(block, "ffn_up", hidden, width);
    add_matrix(block, "ffn_down", width, hidden);
}

static void add_gemma_layer(struct header *header, const struct gemma *gemma, uint32_t layer)
{
    static const char *const norms[] = {"attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm"};
    const struct block block = {header, format_text("blk.%u.", layer), gemma->type};
    const uint64_t head_size = is_sliding(gemma, layer) ? 256 : 512;
    const uint64_t kv_width = head_size * (is_sliding(gemma, layer) ? 16 : 4);
    for (size_t i = 0; i < TENON_COUNT(norms); i++)
        add_vector(&block, norms[i], gemma->width);
    add_vector(&block, "attn_q_norm", head_size);
    add_matrix(&block, "attn_q", HEADS * head_size, gemma->width);
    add_matrix(&block, "attn_output", gemma->width, HEADS * head_size);
    add_feed_forward(&block, gemma->width, gemma->hidden);
    if (!gemma->has_caches)
        return;
    add_vector(&block, "attn_k_norm", head_size);
    add_matrix(&block, "attn_k", kv_width, gemma->width);
    if (is_sliding(gemma, layer))
        add_matrix(&block, "attn_v", kv_width, gemma->width);
}

/* These are checked, so they cannot be zeros. They come before the hole. */
static void add_rope_divisors(struct header *header)
{
    float ones[256];
    for (size_t i = 0; i < TENON_COUNT(ones); i++)
        ones[i] = 1;
    gguf_add_tensor(&header->writer, "rope_freqs.weight", TENON_TYPE_F32, &(tenon_shape){1, {TENON_COUNT(ones)}}, ones,
                    sizeof ones);
    header->data_bytes = sizeof ones;
}

static void add_gemma(struct header *header, const struct gemma *gemma)
{
    const struct block top = {header, "", gemma->type};
    add_gemma_keys(&header->writer, gemma);
    add_rope_divisors(header);
    add_matrix(&top, "token_embd", TOKENS, gemma->width);
    add_vector(&top, "output_norm", gemma->width);
    for (uint32_t layer = 0; layer < gemma->layers; layer++)
        add_gemma_layer(header, gemma, layer);
}

const char *write_gemma_model(void)
{
    struct header header = {0};
    add_gemma(&header, &(struct gemma){"gemma4", "q4_k", GEMMA_LAYERS, 6, MODEL_WIDTH, 21504, true});
    return save_header(&header, "model.gguf");
}

const char *write_gemma_draft(void)
{
    struct header header = {0};
    const struct block top = {&header, "nextn.", "q8_0"};
    add_gemma(&header, &(struct gemma){"gemma4-assistant", "q8_0", 4, 4, 1024, 8192, false});
    gguf_add_u32(&header.writer, "gemma4-assistant.embedding_length_out", MODEL_WIDTH);
    add_matrix(&top, "pre_projection", 1024, UINT64_C(2) * MODEL_WIDTH);
    add_matrix(&top, "post_projection", MODEL_WIDTH, 1024);
    return save_header(&header, "draft.gguf");
}

const char *write_gemma_projector(void)
{
    enum { LAYERS = 27, WIDTH = 1152, HIDDEN = 4304, TOWER_HEADS = 16, PATCH = 16 };
    static const char *const norms[] = {"ln1", "ln2", "attn_post_norm", "ffn_post_norm"};
    static const char *const matrices[] = {"attn_q", "attn_k", "attn_v", "attn_out"};
    struct header header = {0};
    gguf_add_string(&header.writer, "general.architecture", "clip");
    gguf_add_string(&header.writer, "clip.vision.projector_type", "gemma4v");
    gguf_add_u32(&header.writer, "clip.vision.block_count", LAYERS);
    gguf_add_u32(&header.writer, "clip.vision.embedding_length", WIDTH);
    gguf_add_u32(&header.writer, "clip.vision.attention.head_count", TOWER_HEADS);
    gguf_add_u32(&header.writer, "clip.vision.patch_size", PATCH);
    gguf_add_f32(&header.writer, "clip.vision.attention.layer_norm_epsilon", 1e-6F);
    declare(&header, "v.patch_embd", "f32", (tenon_shape){4, {WIDTH, 3, PATCH, PATCH}});
    declare(&header, "v.position_embd", "f32", (tenon_shape){3, {2, 10240, WIDTH}});
    declare(&header, "mm.input_projection", "bf16", (tenon_shape){2, {MODEL_WIDTH, WIDTH}});
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        const struct block block = {&header, format_text("v.blk.%u.", layer), "bf16"};
        for (size_t i = 0; i < TENON_COUNT(norms); i++) {
            add_vector(&block, norms[i], WIDTH);
            add_matrix(&block, matrices[i], WIDTH, WIDTH);
        }
        add_vector(&block, "attn_q_norm", WIDTH / TOWER_HEADS);
        add_vector(&block, "attn_k_norm", WIDTH / TOWER_HEADS);
        add_feed_forward(&block, WIDTH, HIDDEN);
    }
    return save_header(&header, "mmproj.gguf");
}
