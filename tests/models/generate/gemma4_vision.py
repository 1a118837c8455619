"""Gemma 4 with an image encoder: the large models' kind, and the E models'."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from . import gemma4, images
from .checkpoint import Checkpoint
from .common import Bytes, Floats, Json
from .gemma4 import GLOBAL, SLIDING
from .gguf_file import Gguf, Type
from .vocabulary import Vocabulary, character_level
from .weights import around

PATCH = 4
BUDGET = 70
MARKERS = {"boi_token_id": "<|image>", "eoi_token_id": "<image|>"}
TEMPLATE = images.content_macro("<|image|>", " | trim") + gemma4.TEMPLATE.replace(
    "message.content", "words(message.content)"
)
NAMES = {
    r"encoder\.layers": "blk",
    r"(self_attn|mlp)\.|linear\.": "",
    r"([qkv])_proj": r"attn_\1",
    r"\.o_proj": ".attn_out",
    r"(gate|up|down)_proj": r"ffn_\1",
    r"\.([qk])_norm": r".attn_\1_norm",
    "input_layernorm": "ln1",
    "post_attention_layernorm": "attn_post_norm",
    "pre_feedforward_layernorm": "ln2",
    "post_feedforward_layernorm": "ffn_post_norm",
    r"patch_embedder\.input_proj": "patch_embd",
    r"patch_embedder\.position_embedding_table": "position_embd.weight",
}
SHAPERS = {
    "_min$": around(-1.5, 0.5),  # Close enough to clamp some numbers of every matrix.
    "_max$": around(1.5, 0.5),
    "position_embedding_table": around(0, 1),
    "std_bias": around(0, 3),
} | gemma4.SHAPERS
SIZES = [(1, 1), (2, 3), (120, 84), (119, 85), (13, 997), (1000, 3), (3, 1000), (333, 334), (1023, 517), (2049, 1537)]


def _tower_tensors(checkpoint: Checkpoint) -> dict[str, Floats]:
    tensors = {}
    for name, values in images.tower_weights(checkpoint, "model.vision_tower.").items():
        for pattern, replacement in NAMES.items():
            name = re.sub(pattern, replacement, name)
        tensors["v." + name] = np.atleast_1d(values)
    patch = tensors["v.patch_embd.weight"]
    tensors["v.patch_embd.weight"] = patch.reshape(len(patch), PATCH, PATCH, 3).transpose(0, 3, 1, 2)
    projection = images.tower_weights(checkpoint, "model.embed_vision.")["embedding_projection.weight"]
    return tensors | {"mm.input_projection.weight": projection}


def _tower_settings(config: Any) -> Json:
    return {
        "vision.block_count": config.num_hidden_layers,
        "vision.embedding_length": config.hidden_size,
        "vision.feed_forward_length": config.intermediate_size,
        "vision.attention.head_count": config.num_attention_heads,
        "vision.attention.layer_norm_epsilon": config.rms_norm_eps,
        "vision.patch_size": PATCH,
    }


def _processor(budget: int) -> Any:
    return transformers.Gemma4ImageProcessor(patch_size=PATCH, max_soft_tokens=budget)


def _resize(budget: int, picture: Image.Image) -> Bytes:
    result = _processor(budget)(picture, do_rescale=False, return_tensors="pt")
    columns, rows = (result["image_position_ids"][0].amax(dim=0) + 1).tolist()
    patches = result["pixel_values"][0, : rows * columns].reshape(rows, columns, PATCH, PATCH, 3)
    pixels: Bytes = patches.transpose(1, 2).reshape(rows * PATCH, columns * PATCH, 3).to(torch.uint8).numpy()
    return pixels


def _make(case: Path, tower: Json, **text: Any) -> None:
    tokenizer = character_level([*gemma4.CONTROL, *MARKERS.values()])
    vocabulary = Vocabulary(tokenizer, bos="<bos>", eos="<eos>", template=TEMPLATE)
    recipe = gemma4.make_recipe(
        [SLIDING, GLOBAL, SLIDING, GLOBAL],
        **vocabulary.config(),
        vocab_size_per_layer_input=tokenizer.get_vocab_size(),
        hidden_size=32,
        intermediate_size=24,
        num_attention_heads=2,
        num_key_value_heads=1,
        head_dim=12,
        global_head_dim=24,
        sliding_window=40,
        **text,
    )
    vision = {
        "hidden_size": 24,
        "intermediate_size": 20,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "head_dim": 12,
        "patch_size": PATCH,
        "position_embedding_size": 3 * BUDGET,
        "rms_norm_eps": 0.01,
    }
    opening, closing = map(vocabulary.id, MARKERS.values())
    config = recipe.config | {"vision_config": vision | tower, "boi_token_id": opening, "eoi_token_id": closing}
    checkpoint = replace(recipe, config=config, vocabulary=vocabulary, shapers=SHAPERS).make(case)
    _processor(BUDGET).save_pretrained(checkpoint.folder)

    settings, tensors = _tower_settings(checkpoint.model.config.vision_config), _tower_tensors(checkpoint)
    sound = {name: np.ones((8, 8), np.float32) for name in ("a.blk.0.attn_q.weight", "mm.a.input_projection.weight")}
    kind = {"vision.projector_type": "gemma4v"}
    Gguf("clip", settings | kind, {"general.type": "mmproj"}, tensors | sound).write(case / "mmproj.gguf", Type.BF16)
    gemma4.write_llamacpp(checkpoint, case / "model.gguf")
    combined = gemma4.to_ollama(checkpoint)
    combined.settings |= settings
    combined.tensors |= tensors
    combined.write(case / "model-ollama.gguf", Type.F16)

    placeholder = vocabulary.id("<|image|>")
    images.record_chat(checkpoint, _processor(BUDGET), lambda rows: [opening, *[placeholder] * rows, closing], case)


def gemma4_vision(case: Path) -> None:
    _make(case, {"standardize": True}, use_bidirectional_attention="vision")
    trials = [(BUDGET, SIZES), (280, [(5, 4), (641, 479)]), (1120, [(701, 503)])]
    images.record_resizing([images.Resizing(most, partial(_resize, most), sizes) for most, sizes in trials], case)


def gemma4_e_vision(case: Path) -> None:
    _make(case, {"use_clipped_linears": True}, hidden_size_per_layer_input=6, num_kv_shared_layers=2)


CASES = {"gemma4-vision": gemma4_vision, "gemma4-e-vision": gemma4_e_vision}
