
#include "vision.h"

#define FIRST_FRAME "v.patch_embd.weight"
#define SECOND_FRAME "v.patch_embd.weight.1"
#define BOTH_FRAMES "v.patch_embd.frames"

/* A processor's settings lie in one of two files. */
#define PROCESSOR(from, to)                                                                                            \
    {"config.preprocessor." from, to},                                                                                 \
    {                                                                                                                  \
        "config.processor.image_processor." from, to                                                                   \
    }

/* The "edges" are areas. */
static const tenon_rename other_keys[] = {
    {".vision.shortest_edge", ".vision.image_min_pixels"},
    {".vision.longest_edge", ".vision.image_max_pixels"},
    {"config.vision_config.spatial_merge_size", ".vision.spatial_merge_size"},
    PROCESSOR("size.shortest_edge", ".vision.image_min_pixels"),
    PROCESSOR("size.longest_edge", ".vision.image_max_pixels"),
    PROCESSOR("min_pixels", ".vision.image_min_pixels"),
    PROCESSOR("max_pixels", ".vision.image_max_pixels"),
    PROCESSOR("image_mean", ".vision.image_mean"),
    PROCESSOR("image_std", ".vision.image_std"),
};

static const tenon_rename hugging_face_prefixes[] = {
    {"model.visual.blocks.*", "v.blk.*"},
    {"model.visual.patch_embed.proj.*", "v.patch_embed.*"},
    {"model.visual.*", "v.*"},
};

/* Ollama keeps most of the checkpoint's names. */
static const tenon_rename checkpoint_tensors[] = {
    {"v.patch_embed.weight", BOTH_FRAMES},
    {"v.patch_embed.*", "v.patch_embd.*"},
    {"v.pos_embed.*", "v.position_embd.*"},
    {"v.blk.#.norm#.*", "v.blk.#.ln#.*"},
    {"v.blk.#.attn.qkv.*", "v.blk.#.attn_qkv.*"},
    {"v.blk.#.attn.proj.*", "v.blk.#.attn_out.*"},
    {"v.blk.#.mlp.linear_fc1.*", "v.blk.#.ffn_up.*"},
    {"v.blk.#.mlp.linear_fc2.*", "v.blk.#.ffn_down.*"},
    {"v.merger.norm.*", "v.post_ln.*"},
    {"v.merger.linear_fc1.*", "mm.0.*"},
    {"v.merger.linear_fc2.*", "mm.2.*"},
};

static void refuse_deepstack(tenon_source *source)
{
    const char *name = NULL;
    for (uint64_t i = 0; (name = source->api->tensor_name(source, i)); i++) {
        if (strstr(name, "deepstack"))
            tenon_refuse(source, TENON_ERR_UNSUPPORTED, "use the mmproj file that was published with this model",
                         "it has deepstack branches (%s), as Qwen3-VL does and Qwen3.5 does not", name);
    }
}

/* In the checkpoint, each channel has one frame's pixels and then the other's. */
static void separate_frames(tenon_source *source, uint32_t width)
{
    const uint64_t side = tenon_size_key(source, ".vision.patch_size", 16);
    const uint64_t pixels = side * side;
    tenon_order frame = {.length = 6 * pixels, .counts = {3, pixels}, .strides = {2 * pixels, 1}};
    tenon_join_rows(source, BOTH_FRAMES, tenon_find_tensor(source, BOTH_FRAMES), width);
    tenon_pick_columns(source, FIRST_FRAME, tenon_find_tensor(source, BOTH_FRAMES), &frame);
    frame.start = pixels;
    tenon_pick_columns(source, SECOND_FRAME, tenon_find_tensor(source, BOTH_FRAMES), &frame);
    source->api->remove_tensor(source, BOTH_FRAMES);
}

static tenon_name attention_name(uint32_t block, const char *matrix, const char *kind)
{
    return tenon_print_name("v.blk.%u.attn_%s.%s", block, matrix, kind);
}

static void separate_projections(tenon_source *source, uint32_t block, uint64_t width)
{
    static const char *const parts[] = {"q", "k", "v"};
    const tenon_tensor *matrix = tenon_find_tensor(source, attention_name(block, "qkv", "weight").text);
    const tenon_tensor *bias = tenon_find_tensor(source, attention_name(block, "qkv", "bias").text);
    for (size_t i = 0; i < TENON_COUNT(parts); i++) {
        const tenon_order third = {.length = 3 * width, .start = i * width, .counts = {width}, .strides = {1}};
        tenon_pick_rows(source, attention_name(block, parts[i], "weight").text, matrix, &third);
        tenon_pick_columns(source, attention_name(block, parts[i], "bias").text, bias, &third);
    }
    source->api->remove_tensor(source, attention_name(block, "qkv", "weight").text);
    source->api->remove_tensor(source, attention_name(block, "qkv", "bias").text);
}

bool translate_vision(tenon_source *source)
{
    tenon_require_projector_type(source, "qwen3vl_merger");
    if (tenon_is_hugging_face(source)) {
        tenon_translate_vision_config(source);
        tenon_rename_tensors(source, hugging_face_prefixes, TENON_COUNT(hugging_face_prefixes));
    }
    tenon_keep_vision_tensors(source);
    tenon_rename_tensors(source, checkpoint_tensors, TENON_COUNT(checkpoint_tensors));
    if (!tenon_find_tensor(source, FIRST_FRAME) && !tenon_find_tensor(source, BOTH_FRAMES))
        return false;
    tenon_copy_keys(source, other_keys, TENON_COUNT(other_keys));
    refuse_deepstack(source);

    const uint32_t width = tenon_size_key(source, ".vision.embedding_length", TENON_REQUIRED);
    tenon_join_rows(source, FIRST_FRAME, tenon_find_tensor(source, FIRST_FRAME), width);
    tenon_join_rows(source, SECOND_FRAME, tenon_find_tensor(source, SECOND_FRAME), width);
    separate_frames(source, width);
    const uint32_t blocks = tenon_heads_element(source, ".vision.block_count", 0, TENON_REQUIRED);
    for (uint32_t block = 0; block < blocks; block++)
        separate_projections(source, block, width);
    return true;
}
