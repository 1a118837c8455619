"""Qwen3.5 with an image encoder."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from . import images, qwen35
from .common import Bytes, Floats
from .gguf_file import Gguf, Type
from .vocabulary import CHATML
from .weights import around

PATCH = 4
TOKEN_AREA = (2 * PATCH) ** 2
LEAST_TOKENS, MOST_TOKENS = 12, 90
MEAN, DEVIATION = [0.5, 0.375, 0.25], [0.25, 0.5, 0.75]
TEMPLATE = images.content_macro("<|vision_start|><|image_pad|><|vision_end|>", "") + CHATML.replace(
    "message.content", "words(message.content)"
)
TOWER = {
    "depth": 2,
    "hidden_size": 24,
    "intermediate_size": 20,
    "num_heads": 2,
    "patch_size": PATCH,
    "num_position_embeddings": 49,
    "out_hidden_size": 32,
}
SETTINGS = {
    "vision.block_count": TOWER["depth"],
    "vision.embedding_length": TOWER["hidden_size"],
    "vision.attention.head_count": TOWER["num_heads"],
    "vision.patch_size": PATCH,
    "vision.spatial_merge_size": 2,
    "vision.image_mean": MEAN,
    "vision.image_std": DEVIATION,
}
COMMON_NAMES = {
    "^blocks": "v.blk",
    r"^patch_embed\.proj": "v.patch_embed",
    "^(pos_embed|merger)": r"v.\1",
    r"attn\.proj": "attn_out",
    r"attn\.qkv": "attn_qkv",
}
MMPROJ_NAMES = {
    "patch_embed": "patch_embd",
    "pos_embed": "position_embd",
    r"norm(\d)": r"ln\1",
    r"mlp\.linear_fc1": "ffn_up",
    r"mlp\.linear_fc2": "ffn_down",
    r"merger\.norm": "post_ln",
    r"v\.merger\.linear_fc1": "mm.0",
    r"v\.merger\.linear_fc2": "mm.2",
}
SHAPERS = {
    r"visual.*norm\d?\.weight": around(1, 0.5),
    r"patch_embed\.proj\.weight": around(0, 0.15),
    "pos_embed": around(0, 1),
} | qwen35.SHAPERS

# 36 and 44 lie halfway between two numbers of tokens.
SIZES = [(1, 1), (2, 3), (64, 48), (36, 44), (44, 60), (63, 49), (5, 300), (997, 13), (333, 334), (2049, 1537)]


def _renamed(tensors: dict[str, Floats], names: dict[str, str]) -> dict[str, Floats]:
    for pattern, replacement in names.items():
        tensors = {re.sub(pattern, replacement, name): values for name, values in tensors.items()}
    return tensors


def _write_mmproj(tower: dict[str, Floats], path: Path) -> None:
    tensors = _renamed(tower, MMPROJ_NAMES)
    frames = tensors["v.patch_embd.weight"]
    tensors |= {"v.patch_embd.weight": frames[:, :, 0], "v.patch_embd.weight.1": frames[:, :, 1]}
    settings = SETTINGS | {
        "projector_type": "qwen3vl_merger",
        "vision.image_min_pixels": LEAST_TOKENS * TOKEN_AREA,
        "vision.image_max_pixels": MOST_TOKENS * TOKEN_AREA,
    }
    Gguf("clip", settings, {"general.type": "mmproj"}, tensors).write(path, Type.BF16)


def _add_tower(file: Gguf, tower: dict[str, Floats]) -> None:
    for name, values in tower.items():
        if "attn_qkv" in name:
            parts = zip("qkv", np.split(values, 3), strict=True)
            file.tensors |= {name.replace("qkv", letter): part for letter, part in parts}
        else:
            file.tensors[name] = values.reshape(-1, *values.shape[2:]) if values.ndim == 5 else values
    bounds = {"vision.shortest_edge": LEAST_TOKENS * TOKEN_AREA, "vision.longest_edge": MOST_TOKENS * TOKEN_AREA}
    file.settings |= SETTINGS | bounds


def _processor(most_tokens: int) -> Any:
    size = {"shortest_edge": LEAST_TOKENS * TOKEN_AREA, "longest_edge": most_tokens * TOKEN_AREA}
    return transformers.Qwen2VLImageProcessor(size=size, patch_size=PATCH, image_mean=MEAN, image_std=DEVIATION)


def _resize(most_tokens: int, picture: Image.Image) -> Bytes:
    result = _processor(most_tokens)(picture, do_rescale=False, do_normalize=False, return_tensors="pt")
    _, rows, columns = result["image_grid_thw"][0].tolist()
    blocks = result["pixel_values"].reshape(rows // 2, columns // 2, 2, 2, 3, 2, PATCH, PATCH)[:, :, :, :, :, 0]
    in_order = blocks.permute(0, 2, 5, 1, 3, 6, 4)
    pixels: Bytes = in_order.reshape(rows * PATCH, columns * PATCH, 3).to(torch.uint8).numpy()
    return pixels


def qwen35_vision(case: Path) -> None:
    recipe = qwen35.make_recipe(
        "Qwen3_5ForConditionalGeneration",
        num_hidden_layers=4,
        full_attention_interval=2,
        intermediate_size=24,
        num_attention_heads=2,
        num_key_value_heads=1,
        linear_num_key_heads=1,
        linear_num_value_heads=2,
        linear_key_head_dim=8,
        linear_value_head_dim=8,
        linear_conv_kernel_dim=4,
        tie_word_embeddings=True,
    )
    vocabulary = replace(recipe.vocabulary, template=TEMPLATE)
    config = recipe.config | {"vision_config": TOWER}
    checkpoint = replace(recipe, config=config, vocabulary=vocabulary, shapers=SHAPERS).make(case)
    _processor(MOST_TOKENS).save_pretrained(checkpoint.folder)

    tower = _renamed(images.tower_weights(checkpoint, "model.visual."), COMMON_NAMES)
    _write_mmproj(tower, case / "mmproj.gguf")
    file = qwen35.to_gguf(checkpoint, "qwen35")
    file.write(case / "model.gguf", Type.BF16)
    qwen35.to_ollama(file, checkpoint.config)
    _add_tower(file, tower)
    file.write(case / "model-ollama.gguf", Type.F16)

    placeholder = vocabulary.id("<|image_pad|>")
    images.record_chat(checkpoint, _processor(MOST_TOKENS), lambda rows: [placeholder] * rows, case)
    trials = [(MOST_TOKENS, SIZES), (4096, [(511, 509), (3001, 17), (1279, 721)])]
    images.record_resizing([images.Resizing(most, partial(_resize, most), sizes) for most, sizes in trials], case)


CASES = {"qwen35-vision": qwen35_vision}
