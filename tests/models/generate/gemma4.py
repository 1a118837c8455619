"""Gemma 4: dense, the E models with per-layer inputs and shared caches, and the model with experts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from . import convert, ollama
from .checkpoint import PAST_TWO_PAGES, Checkpoint, Recipe
from .common import Floats, Json
from .convert import TokenType
from .gguf_file import Gguf, Type
from .vocabulary import Vocabulary, character_level
from .weights import around

SLIDING, GLOBAL = "sliding_attention", "full_attention"
NEVER_TURNS = 1e30
STOPS = ["<eos>", "<turn|>", "<|tool_response>"]
PARSED = ["<|channel>", "<channel|>", "<|tool_call>", "<tool_call|>", "<|tool_response>", "<tool_response|>", '<|"|>']
PLACEHOLDERS = {"image_token_id": "<|image|>", "audio_token_id": "<|audio|>", "video_token_id": "<|video|>"}
CONTROL = ["<pad>", "<eos>", "<bos>", "<unk>", "<|turn>", "<turn|>", "<|think|>", *PARSED, *PLACEHOLDERS.values()]
TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}"
    "{{ '<|turn>' + message.role | replace('assistant', 'model') + '\\n' + message.content + '<turn|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|turn>model\\n' }}{% endif %}"
)
NAMES = convert.NAMES | {
    "post_attention_layernorm": "post_attention_norm",
    "pre_feedforward_layernorm": "ffn_norm",
    "post_feedforward_layernorm": "post_ffw_norm",
    "layer_scalar": "layer_output_scale.weight",
    "embed_tokens_per_layer": "per_layer_token_embd",
    "per_layer_model_projection": "per_layer_model_proj",
    "per_layer_projection_norm": "per_layer_proj_norm",
    "per_layer_input_gate": "inp_gate",
    "per_layer_projection": "proj",
    "post_per_layer_input_norm": "post_norm",
    "pre_feedforward_layernorm_2": "pre_ffw_norm_2",
    "post_feedforward_layernorm_1": "post_ffw_norm_1",
    "post_feedforward_layernorm_2": "post_ffw_norm_2",
    "router.proj": "ffn_gate_inp",
    "router.scale": "ffn_gate_inp.scale",
    "router.per_expert_scale": "ffn_down_exps.scale",
    "experts.gate_up_proj": "ffn_gate_up_exps.weight",
    "experts.down_proj": "ffn_down_exps.weight",
}
SHAPERS = {
    "[qk]_norm": around(0.6, 0.25),  # Scores are not divided by the root of the head size.
    "post_.*norm.weight": around(0.5, 0.25),  # At full size, five layers magnify rounding errors too much.
    "layer_scalar": around(0.8, 0.15),
    "router.scale": around(5, 2.5),  # The router's input is divided by the root of the width.
}


def _one_or_each(values: list[int]) -> int | list[int]:
    return values[0] if len(set(values)) == 1 else values


def settings(checkpoint: Checkpoint) -> Json:
    config = checkpoint.config
    layers = [config.per_layer_config[index] for index in range(config.num_hidden_layers)]
    hidden_sizes = [layer.mlp.up_proj.out_features for layer in checkpoint.model.get_decoder().layers]
    keys = convert.model_settings(config) | {
        "feed_forward_length": _one_or_each(hidden_sizes),
        "attention.head_count_kv": _one_or_each([layer.num_key_value_heads for layer in layers]),
        "attention.sliding_window": config.sliding_window,
        "attention.sliding_window_pattern": [kind == SLIDING for kind in config.layer_types],
        "attention.shared_kv_layers": config.num_kv_shared_layers,
        "embedding_length_per_layer_input": config.hidden_size_per_layer_input,
        "final_logit_softcapping": config.final_logit_softcapping,
    }
    for kind, suffix in ((GLOBAL, ""), (SLIDING, "_swa")):
        for key in ("attention.key_length", "attention.value_length", "rope.dimension_count"):
            keys[key + suffix] = layers[config.layer_types.index(kind)].head_dim
        keys["rope.freq_base" + suffix] = config.rope_parameters[kind]["rope_theta"]
    if config.enable_moe_block:
        keys["expert_count"] = config.num_experts
        keys["expert_used_count"] = config.top_k_experts
        keys["expert_feed_forward_length"] = config.moe_intermediate_size
    return keys


def global_divisors(config: Any, head_size: int) -> Floats:
    divisors = np.full(head_size // 2, NEVER_TURNS, np.float32)
    divisors[: int(head_size * config.rope_parameters[GLOBAL]["partial_rotary_factor"]) // 2] = 1
    return divisors


def _to_gguf(checkpoint: Checkpoint) -> Gguf:
    metadata = convert.metadata(checkpoint, "gemma4")
    file = Gguf("gemma4", settings(checkpoint), metadata, convert.tensors(checkpoint, NAMES))
    file.tensors["rope_freqs.weight"] = global_divisors(checkpoint.config, file.settings["attention.key_length"])
    return file


def write_llamacpp(checkpoint: Checkpoint, path: Path) -> None:
    file = _to_gguf(checkpoint)
    tokens, types = file.metadata["tokenizer.ggml.tokens"], file.metadata["tokenizer.ggml.token_type"]
    for token in PARSED:
        types[tokens.index(token)] = TokenType.USER_DEFINED
    types[tokens.index("<eos>")] = TokenType.NORMAL  # Published files get this wrong.
    del file.metadata["tokenizer.ggml.pre"]
    file.metadata |= {
        "tokenizer.ggml.model": "gemma4",
        "tokenizer.ggml.scores": [-1000.0] * len(tokens),
        "tokenizer.ggml.eos_token_id": tokens.index("<turn|>"),
        "tokenizer.ggml.unknown_token_id": tokens.index("<unk>"),
        "tokenizer.ggml.add_bos_token": True,
        "tokenizer.ggml.add_space_prefix": False,
    }
    file.write(path, Type.BF16)


def to_ollama(checkpoint: Checkpoint) -> Gguf:
    file = _to_gguf(checkpoint)
    file.metadata["tokenizer.ggml.model"] = "llama"
    ollama.adapt_tokenizer(file, STOPS)
    ollama.retype_tokens(file, TokenType.BYTE, TokenType.NORMAL)
    ollama.add_bystanders(file, ["v.blk.0.attn_q.weight", "a.blk.0.attn_q.weight", "mm.input_projection.weight"])
    file.settings |= {"vision.block_count": 1, "vision.embedding_length": 8}
    convert.split_experts(file)
    file.rename("ffn_down_exps.scale", "ffn_gate_inp.per_expert_scale")
    return file


def _spell_as_published(config: Json) -> None:
    """Published checkpoints name the global layers' sizes once, where transformers now lists them by layer."""
    text = config["text_config"]
    sizes = next(iter(text.pop("per_layer_config").values()))
    text["global_head_dim"] = sizes["head_dim"]
    text["num_global_key_value_heads"] = sizes.get("num_key_value_heads")


def make_recipe(layer_types: list[str], **others: Any) -> Recipe:
    vocabulary = Vocabulary(character_level(CONTROL), bos="<bos>", eos="<eos>", template=TEMPLATE)
    text = {
        **vocabulary.config(),
        "vocab_size_per_layer_input": vocabulary.config()["vocab_size"],
        "layer_types": layer_types,
        "num_hidden_layers": len(layer_types),
        "hidden_size_per_layer_input": 0,
        "rms_norm_eps": 0.02,
        "final_logit_softcapping": 4.0,
        "max_position_embeddings": 2048,
        "rope_parameters": {
            SLIDING: {"rope_type": "default", "rope_theta": 150.0},
            GLOBAL: {"rope_type": "proportional", "rope_theta": 3000.0, "partial_rotary_factor": 0.25},
        },
        **others,
    }
    config = {
        "text_config": text,
        "eos_token_id": [vocabulary.id(stop) for stop in STOPS],
        **{key: vocabulary.id(token) for key, token in PLACEHOLDERS.items()},
    }
    return Recipe(
        "Gemma4ForConditionalGeneration", config, vocabulary, PAST_TWO_PAGES, SHAPERS, respell=_spell_as_published
    )


def _make(recipe: Recipe, case: Path) -> Checkpoint:
    checkpoint = recipe.make(case)
    write_llamacpp(checkpoint, case / "model.gguf")
    to_ollama(checkpoint).write(case / "model-ollama.gguf", Type.F16)
    return checkpoint


def gemma4(case: Path) -> None:
    recipe = make_recipe(
        [SLIDING, SLIDING, GLOBAL],
        hidden_size=32,
        intermediate_size=40,
        num_attention_heads=6,
        num_key_value_heads=3,
        num_global_key_value_heads=2,
        head_dim=12,
        global_head_dim=24,
        attention_k_eq_v=True,
        sliding_window=70,
    )
    replace(recipe, respell=None).save_text_model(_make(recipe, case), "Gemma4ForCausalLM", case / "hf-text")


def gemma4_e(case: Path) -> None:
    recipe = make_recipe(
        [SLIDING, SLIDING, GLOBAL, SLIDING, GLOBAL],
        hidden_size=32,
        intermediate_size=24,
        num_attention_heads=2,
        num_key_value_heads=1,
        head_dim=20,
        global_head_dim=40,
        sliding_window=19,
        hidden_size_per_layer_input=6,
        num_kv_shared_layers=2,
        use_double_wide_mlp=True,
    )
    _make(recipe, case)


def gemma4_moe(case: Path) -> None:
    recipe = make_recipe(
        [SLIDING, GLOBAL],
        hidden_size=40,
        intermediate_size=36,
        num_attention_heads=2,
        num_key_value_heads=2,
        num_global_key_value_heads=1,
        head_dim=16,
        global_head_dim=48,
        attention_k_eq_v=True,
        sliding_window=33,
        enable_moe_block=True,
        num_experts=6,
        top_k_experts=2,
        moe_intermediate_size=20,
    )
    _make(recipe, case)


CASES = {"gemma4": gemma4, "gemma4-e": gemma4_e, "gemma4-moe": gemma4_moe}
