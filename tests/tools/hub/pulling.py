"""What the tests of `tenon pull` put on a hub, and how they look at what arrives."""

import random
from pathlib import Path

from command import MODELS, output
from mock_hub import NAME

WEIGHTS = random.Random(1).randbytes(300_000)
GGUF = "Tiny-Q4_K_M.gguf"
FOLDER = {
    "config.json": b"{}",
    "generation_config.json": b"",
    "tokenizer.json": b"{ }",
    "tokenizer_config.json": b"{  }",
    "chat_template.jinja": b"{{ messages }}",
    "model.safetensors": WEIGHTS,
}


def pull(name=NAME):
    return Path(output("pull", name).removesuffix("\n"))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def model_files(case):
    return contents(MODELS / case / "hf")
