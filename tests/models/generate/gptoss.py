"""gpt-oss. Its experts hold only values that MXFP4 can, so the quantised files have the same logits."""

import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from . import convert, mxfp4, ollama
from .checkpoint import PAST_TWO_PAGES, Checkpoint, Recipe, spell_as_transformers_4
from .common import Floats, read_json, write_json
from .gguf_file import Gguf, Type, store
from .vocabulary import Vocabulary, byte_level
from .weights import Shaper, matrix

STOPS = ["<|endoftext|>", "<|return|>", "<|call|>"]
CONTROL = ["<|startoftext|>", *STOPS, "<|constrain|>", "<|channel|>", "<|start|>", "<|end|>", "<|message|>"]
TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|start|>' + message.role }}{% if message.role == 'assistant' %}<|channel|>final{% endif %}"
    "{{ '<|message|>' + message.content + '<|end|>' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant{% endif %}"
)
NAMES = convert.NAMES | {
    "post_attention_layernorm": "post_attention_norm",
    "self_attn.sinks": "attn_sinks.weight",
    "mlp.router": "ffn_gate_inp",
    "mlp.experts.gate_up_proj_bias": "ffn_gate_up_exps.bias",
    "mlp.experts.down_proj_bias": "ffn_down_exps.bias",
}


def _expert_matrix(gain: float) -> Shaper:
    """transformers keeps an expert as [inputs, outputs], and blocks run along the inputs."""

    def shape(noise: Floats) -> Floats:
        return mxfp4.Blocks.nearest(matrix(gain)(noise.swapaxes(1, 2))).values().swapaxes(1, 2)

    return shape


def _expert_names(file: Gguf, suffix: str) -> list[str]:
    return [name for name in file.tensors if name.endswith(f"_exps{suffix}")]


def _fused_gguf(checkpoint: Checkpoint) -> Gguf:
    """llama.cpp's dialect, except that gate and up rows still alternate in one tensor."""
    config = checkpoint.config
    metadata = convert.metadata(checkpoint, "gpt-4o")
    file = Gguf("gpt-oss", convert.settings(config), metadata, convert.tensors(checkpoint, NAMES))
    file.settings["attention.sliding_window"] = config.sliding_window
    file.settings["expert_feed_forward_length"] = config.intermediate_size
    for name in _expert_names(file, ".weight"):
        file.tensors[name] = file.tensors[name].swapaxes(1, 2)
    return file


def _split_experts(file: Gguf) -> None:
    for name in [name for name in file.tensors if "gate_up" in name]:
        rows = file.tensors.pop(name)
        file.tensors[name.replace("gate_up", "gate")] = rows[:, 0::2]
        file.tensors[name.replace("gate_up", "up")] = rows[:, 1::2]


def _quantise_experts(file: Gguf, kind: Type) -> None:
    file.stored |= {name: mxfp4.store(file.tensors[name], kind) for name in _expert_names(file, ".weight")}


def _ollama_gguf(checkpoint: Checkpoint) -> Gguf:
    file = _fused_gguf(checkpoint)
    file.architecture = "gptoss"
    del file.settings["expert_feed_forward_length"], file.settings["rope.scaling.type"]
    file.metadata |= {"tokenizer.ggml.pre": "default", "general.file_type": 4}
    ollama.adapt_tokenizer(file, STOPS)
    file.rename("attn_output", "attn_out")
    file.rename("attn_sinks.weight", "attn_sinks")
    file.rename("post_attention_norm", "ffn_norm")
    return file


def _write_llamacpp(checkpoint: Checkpoint, case: Path) -> None:
    file = _fused_gguf(checkpoint)
    _split_experts(file)
    file.stored = {name: store(file.tensors[name], Type.F32) for name in _expert_names(file, ".weight")}
    file.write(case / "model.gguf", Type.F16)

    _quantise_experts(file, Type.MXFP4)
    file.metadata["general.file_type"] = 38
    file.write(case / "model-mxfp4.gguf", Type.F16)


def _write_ollama_split(checkpoint: Checkpoint, path: Path) -> None:
    file = _ollama_gguf(checkpoint)
    _split_experts(file)
    _quantise_experts(file, Type.MXFP4)
    file.write(path, Type.BF16)


def _write_ollama_fused(checkpoint: Checkpoint, path: Path) -> None:
    file = _ollama_gguf(checkpoint)
    for query in [name for name in file.tensors if ".attn_q." in name]:
        parts = [file.tensors.pop(query.replace("attn_q", part)) for part in ("attn_q", "attn_k", "attn_v")]
        file.tensors[query.replace("attn_q", "attn_qkv")] = np.concatenate(parts)
    file.stored = {name: store(file.tensors[name], Type.BF16) for name in _expert_names(file, ".bias")}
    _quantise_experts(file, Type.OLLAMA_MXFP4)
    file.write(path, Type.BF16)


def _write_published_folder(source: Path, folder: Path) -> None:
    shutil.copytree(source, folder)
    weights = load_file(source / "model.safetensors")
    for name in [name for name in weights if name.endswith(("gate_up_proj", "down_proj"))]:
        blocks = mxfp4.Blocks.nearest(weights.pop(name).float().numpy().swapaxes(1, 2))
        weights[f"{name}_blocks"] = torch.from_numpy(blocks.packed_by_neighbours()).contiguous()
        weights[f"{name}_scales"] = torch.from_numpy(blocks.scales).contiguous()
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})

    config = read_json(source / "config.json")
    spell_as_transformers_4(config)
    unquantised = ["model.layers.*.self_attn", "model.layers.*.mlp.router", "model.embed_tokens", "lm_head"]
    config["quantization_config"] = {"quant_method": "mxfp4", "modules_to_not_convert": unquantised}
    write_json(folder / "config.json", config)


def gptoss(case: Path) -> None:
    vocabulary = Vocabulary(byte_level("gpt-4o", CONTROL), bos="<|startoftext|>", eos="<|return|>", template=TEMPLATE)
    config = {
        **vocabulary.config(padding=1),
        "num_hidden_layers": 2,
        "hidden_size": 64,
        "intermediate_size": 32,
        "num_attention_heads": 3,
        "num_key_value_heads": 1,
        "head_dim": 24,
        "num_local_experts": 5,
        "num_experts_per_tok": 2,
        "sliding_window": 21,
        "rms_norm_eps": 0.005,
        "max_position_embeddings": 4800,
        # The ramp runs from pair 0.59 to pair 5.67, so rounding its ends changes the logits.
        "rope_parameters": {
            "rope_type": "yarn",
            "rope_theta": 3600.0,
            "factor": 16.0,
            "original_max_position_embeddings": 300,
            "beta_fast": 32.0,
            "beta_slow": 1.0,
            "truncate": False,
        },
    }
    shapers = {
        "gate_up_proj$": _expert_matrix(4),  # Large enough to reach the clamps at 7.
        "down_proj$": _expert_matrix(0.05),
        "[qk]_proj.weight": matrix(0.9),  # YaRN sharpens attention enough.
        "sinks": lambda noise: np.linspace(0.5, 4.5, noise.size, dtype=np.float32) + noise / 4,
    }
    checkpoint = Recipe("GptOssForCausalLM", config, vocabulary, PAST_TWO_PAGES, shapers).make(case)
    _write_published_folder(checkpoint.folder, case / "hf-mxfp4")
    _write_llamacpp(checkpoint, case)
    _write_ollama_fused(checkpoint, case / "model-ollama-mxfp4.gguf")
    _write_ollama_split(checkpoint, case / "model-ollama-split-mxfp4.gguf")


CASES = {"gptoss": gptoss}
