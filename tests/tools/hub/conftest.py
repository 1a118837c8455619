"""A hub with one GGUF file, and its folder in the cache."""

import pytest
from mock_hub import Hub
from pulling import GGUF, WEIGHTS


@pytest.fixture
def start_hub():
    hubs = []

    def start(**options):
        hubs.append(Hub(**options))
        hubs[-1].files = {GGUF: WEIGHTS}
        return hubs[-1]

    yield start
    for hub in hubs:
        hub.stop()


@pytest.fixture
def hub(start_hub, monkeypatch):
    hub = start_hub()
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", hub.url + "/")
    return hub


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "home/.cache/huggingface/hub/models--owner--Tiny-GGUF"
