import json
import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("command", "terminal")

from checkpoints import change_tensors, copy_of  # noqa: E402

LLAMA_CPP = os.environ.get("TENON_LLAMA_CPP")
SETTINGS = ("HF_", "HUGGING", "XDG_", "TENON_", "SSL_", "LC_", "MODEL_", "OLLAMA_")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the user's cache, token, proxy or plugins, and none reaches a hub that it did not start."""
    for name in list(os.environ):
        if name.startswith(SETTINGS) or name.upper().endswith(("_PROXY", "_CA_BUNDLE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("LANG", "C")
    monkeypatch.setenv("TERM", "xterm")
    # A sanitizer's finding must not pass for a refusal.
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99")
    monkeypatch.setenv("UBSAN_OPTIONS", "exitcode=99")
    monkeypatch.setenv("TSAN_OPTIONS", "exitcode=99:halt_on_error=1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def llama_cpp():
    if not LLAMA_CPP:
        pytest.skip("TENON_LLAMA_CPP does not name a folder with llama.cpp's programs")
    return Path(LLAMA_CPP)


@pytest.fixture
def parrot():
    """Makes a model that never stops: its logits are all equal, so at temperature 0 it repeats its first token."""

    def clear_the_last_norm(tensors):
        dtype, shape, data = tensors["model.norm.weight"]
        tensors["model.norm.weight"] = (dtype, shape, bytes(len(data)))

    def make(token):
        folder = change_tensors(copy_of("qwen3/hf", "parrot"), clear_the_last_norm)
        tokenizer = json.loads((folder / "tokenizer.json").read_text())
        vocabulary = tokenizer["model"]["vocab"]
        first = min(vocabulary, key=vocabulary.get)
        vocabulary[first], vocabulary[token] = vocabulary[token], vocabulary[first]
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        return folder

    return make
