"""Qwen3.5, dense and with experts: gated delta nets between gated attention layers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from . import convert, ollama, qwen3
from .checkpoint import Checkpoint, Recipe
from .common import Floats, Json
from .gguf_file import Gguf, Type
from .vocabulary import CHATML, Vocabulary, byte_level
from .weights import around

PLACEHOLDERS = {
    "vision_start_token_id": "<|vision_start|>",
    "vision_end_token_id": "<|vision_end|>",
    "image_token_id": "<|image_pad|>",
    "video_token_id": "<|video_pad|>",
}
NAMES = convert.NAMES | {
    "post_attention_layernorm": "post_attention_norm",
    "linear_attn.in_proj_qkv": "attn_qkv",
    "linear_attn.in_proj_z": "attn_gate",
    "linear_attn.in_proj_a": "ssm_alpha",
    "linear_attn.in_proj_b": "ssm_beta",
    "linear_attn.conv1d": "ssm_conv1d",
    "linear_attn.A_log": "ssm_a",
    "linear_attn.dt_bias": "ssm_dt.bias",
    "linear_attn.norm": "ssm_norm",
    "linear_attn.out_proj": "ssm_out",
    "mlp.shared_expert_gate": "ffn_gate_inp_shexp",
    "mlp.shared_expert.gate_proj": "ffn_gate_shexp",
    "mlp.shared_expert.up_proj": "ffn_up_shexp",
    "mlp.shared_expert.down_proj": "ffn_down_shexp",
}
SHAPERS = {
    "A_log": around(-2.5, 2),  # Some heads forget in a few tokens, and some remember the whole text.
    "linear_attn.norm": around(1, 0.5),
    "[qk]_norm": around(0.3, 0.5),
    "norm.weight": around(0, 0.5),  # The model adds 1 to these.
}
TINY_VISION = {
    "depth": 1,
    "hidden_size": 8,
    "intermediate_size": 8,
    "num_heads": 1,
    "patch_size": 2,
    "num_position_embeddings": 4,
}


def _regroup(rows: Floats, config: Any) -> Floats:
    """A checkpoint keeps the value heads of one key head together; GGUF deals them out in turn."""
    sharing = config.linear_num_value_heads // config.linear_num_key_heads
    return rows.reshape(config.linear_num_key_heads, sharing, -1).swapaxes(0, 1).reshape(rows.shape)


def _converted(name: str, values: Floats, config: Any) -> Floats:
    first_value_row = 2 * config.linear_num_key_heads * config.linear_key_head_dim
    match name.removesuffix(".weight").removesuffix(".bias").rpartition(".")[2]:
        case "attn_qkv" | "ssm_conv1d":
            rows = values.reshape(len(values), -1)
            return np.concatenate([rows[:first_value_row], _regroup(rows[first_value_row:], config)])
        case "attn_gate" | "ssm_alpha" | "ssm_beta" | "ssm_dt":
            return _regroup(values, config)
        case "ssm_a":
            return _regroup(-np.exp(values), config)
        case "ssm_out":
            return _regroup(values.T, config).T
        case "ffn_gate_inp_shexp":
            return values.reshape(-1)
        case stem if stem.endswith("_norm") and stem != "ssm_norm":
            return values + np.float32(1)
        case _:
            return values


def _settings(config: Any) -> Json:
    keys = convert.settings(config) | {
        "full_attention_interval": config.layer_types.index("full_attention") + 1,
        "rope.dimension_count": int(config.head_dim * config.rope_parameters["partial_rotary_factor"]),
        "rope.dimension_sections": [*config.rope_parameters["mrope_section"], 0],
        "ssm.conv_kernel": config.linear_conv_kernel_dim,
        "ssm.state_size": config.linear_key_head_dim,
        "ssm.group_count": config.linear_num_key_heads,
        "ssm.time_step_rank": config.linear_num_value_heads,
        "ssm.inner_size": config.linear_num_value_heads * config.linear_value_head_dim,
    }
    if "expert_count" in keys:
        keys["expert_feed_forward_length"] = config.moe_intermediate_size
        keys["expert_shared_feed_forward_length"] = config.shared_expert_intermediate_size
    return keys


def to_ollama(file: Gguf, config: Any) -> None:
    sections = config.rope_parameters["mrope_section"]
    kv_heads = [config.num_key_value_heads if kind == "full_attention" else 0 for kind in config.layer_types]
    file.settings.setdefault("feed_forward_length", 0)
    file.settings |= {
        "attention.head_count_kv": np.array(kv_heads, np.uint32),
        "rope.dimension_sections": sections,
        "mrope_sections": sections,
        "rope.mrope_section": sections,
        "rope.mrope_interleaved": True,
        "ssm.v_head_reordered": True,
        "vision.block_count": 1,
        "vision.embedding_length": 8,
    }
    ollama.adapt_tokenizer(file, qwen3.STOPS)
    ollama.add_bystanders(file, ["v.blk.0.attn_q.weight", "mtp.fc.weight"])
    file.rename("ssm_dt.bias", "ssm_dt")
    file.tensors |= {name: values[None] for name, values in file.tensors.items() if "ffn_gate_inp_shexp" in name}


def to_gguf(checkpoint: Checkpoint, architecture: str) -> Gguf:
    config = checkpoint.config
    tensors = {name: _converted(name, values, config) for name, values in convert.tensors(checkpoint, NAMES).items()}
    file = Gguf(architecture, _settings(config), convert.metadata(checkpoint, "qwen35"), tensors)
    convert.split_experts(file)
    return file


def _make(recipe: Recipe, architecture: str, case: Path) -> Checkpoint:
    checkpoint = recipe.make(case)
    file = to_gguf(checkpoint, architecture)
    file.write(case / "model.gguf", Type.BF16)
    to_ollama(file, checkpoint.config)
    file.write(case / "model-ollama.gguf", Type.F16)
    return checkpoint


def make_recipe(model_class: str, **others: Any) -> Recipe:
    tokenizer = byte_level("qwen35", [*qwen3.CONTROL, *PLACEHOLDERS.values()], qwen3.VISIBLE)
    vocabulary = Vocabulary(tokenizer, eos="<|im_end|>", template=CHATML)
    text = {
        **vocabulary.config(padding=3),
        "hidden_size": 32,
        "head_dim": 24,
        "rms_norm_eps": 0.002,
        "max_position_embeddings": 2048,
        "rope_parameters": {
            "rope_type": "default",
            "rope_theta": 800.0,
            "partial_rotary_factor": 0.5,
            "mrope_section": [2, 2, 2],
            "mrope_interleaved": True,
        },
        **others,
    }
    config = {
        "text_config": text,
        "vision_config": TINY_VISION | {"out_hidden_size": text["hidden_size"]},
        "tie_word_embeddings": text["tie_word_embeddings"],
        **{key: vocabulary.id(token) for key, token in PLACEHOLDERS.items()},
    }
    return Recipe(model_class, config, vocabulary, shapers=SHAPERS)


def qwen35(case: Path) -> None:
    recipe = make_recipe(
        "Qwen3_5ForConditionalGeneration",
        num_hidden_layers=4,
        full_attention_interval=3,
        intermediate_size=40,
        num_attention_heads=3,
        num_key_value_heads=1,
        linear_num_key_heads=2,
        linear_num_value_heads=6,
        linear_key_head_dim=12,
        linear_value_head_dim=12,
        linear_conv_kernel_dim=4,
        tie_word_embeddings=True,
    )
    _make(recipe, "qwen35", case)


def qwen35moe(case: Path) -> None:
    recipe = make_recipe(
        "Qwen3_5MoeForConditionalGeneration",
        num_hidden_layers=2,
        full_attention_interval=2,
        num_attention_heads=2,
        num_key_value_heads=2,
        linear_num_key_heads=3,
        linear_num_value_heads=6,
        linear_key_head_dim=8,
        linear_value_head_dim=8,
        linear_conv_kernel_dim=3,
        num_experts=7,
        num_experts_per_tok=3,
        moe_intermediate_size=12,
        shared_expert_intermediate_size=20,
        tie_word_embeddings=False,
    )
    checkpoint = _make(replace(recipe, fused_experts=True), "qwen35moe", case)
    recipe.save_text_model(checkpoint, "Qwen3_5MoeForCausalLM", case / "hf-text")


CASES = {"qwen35": qwen35, "qwen35moe": qwen35moe}
