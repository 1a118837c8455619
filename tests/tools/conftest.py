import json
import os
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("command")
LLAMA_CPP = os.environ.get("TENON_LLAMA_CPP")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the user's cache, token, proxy or plugins, and none reaches a hub that it did not start."""
    for name in list(os.environ):
        if name.startswith(
            ("HF_", "HUGGING", "XDG_", "TENON_", "SSL_", "LC_", "MODEL_", "OLLAMA_")
        ) or name.upper().endswith(("_PROXY", "_CA_BUNDLE")):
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
def parrot(tmp_path):
    """Makes a model that never stops: its logits are all equal, so at temperature 0 it repeats its first token."""

    def make(token):
        folder = shutil.copytree(Path(__file__).parents[1] / "models/qwen3/hf", tmp_path / "parrot")
        weights = bytearray((folder / "model.safetensors").read_bytes())
        data_start = 8 + int.from_bytes(weights[:8], "little")
        start, end = json.loads(weights[8:data_start])["model.norm.weight"]["data_offsets"]
        weights[data_start + start : data_start + end] = bytes(end - start)
        (folder / "model.safetensors").write_bytes(weights)

        tokenizer = json.loads((folder / "tokenizer.json").read_text())
        vocabulary = tokenizer["model"]["vocab"]
        first = min(vocabulary, key=vocabulary.get)
        vocabulary[first], vocabulary[token] = vocabulary[token], vocabulary[first]
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        return folder

    return make
