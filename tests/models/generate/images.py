"""What the cases with an image encoder share: pictures made from a formula, a chat, and transformers' results."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from .checkpoint import Checkpoint
from .common import Bytes, Floats, Json, write_json

Size = tuple[int, int]  # width, height

# One shrinks and one grows.
CHAT_SIZES: list[Size] = [(211, 137), (17, 29)]
CHAT: list[Json] = [
    {"role": "system", "content": "tests the fit"},
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": " the joint "}]},
    {"role": "assistant", "content": "is tight"},
    {
        "role": "user",
        "content": [{"type": "text", "text": "and "}, {"type": "image"}, {"type": "text", "text": "in the other"}],
    },
]
LOGIT_ROWS = 8


def picture(size: Size) -> Image.Image:
    """Sharp enough that resampling overshoots. tests/core/engine/images/rig.c draws the same."""
    y, x, channel = np.indices((size[1], size[0], 3))
    return Image.fromarray((((7 * x + 13 * y + 85 * channel) ^ (x * y // 8)) % 256).astype(np.uint8))


def content_macro(image: str, text_filter: str) -> str:
    """Jinja for a message's content, be it a string or parts."""
    return (
        "{% macro words(content) %}{% if content is string %}{{ content }}{% else %}{% for part in content %}"
        f"{{{{ '{image}' if part.type == 'image' else part.text{text_filter} }}}}"
        "{% endfor %}{% endif %}{% endmacro %}"
    )


def tower_weights(checkpoint: Checkpoint, prefix: str) -> dict[str, Floats]:
    weights = checkpoint.model.state_dict().items()
    return {name.removeprefix(prefix): tensor.numpy() for name, tensor in weights if name.startswith(prefix)}


def record_chat(checkpoint: Checkpoint, processor: Any, expand: Callable[[int], list[int]], case: Path) -> None:
    """`expand` gives the ids that replace the placeholder of an image with so many rows."""
    model = checkpoint.model
    inputs = dict(processor([picture(size) for size in CHAT_SIZES], return_tensors="pt"))
    inputs.pop("num_soft_tokens_per_image", None)
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(checkpoint.folder)
    text = str(tokenizer.apply_chat_template(CHAT, add_generation_prompt=True, tokenize=False))
    with torch.no_grad():
        rows = list(model.model.get_image_features(**inputs, return_dict=True).pooler_output)
        counts = iter(len(image) for image in rows)
        ids: list[int] = []
        for token in tokenizer.encode(text, add_special_tokens=False):
            ids += expand(next(counts)) if token == model.config.image_token_id else [token]
        input_ids = torch.tensor([ids])
        kinds = (input_ids == model.config.image_token_id).long()
        logits = model(input_ids=input_ids, mm_token_type_ids=kinds, use_cache=False, **inputs).logits[0]

    write_json(case / "image-chat.json", {"messages": CHAT})
    (case / "image-ids.txt").write_text(",".join(map(str, ids)) + "\n", encoding="ascii")
    torch.cat(rows).numpy().astype("<f4").tofile(case / "image-embeddings.f32")
    logits[-LOGIT_ROWS:].numpy().astype("<f4").tofile(case / "image-logits.f32")


@dataclass(frozen=True)
class Resizing:
    """A processor whose images have at most `most_tokens`, and the sizes to try it on."""

    most_tokens: int
    resize: Callable[[Image.Image], Bytes]
    sizes: Sequence[Size]


def record_resizing(trials: Sequence[Resizing], case: Path) -> None:
    lines = []
    for trial in trials:
        for width, height in trial.sizes:
            pixels = trial.resize(picture((width, height)))
            digest = hashlib.sha256(pixels.tobytes()).hexdigest()[:8]
            lines.append(f"{trial.most_tokens} {width} {height} {pixels.shape[1]} {pixels.shape[0]} 0x{digest}\n")
    (case / "resized.txt").write_text("".join(lines), encoding="ascii")
