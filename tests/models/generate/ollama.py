"""Habits of Ollama's converter that several families share."""

from collections.abc import Sequence

import numpy as np

from .convert import TokenType
from .gguf_file import Gguf


def adapt_tokenizer(file: Gguf, stops: Sequence[str]) -> None:
    """The first of `stops` becomes the EOS. The template goes, since Ollama keeps its own beside the file."""
    tokens = file.metadata["tokenizer.ggml.tokens"]
    stop_ids = [tokens.index(stop) for stop in stops]
    file.metadata["tokenizer.ggml.eos_token_id"] = stop_ids[0]
    file.metadata["tokenizer.ggml.eos_token_ids"] = stop_ids
    file.metadata["tokenizer.ggml.scores"] = [float(index) for index in range(len(tokens))]
    file.metadata.pop("tokenizer.chat_template", None)
    retype_tokens(file, TokenType.UNUSED, TokenType.USER_DEFINED)


def retype_tokens(file: Gguf, old: TokenType, new: TokenType) -> None:
    key = "tokenizer.ggml.token_type"
    file.metadata[key] = [new if kind == old else kind for kind in file.metadata[key]]


def add_bystanders(file: Gguf, names: Sequence[str]) -> None:
    """Stand-ins for the encoders and drafts that share the file, which a text model must pass over."""
    file.tensors |= {name: np.ones((8, 8), np.float32) for name in names}
