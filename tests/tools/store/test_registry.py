"""Pulling from a stand-in for Ollama's registry."""

import subprocess
from pathlib import Path

import pytest
from command import PATIENCE, TENON, output, refusal, tenon
from mock_hub import Hub
from mock_registry import LAYERS, MANIFEST, act_as_registry
from serving import Server
from stores import BLOBS, names


@pytest.fixture
def registry(monkeypatch):
    hub = Hub()
    act_as_registry(hub)
    monkeypatch.setenv("TENON_REGISTRY", hub.url)
    monkeypatch.setenv("HF_TOKEN", "secret")
    yield hub
    hub.stop()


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
