"""Makes and changes safetensors folders."""

import json
import math
import random
import shutil
from array import array
from pathlib import Path

from command import MODELS


def read_tensors(path):
    """By name: (dtype, shape, bytes)."""
    data = Path(path).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    entries = {name: entry for name, entry in json.loads(data[8:start]).items() if name != "__metadata__"}
    return {
        name: (entry["dtype"], entry["shape"], data[start:][slice(*entry["data_offsets"])])
        for name, entry in entries.items()
    }


def write_tensors(path, tensors):
    entries, offset = {}, 0
    for name, (dtype, shape, data) in tensors.items():
        entries[name] = {"dtype": dtype, "shape": shape, "data_offsets": [offset, offset + len(data)]}
        offset += len(data)
    header = json.dumps(entries).encode()
    Path(path).write_bytes(len(header).to_bytes(8, "little") + header + b"".join(data for *_, data in tensors.values()))


def change_tensors(folder, change):
    """`change` edits the tensors of the folder's one file in place."""
    (path,) = Path(folder).glob("*.safetensors")
    tensors = read_tensors(path)
    change(tensors)
    write_tensors(path, tensors)
    return folder


def change_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def overwrite(name, offset, data):
    def change(tensors):
        dtype, shape, old = tensors[name]
        tensors[name] = (dtype, shape, old[:offset] + data + old[offset + len(data) :])

    return change


def copy_of(relative, name="copy"):
    return shutil.copytree(MODELS / relative, Path(name).absolute())


def wide_llama(layers=2):
    """Random F32 weights, in rows that are whole blocks of every type."""
    folder = copy_of("llama/hf", "wide")
    width, tokens = 256, json.loads((folder / "config.json").read_text())["vocab_size"]
    sizes = {"hidden_size": width, "intermediate_size": width, "num_hidden_layers": layers}
    change_json(folder / "config.json", **sizes, num_attention_heads=8, num_key_value_heads=2, head_dim=32)
    shapes = {"model.embed_tokens": [tokens, width], "lm_head": [tokens, width], "model.norm": [width]}
    for layer in range(layers):
        parts = dict.fromkeys(["input_layernorm", "post_attention_layernorm"], [width])
        parts |= {f"self_attn.{part}_proj": [width if part in "qo" else 64, width] for part in "qkvo"}
        parts |= {f"mlp.{part}_proj": [width, width] for part in ("gate", "up", "down")}
        shapes |= {f"model.layers.{layer}.{part}": shape for part, shape in parts.items()}

    chance = random.Random(1)
    noise = array("f", (chance.gauss(0, 1 / 16) for _ in range(2 * tokens * width)))
    tensors = {}
    for name, shape in shapes.items():
        start = chance.randrange(tokens * width)
        numbers = noise[start : start + math.prod(shape)]
        numbers = array("f", (1 + 4 * x for x in numbers)) if len(shape) == 1 else numbers
        tensors[f"{name}.weight"] = ("F32", shape, numbers.tobytes())
    write_tensors(folder / "model.safetensors", tensors)
    return folder
