"""One list of models, over every store that holds some."""

import json
import shutil
from pathlib import Path

from command import QWEN3, ROOT, output, refusal, tenon
from mock_hub import NAME, Hub
from mock_registry import DIGESTS, LAYERS, MANIFEST
from serving import HELLO, Server
from stores import BLOBS, names


def test_ollamas_store_applies_and_is_only_read():
    store = Path("home/.ollama/models")
    for folder in ("blobs", "manifests/registry.ollama.ai/library/tiny"):
        (store / folder).mkdir(parents=True)
    (store / "manifests/registry.ollama.ai/library/tiny/1b").write_text(json.dumps(MANIFEST))
    for kind, data in LAYERS.items():
        (store / f"blobs/sha256-{DIGESTS[kind]}").write_bytes(data)
    assert "only reads" in refusal("rm", "tiny:1b")
    greedy = ("hello", "--temp", 0)
    assert output("run", "tiny:1b", *greedy) == output("run", QWEN3, *greedy, "--system", "be brief", "-n", 3)
    assert output("run", "tiny:1b", *greedy, "-n", 20) != output("run", QWEN3, *greedy, "-n", 20)
    tenon("cp", "tiny:1b", "twin")
    with Server() as server:
        for name in ("tiny:1b", "twin"):
            request = {"model": name, "messages": HELLO, "ignore_eos": True}
            assert "be brief" in server.ask("/apply-template", request)["prompt"]
            assert server.ask("/v1/chat/completions", request)["usage"]["completion_tokens"] == 3
    tenon("rm", "twin")
    assert names() == {"tiny:1b": "ollama"}


def test_the_hubs_cache_and_plain_folders(monkeypatch):
    hub = Hub()
    hub.files = {"t-Q4_0.gguf": b"same", "t-Q8_0.gguf": b"same"}
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    kept = [Path(output("pull", f"{NAME}:{quant}").strip()) for quant in ("Q4_0", "Q8_0")][1]
    hub.stop()
    shutil.copytree(QWEN3.parent / "hf", "mine/deep/folder")
    shutil.copy(QWEN3, "mine/file.gguf")
    cached = {f"{NAME}:Q4_0": "huggingface", f"{NAME}:Q8_0": "huggingface"}
    assert names("--models-dir", "mine") == cached | {"deep/folder": "folder", "file": "folder"}
    assert "only reads" in refusal("rm", "file", "--models-dir", "mine")
    tenon("rm", f"{NAME}:Q4_0")
    assert list(names()) == [f"{NAME}:Q8_0"] and kept.read_bytes() == b"same"


def test_a_store_that_release_1_0_wrote_opens():
    shutil.copytree(ROOT / "tests/abi/1.0/store", BLOBS.parent)
    shutil.copy(QWEN3, BLOBS / f"sha256-{DIGESTS['model']}")
    pointer = BLOBS.parent / "manifests/registry.ollama.ai/library/pointer/latest"
    pointer.write_text(pointer.read_text().replace("/MODEL", str(QWEN3)))
    assert names() == {"pointer:latest": "tenon", "tiny:latest": "tenon"}
    with Server() as server:
        assert "be brief" in server.ask("/apply-template", {"model": "tiny", "messages": HELLO})["prompt"]
        server.ask("/v1/completions", {"model": "pointer", "prompt": "a", "max_tokens": 1})
