#include "names.h"

#include "sdk/arch/chatml.h"

static void translate_config(tenon_source *source)
{
    const bool has_experts = tenon_key_is(source, "config.model_type", "qwen3_moe");
    tenon_translate_config(source, has_experts ? "qwen3moe" : "qwen3", "silu");
    if (has_experts)
        tenon_set_flag(source, ".norm_top_k_prob", tenon_flag_key(source, "config.norm_topk_prob", false));
    if (tenon_flag_key(source, "config.use_sliding_window", false)) {
        tenon_copy_key(source, "config.sliding_window", ".attention.sliding_window");
        tenon_translate_layer_types(source, ".attention.sliding_window_pattern", "sliding_attention");
        if (!has_experts && !tenon_has_key(source, "config.layer_types"))
            tenon_refuse(source, TENON_ERR_UNSUPPORTED, "save the model again with a recent transformers",
                         "config.json has use_sliding_window, but no layer_types to say where");
    }
}

void translate(tenon_source *source)
{
    tenon_assume_splitting(source, "qwen2");
    tenon_set_text(source, TENON_KEY_DEFAULT_TEMPLATE, TENON_CHATML_TEMPLATE);
    if (tenon_is_hugging_face(source) && !tenon_is_adapter(source))
        translate_config(source);
    if (tenon_is_hugging_face(source))
        tenon_translate_tensors(source, NULL, 0);
    else
        tenon_require_whole_rotation(source);
    tenon_gather_experts(source);
}
