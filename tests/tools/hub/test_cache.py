"""The cache that tenon shares with Hugging Face's library."""

import json
from pathlib import Path

import pytest
from command import refusal, report, tenon
from mock_hub import COMMIT, NAME, digest
from pulling import FOLDER, GGUF, WEIGHTS, contents, model_files, pull


def fill_like_huggingface_hub(cache, files):
    for folder in ("blobs", "refs", f"snapshots/{COMMIT}"):
        (cache / folder).mkdir(parents=True)
    (cache / "refs/main").write_text(COMMIT)
    for name, data in files.items():
        (cache / "blobs" / digest(name, data)).write_bytes(data)
        (cache / "snapshots" / COMMIT / name).symlink_to(f"../../blobs/{digest(name, data)}")


@pytest.mark.parametrize(
    ("variable", "below"), [("HF_HUB_CACHE", ""), ("HF_HOME", "hub"), ("XDG_CACHE_HOME", "huggingface/hub")]
)
def test_cache_variables(hub, monkeypatch, tmp_path, variable, below):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "last"))
    monkeypatch.setenv(variable, str(tmp_path / "chosen"))
    assert pull().parents[3] == tmp_path / "chosen" / below


def test_complete_cache_of_another_program_needs_no_network(hub, cache):
    fill_like_huggingface_hub(cache, model_files("qwen3"))
    assert report("show", NAME)["tensors"]
    assert hub.requests == []


@pytest.mark.parametrize("absent", ["model.safetensors", "tokenizer.json", "chat_template.jinja"])
def test_partial_cache_of_another_program_is_completed(hub, cache, absent):
    hub.files = model_files("qwen3")
    fill_like_huggingface_hub(cache, {name: data for name, data in hub.files.items() if name != absent})
    tenon("show", NAME)
    assert hub.downloads() == [absent]


def test_pull_follows_a_new_commit_and_mends_a_damaged_blob(hub):
    hub.files = dict(FOLDER)
    (pull() / "model.safetensors").write_bytes(WEIGHTS[::-1])
    hub.commit, hub.files["config.json"], hub.requests = "d1" * 20, b"{ \n}", []
    snapshot = pull()
    assert (snapshot.name, contents(snapshot)) == (hub.commit, hub.files)
    assert hub.downloads() == ["config.json", "model.safetensors"]


def test_cached_copy_serves_while_the_hub_is_down(hub):
    path = pull()
    hub.refusal = (503, {})
    result = tenon("pull", NAME)
    assert result.stdout.decode() == f"{path}\n"
    assert "503" in result.messages and "using the cached copy" in result.messages


def test_offline_mode(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "true")
    assert "HF_HUB_OFFLINE" in refusal("run", NAME, "Hi")
    assert hub.requests == []


def test_names_from_the_server_stay_inside_the_cache(hub, cache, tmp_path):
    hub.files = {"../../../../escape-Q4_K_M.gguf": b"1", f"{tmp_path}/escape-Q4_K_M.gguf": b"2", "README.md": b""}
    assert "neither" in refusal("pull", NAME)

    index = json.dumps({"weight_map": {"w": "../../../escape.safetensors"}}).encode()
    hub.files = {"config.json": b"{}", "model.safetensors.index.json": index, "../../../escape.safetensors": b"3"}
    assert "outside" in refusal("pull", NAME)

    hub.files, hub.commit = {GGUF: WEIGHTS}, "../../../escape"
    assert "commit" in refusal("pull", NAME)

    hub.commit, hub.etag = COMMIT, lambda *_: "../../../escape"
    assert "not verified" in tenon("pull", NAME).messages
    assert (cache / "blobs" / digest(GGUF, WEIGHTS)).read_bytes() == WEIGHTS
    assert list(tmp_path.rglob("*escape*")) == []


def test_cache_that_cannot_be_made(hub, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("HF_HOME", "file")
    assert "HF_HUB_CACHE" in refusal("pull", NAME)
