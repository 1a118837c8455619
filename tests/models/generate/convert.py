"""What the families' conversions to GGUF have in common."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from .checkpoint import Checkpoint
from .common import Floats, Json, read_json
from .gguf_file import Gguf
from .vocabulary import BYTE_TOKENS

NAMES = {
    "embed_tokens": "token_embd",
    "norm": "output_norm",
    "lm_head": "output",
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "self_attn.q_norm": "attn_q_norm",
    "self_attn.k_norm": "attn_k_norm",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
    "mlp.gate": "ffn_gate_inp",
    "mlp.experts.gate_up_proj": "ffn_gate_up_exps.weight",
    "mlp.experts.down_proj": "ffn_down_exps.weight",
}
SAMPLING_KEYS = {"temperature": "temp", "top_k": "top_k", "top_p": "top_p", "min_p": "min_p"}


class TokenType(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


def tensors(checkpoint: Checkpoint, names: Mapping[str, str] = NAMES) -> dict[str, Floats]:
    """`names` maps what lies between a weight's "layers.N." and its ".weight" or ".bias"."""
    renamed = {}
    for name, values in checkpoint.text_weights().items():
        parts = re.fullmatch(r"(?:layers\.(\d+)\.)?(.+?)(\.weight|\.bias)?", name)
        assert parts
        layer, stem, suffix = parts.groups("")
        renamed[(f"blk.{layer}." if layer else "") + names[stem] + suffix] = values
    return renamed


def split_experts(file: Gguf) -> None:
    """Parts each expert's gate rows from the up rows that follow them."""
    for name in [name for name in file.tensors if "gate_up" in name]:
        gate, up = np.split(file.tensors.pop(name), 2, axis=1)
        file.tensors[name.replace("gate_up", "gate")] = gate
        file.tensors[name.replace("gate_up", "up")] = up


def model_settings(config: Any) -> Json:
    return {
        "block_count": config.num_hidden_layers,
        "context_length": config.max_position_embeddings,
        "embedding_length": config.hidden_size,
        "attention.head_count": config.num_attention_heads,
        "attention.layer_norm_rms_epsilon": config.rms_norm_eps,
    }


def settings(config: Any) -> Json:
    """The keys of a model whose attention layers are all alike."""
    rope = config.rope_parameters
    keys = model_settings(config) | {
        "attention.head_count_kv": config.num_key_value_heads,
        "attention.key_length": config.head_dim,
        "attention.value_length": config.head_dim,
        "rope.freq_base": float(rope["rope_theta"]),
    }
    if hasattr(config, "intermediate_size"):
        keys["feed_forward_length"] = config.intermediate_size
    if hasattr(config, "num_experts"):
        keys |= {"expert_count": config.num_experts, "expert_used_count": config.num_experts_per_tok}
    if rope["rope_type"] in ("linear", "yarn"):
        keys |= {"rope.scaling.type": rope["rope_type"], "rope.scaling.factor": rope["factor"]}
    if rope["rope_type"] == "yarn":
        keys["rope.scaling.original_context_length"] = rope["original_max_position_embeddings"]
    return keys


def _tokens(description: Json, count: int) -> tuple[list[str], list[TokenType]]:
    tokens = [f"[PAD{index}]" for index in range(count)]
    types = [TokenType.UNUSED] * count
    model = description["model"]
    for token, index in model["vocab"].items():
        tokens[index] = token
        types[index] = TokenType.BYTE if model.get("byte_fallback") and token in BYTE_TOKENS else TokenType.NORMAL
    for added in description["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
    return tokens, types


def _tokenizer_keys(checkpoint: Checkpoint, rule: str | None) -> Json:
    description = read_json(checkpoint.folder / "tokenizer.json")
    config = read_json(checkpoint.folder / "tokenizer_config.json")
    tokens, types = _tokens(description, checkpoint.config.vocab_size)
    keys: Json = {"tokens": tokens, "token_type": types}
    if rule:
        merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in description["model"]["merges"]]
        keys |= {"model": "gpt2", "pre": rule, "merges": merges}
    else:
        unknown = tokens.index("<unk>")
        types[unknown] = TokenType.UNKNOWN
        scores = [float(-index) if kind == TokenType.NORMAL else 0.0 for index, kind in enumerate(types)]
        keys |= {"model": "llama", "scores": scores, "unknown_token_id": unknown}
    keys |= {f"{role}_id": tokens.index(config[role]) for role in ("bos_token", "eos_token") if config[role]}
    keys["add_bos_token"] = bool((description["post_processor"] or {}).get("special_tokens"))
    return {f"tokenizer.ggml.{key}": value for key, value in keys.items()}


def metadata(checkpoint: Checkpoint, rule: str | None) -> Json:
    """The tokenizer, template and sampling defaults. `rule` names a BPE's splitting rule; None means SentencePiece."""
    keys = _tokenizer_keys(checkpoint, rule)
    template_file = checkpoint.folder / "chat_template.jinja"
    if template_file.exists():
        keys["tokenizer.chat_template"] = template_file.read_text(encoding="utf-8")
    elif template := read_json(checkpoint.folder / "tokenizer_config.json").get("chat_template"):
        keys["tokenizer.chat_template"] = template
    for name, value in read_json(checkpoint.folder / "generation_config.json").items():
        if name in SAMPLING_KEYS:
            keys[f"general.sampling.{SAMPLING_KEYS[name]}"] = np.int32(value) if name == "top_k" else value
    return keys
