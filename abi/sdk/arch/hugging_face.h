/* What most Hugging Face decoders have in common, in GGUF's terms. */
#ifndef TENON_SDK_ARCH_HUGGING_FACE_H
#define TENON_SDK_ARCH_HUGGING_FACE_H

#include "sdk/arch/names.h"

/* Names the architecture, and copies the usual sizes and rope settings from config.json. Refuses an activation other
 * than `activation`, and quantised checkpoints other than MXFP4. */
void tenon_translate_config(tenon_source *source, const char *architecture, const char *activation);

/* Refuses a key whose text is anything else. It may be absent. */
void tenon_refuse_other_than(tenon_source *source, const char *key, const char *supported, const char *remedy);

/* Turns "model.layers.N." into "blk.N.", applies the model's own `rules` to the result, and then the usual names. */
void tenon_translate_tensors(tenon_source *source, const tenon_rename *rules, size_t rule_count);

/* Sets `key` to a flag for each layer: whether config.json's "layer_types" gives it `type`. */
void tenon_translate_layer_types(tenon_source *source, const char *key, const char *type);

/* Leaves each block with ffn_gate_exps, ffn_up_exps and ffn_down_exps, whether its experts came one by one
 * (ffn_gate.N) or with gate rows before up rows in one tensor (ffn_gate_up_exps). GGUF files have both forms too. */
void tenon_gather_experts(tenon_source *source);

/* Sets ".expert_feed_forward_length" from the gathered experts, if there are any. */
void tenon_state_expert_length(tenon_source *source);

/* What config.json calls a usual key such as ".block_count", or NULL. */
const char *tenon_config_name(const char *key);

#endif
