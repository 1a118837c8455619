"""Adapters for the other cases, saved by PEFT, with the logits that PEFT gives for the first ids."""

from pathlib import Path

import numpy as np
import peft
import safetensors.numpy
import torch

from . import convert, reference
from .checkpoint import Checkpoint
from .common import Floats, Json, Model, write_json
from .gguf_file import Gguf, Type
from .llama import pair_neighbours
from .weights import generator

ID_COUNT = 12
ATTENTION = ["q_proj", "k_proj", "v_proj", "o_proj"]
LAYERS = [*ATTENTION, "gate_proj", "up_proj", "down_proj"]
DELTA_NET = ["in_proj_qkv", "in_proj_z", "in_proj_a", "in_proj_b", "out_proj", "shared_expert_gate"]

SETTINGS: dict[str, Json] = {
    "llama": {"target_modules": [*LAYERS, "embed_tokens", "lm_head"]},
    "llama3": {
        "target_modules": [*LAYERS, "embed_tokens"],
        "rank_pattern": {"k_proj": 2},
        "alpha_pattern": {r"layers\.1\.mlp\.up_proj": 20, "v_proj": 1.5},
    },
    "qwen3": {"target_modules": ["q_proj", "lm_head"], "modules_to_save": ["input_layernorm"]},
    "qwen35moe": {
        "target_modules": r".*language_model.*(" + "|".join([*ATTENTION, *DELTA_NET]) + ")",
        "use_rslora": True,
    },
    "gemma4-e": {"target_modules": r".*language_model.*(_proj|per_layer_input_gate|projection)"},
    "gptoss": {"target_modules": ATTENTION},
}


def _noise(label: str, shape: tuple[int, ...]) -> Floats:
    return 0.1 * generator(label).standard_normal(shape, dtype=np.float32)


def _record(model: Model, base: Path, folder: Path) -> None:
    ids = [int(word) for word in (base / "ids.txt").read_text().split(",")][:ID_COUNT]
    (folder / "ids.txt").write_text(",".join(map(str, ids)) + "\n", encoding="ascii")
    reference.logits(model, ids).astype(np.dtype("<f4")).tofile(folder / "logits.f32")


def _train(base: Path, folder: Path) -> None:
    config = peft.LoraConfig(r=3, lora_alpha=5, **SETTINGS[base.name])
    model = peft.get_peft_model(Checkpoint.load(base / "hf").model, config).eval()
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            start = parameter.data if "modules_to_save" in name else 0
            parameter.data = start + torch.as_tensor(_noise(f"{base.name}/{name}", tuple(parameter.shape)))
    model.peft_config["default"].base_model_name_or_path = base.name
    model.save_pretrained(folder / "peft", save_embedding_layers=base.name == "llama3")
    (folder / "peft/README.md").unlink()
    _record(model, base, folder)


def _write_llama_gguf(base: Path, folder: Path) -> None:
    head_size = Checkpoint.load(base / "hf").config.head_dim
    tensors = {}
    for name, values in safetensors.numpy.load_file(folder / "peft/adapter_model.safetensors").items():
        module, factor = name.removeprefix("base_model.model.").removeprefix("model.").split(".lora_")
        layer = "".join(f"blk.{number}." for number in module.split(".")[1:2])
        stem = convert.NAMES[module.split(".", 2)[-1]]
        if factor == "B.weight" and stem in ("attn_q", "attn_k"):
            values = pair_neighbours(values, head_size)
        tensors[f"{layer}{stem}.weight.lora_{'a' if 'A' in factor else 'b'}"] = (
            values.T if factor == "embedding_A" else values
        )
    keys = {"general.type": "adapter", "adapter.type": "lora", "adapter.lora.alpha": 5.0}
    Gguf("llama", {}, keys, tensors).write(folder / "adapter.gguf", Type.F32)


def _adapt_experts(base: Path, folder: Path) -> None:
    """As PEFT saved them while each expert was a module. Now that they are one tensor, they are merged here instead."""
    model = Checkpoint.load(base / "hf").model
    tensors = {}
    for index, layer in enumerate(model.model.layers):
        gates, ups = layer.mlp.experts.gate_up_proj.data.chunk(2, dim=1)
        for stem, matrices in (("gate", gates), ("up", ups), ("down", layer.mlp.experts.down_proj.data)):
            for expert, matrix in enumerate(matrices):
                name = f"base_model.model.model.layers.{index}.mlp.experts.{expert}.{stem}_proj"
                down = tensors[f"{name}.lora_A.weight"] = _noise(f"{name}/A", (1, matrix.shape[1]))
                up = tensors[f"{name}.lora_B.weight"] = _noise(f"{name}/B", (matrix.shape[0], 1))
                matrix += torch.as_tensor(4 * up @ down)
    (folder / "peft").mkdir(parents=True)
    safetensors.numpy.save_file(tensors, folder / "peft/adapter_model.safetensors")
    write_json(folder / "peft/adapter_config.json", {"peft_type": "LORA", "r": 1, "lora_alpha": 4})
    _record(model, base, folder)


def make(folder: Path) -> None:
    models = Path(__file__).parents[1]
    for name in SETTINGS:
        _train(models / name, folder / name)
    _write_llama_gguf(models / "llama", folder / "llama")
    _adapt_experts(models / "qwen3moe", folder / "qwen3moe")


CASES = {"lora": make}
