#include "names.h"

#include "sdk/tensor.h"
#include "sdk/types/types.h"
#include "template.h"

#define MXFP4_BLOCK_WEIGHTS 32
#define MXFP4_NIBBLE_BYTES 16

/* One reply is several messages, and these are what tells them apart. */
static const char *const visible_tokens[] = {"<|start|>", "<|end|>", "<|channel|>", "<|message|>", "<|constrain|>"};

static const tenon_rename hugging_face_tensors[] = {
    {"blk.#.self_attn.sinks", "blk.#.attn_sinks.weight"},
    {"blk.#.mlp.router.*", "blk.#.ffn_gate_inp.*"},
    {"blk.#.mlp.experts.gate_up_proj_bias", "blk.#.ffn_gate_up_exps.bias"},
    {"blk.#.mlp.experts.gate_up_proj_*", "blk.#.ffn_gate_up_exps.*"},
    {"blk.#.mlp.experts.down_proj_bias", "blk.#.ffn_down_exps.bias"},
    {"blk.#.mlp.experts.down_proj_*", "blk.#.ffn_down_exps.*"},
};

static const tenon_rename ollama_tensors[] = {
    {"blk.#.attn_out.*", "blk.#.attn_output.*"},
    {"blk.#.attn_sinks", "blk.#.attn_sinks.weight"},
    {"blk.#.ffn_norm.*", "blk.#.post_attention_norm.*"},
};

static tenon_name part_name(uint32_t block, const char *stem, const char *suffix)
{
    return tenon_print_name("blk.%u.%s.%s", block, stem, suffix);
}

/* The tensor, which no longer goes by that name. */
static const tenon_tensor *take(tenon_source *source, tenon_name name)
{
    const tenon_tensor *tensor = tenon_find_tensor(source, name.text);
    source->api->remove_tensor(source, name.text);
    return tensor;
}

/* A scale byte followed by its 16 bytes of nibbles is a block. */
static tenon_status make_mxfp4_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                    tenon_fault *fault)
{
    (void)fault;
    const unsigned char *nibbles = tensor->inputs[0]->data;
    const unsigned char *scales = tensor->inputs[1]->data;
    const uint64_t row_blocks = tenon_shape_width(&tensor->shape) / MXFP4_BLOCK_WEIGHTS;
    unsigned char *to = rows;
    for (uint64_t block = first * row_blocks; block < (first + count) * row_blocks; block++) {
        to[0] = scales[block];
        memcpy(to + 1, nibbles + block * MXFP4_NIBBLE_BYTES, MXFP4_NIBBLE_BYTES);
        to += 1 + MXFP4_NIBBLE_BYTES;
    }
    return TENON_OK;
}

static void join_mxfp4(tenon_source *source, const char *name, const tenon_tensor *nibbles, const tenon_tensor *scales)
{
    const uint64_t *dims = scales->shape.dims;
    if (nibbles->type->id != TENON_TYPE_U8 || scales->type->id != TENON_TYPE_U8 || scales->shape.rank != 3 ||
        !tenon_shape_equal(&nibbles->shape, TENON_SHAPE(dims[0], dims[1], dims[2], MXFP4_NIBBLE_BYTES))) {
        tenon_refuse(source, TENON_ERR_DAMAGED, "download the model again",
                     "%s (%s %s) and its scales (%s %s) are not MXFP4", nibbles->name, nibbles->type->name,
                     tenon_shape_print(&nibbles->shape).text, scales->type->name,
                     tenon_shape_print(&scales->shape).text);
        return;
    }
    const tenon_tensor joined = {.size = sizeof joined,
                                 .name = name,
                                 .type = tenon_type_by_id(TENON_TYPE_MXFP4_PAIRED),
                                 .shape = *TENON_SHAPE(dims[0], dims[1], dims[2] * MXFP4_BLOCK_WEIGHTS),
                                 .make_rows = make_mxfp4_rows,
                                 .inputs = (const tenon_tensor *[]){nibbles, scales},
                                 .input_count = 2};
    source->api->define_tensor(source, &joined);
}

/* Published checkpoints hold MXFP4 in two tensors. Unquantised ones hold each expert transposed. */
static void translate_experts(tenon_source *source, uint32_t block, const char *stem)
{
    const tenon_name name = part_name(block, stem, "weight");
    const tenon_tensor *nibbles = take(source, part_name(block, stem, "blocks"));
    const tenon_tensor *scales = take(source, part_name(block, stem, "scales"));
    if (nibbles && scales)
        join_mxfp4(source, name.text, nibbles, scales);
    else
        tenon_transpose(source, name.text, tenon_find_tensor(source, name.text));
}

static void translate_config(tenon_source *source)
{
    tenon_translate_config(source, "gpt-oss", "silu");
    tenon_copy_key(source, "config.sliding_window", ".attention.sliding_window");
    tenon_translate_layer_types(source, ".attention.sliding_window_pattern", "sliding_attention");
}

static void translate_hugging_face(tenon_source *source)
{
    if (!tenon_is_adapter(source))
        translate_config(source);
    tenon_translate_tensors(source, hugging_face_tensors, TENON_COUNT(hugging_face_tensors));
    const uint32_t blocks = tenon_block_count(source, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++) {
        translate_experts(source, block, "ffn_gate_up_exps");
        translate_experts(source, block, "ffn_down_exps");
    }
}

/* GGUF files mean YaRN whether or not they say so, and the model doesn't round its ramp. */
static void assume_yarn(tenon_source *source)
{
    if (!tenon_has_key(source, ".rope.scaling.type"))
        tenon_set_text(source, ".rope.scaling.type", "yarn");
    tenon_set_flag(source, ".rope.scaling.yarn_truncate", tenon_flag_key(source, ".rope.scaling.yarn_truncate", false));
}

/* A matrix and its bias, each holding the rows of several. */
struct fused {
    const tenon_tensor *weight;
    const tenon_tensor *bias;
};

static struct fused take_fused(tenon_source *source, uint32_t block, const char *stem)
{
    return (struct fused){take(source, part_name(block, stem, "weight")), take(source, part_name(block, stem, "bias"))};
}

static void pick_part(tenon_source *source, uint32_t block, const char *stem, struct fused from, tenon_order order)
{
    tenon_pick_rows(source, part_name(block, stem, "weight").text, from.weight, &order);
    tenon_pick_columns(source, part_name(block, stem, "bias").text, from.bias, &order);
}

static void split_qkv(tenon_source *source, uint32_t block)
{
    const struct fused qkv = take_fused(source, block, "attn_qkv");
    if (!qkv.weight)
        return;
    const tenon_heads heads = tenon_read_heads(source, block);
    const uint64_t q = (uint64_t)heads.count * heads.key_size;
    const uint64_t kv = (uint64_t)heads.kv_count * heads.key_size;
    const uint64_t all = q + 2 * kv;
    pick_part(source, block, "attn_q", qkv, (tenon_order){.length = all, .counts = {q}, .strides = {1}});
    pick_part(source, block, "attn_k", qkv, (tenon_order){.length = all, .start = q, .counts = {kv}, .strides = {1}});
    pick_part(source, block, "attn_v", qkv,
              (tenon_order){.length = all, .start = q + kv, .counts = {kv}, .strides = {1}});
}

/* Gate and up rows alternate. */
static void split_gate_and_up(tenon_source *source, uint32_t block)
{
    const struct fused both = take_fused(source, block, "ffn_gate_up_exps");
    if (!both.weight)
        return;
    const uint64_t hidden = both.weight->shape.dims[1] / 2;
    tenon_order order = {.length = 2 * hidden, .counts = {hidden}, .strides = {2}};
    pick_part(source, block, "ffn_gate_exps", both, order);
    order.start = 1;
    pick_part(source, block, "ffn_up_exps", both, order);
}

void translate(tenon_source *source)
{
    tenon_assume_splitting(source, "gpt-4o");
    tenon_set_texts(source, TENON_KEY_VISIBLE_TOKENS, visible_tokens, TENON_COUNT(visible_tokens));
    tenon_set_text(source, TENON_KEY_DEFAULT_TEMPLATE, default_template);
    if (tenon_is_hugging_face(source))
        translate_hugging_face(source);
    else
        assume_yarn(source);

    tenon_rename_tensors(source, ollama_tensors, TENON_COUNT(ollama_tensors));
    const uint32_t blocks = tenon_block_count(source, 1);
    for (uint32_t block = 0; block < blocks; block++) {
        split_qkv(source, block);
        split_gate_and_up(source, block);
    }
}

/* llama.cpp reads a pattern as a period, and needs none for windows that alternate. */
static void drop_usual_pattern(tenon_source *source)
{
    const char *key = ".attention.sliding_window_pattern";
    for (uint32_t block = 0; block < tenon_block_count(source, 1); block++) {
        if (tenon_flag_element(source, key, block, block % 2 == 0) != (block % 2 == 0))
            return;
    }
    tenon_set_key(source, key, NULL, 0);
}

void prepare_file(tenon_source *source)
{
    drop_usual_pattern(source);
    tenon_state_expert_length(source);
    tenon_set_text(source, "general.architecture", "gpt-oss");
}
