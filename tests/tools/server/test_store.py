"""One list of models, and pulling from a stand-in for Ollama's registry."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from command import PATIENCE, QWEN3, ROOT, TENON, output, refusal, report, tenon
from mock_hub import NAME, Hub
from mock_registry import DIGESTS, LAYERS, MANIFEST, act_as_registry
from serving import HELLO, Server

BLOBS = Path("home/.local/share/tenon/models/blobs")


@pytest.fixture
def registry(monkeypatch):
    hub = Hub()
    act_as_registry(hub)
    monkeypatch.setenv("TENON_REGISTRY", hub.url)
    monkeypatch.setenv("HF_TOKEN", "secret")
    yield hub
    hub.stop()


def names(*words):
    return {model["name"]: model["store"] for model in report("list", *words)}


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cut_pull_resumes_and_names_share_blobs(registry, ranges):
    registry.ranges, registry.mishaps = ranges, ["cut"]
    assert Path(output("pull", "tiny").strip()).read_bytes() == LAYERS["model"]
    tenon("cp", "tiny", "me/other:v1")
    tenon("rm", "tiny")
    assert names() == {"me/other:v1": "tenon"}
    tenon("run", "me/other:v1", "a", "-n", 1)
    tenon("rm", "me/other:v1")
    assert not list(BLOBS.iterdir())


def test_a_stalled_pull_resumes(registry, monkeypatch):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    registry.mishaps = ["stall"]
    assert Path(output("pull", "tiny").strip()).read_bytes() == LAYERS["model"]


def test_two_pulls_at_once_both_get_the_model(registry):
    registry.mishaps = ["stall"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TENON, "pull", "tiny"], **options) as first:
        assert registry.stalled.wait(PATIENCE)
        with subprocess.Popen([TENON, "pull", "tiny"], **options) as second:
            notice = second.stderr.readline()
            listed_meanwhile = names()
            registry.release.set()
            (path,) = {process.communicate(timeout=PATIENCE)[0] for process in (first, second)}
    assert "waiting" in notice and listed_meanwhile == {}
    assert Path(path.strip()).read_bytes() == LAYERS["model"]


def test_a_corrupt_blob_or_a_hostile_manifest_gives_no_model(registry):
    registry.mishaps = ["corrupt"]
    assert "damaged" in refusal("pull", "tiny")
    registry.manifest = {"layers": [MANIFEST["layers"][0] | {"digest": "sha256:../../x"}]}
    assert "digest" in refusal("pull", "tiny")
    assert "no public model" in refusal("pull", "absent")
    assert "not the name" in refusal("pull", "../x")
    assert names() == {}


def test_pull_copy_and_delete_over_http(registry):
    with Server() as server:
        assert server.lines("/api/pull", {"model": "tiny"})[-1] == {"status": "success"}
        assert "no public model" in server.lines("/api/pull", {"model": "absent"})[-1]["error"]
        server.ask("/api/copy", {"source": "tiny", "destination": "twin"})
        server.ask("/api/delete", {"model": "tiny"}, method="DELETE")
        server.ask("/api/delete", {"model": "tiny"}, 404, method="DELETE")
        assert [model["name"] for model in server.ask("/api/tags")["models"]] == ["twin:latest"]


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
