"""Choosing a Vulkan device, and keeping within its limits."""

from pathlib import Path

import pytest
from command import LLAMA, refusal, report
from gpus import PLUGINS, SANITIZED, check_logits, vulkan

ANSWER = ("run", LLAMA, "a", "--raw", "-n", 1, "--device", "vulkan:0")


def test_a_software_device_is_listed_but_never_the_default():
    devices = {device["name"]: device for device in report("devices", env=vulkan())}
    assert devices["vulkan:0"]["plugin"] == "vulkan" and "software" in devices["vulkan:0"]["description"]
    assert [device["name"] for device in report("plan", LLAMA, env=vulkan())["devices"]] == ["cpu"]
    assert SANITIZED or (PLUGINS / "backend-vulkan.so").stat().st_size < 10e6


@pytest.mark.parametrize("lack", ["driver", "loader"])
def test_what_is_missing_is_only_a_reason(lack, tmp_path):
    (tmp_path / "libvulkan.so.1").write_text("not a library")
    env = vulkan(VK_ICD_FILENAMES="/none.json") if lack == "driver" else vulkan(LD_LIBRARY_PATH=str(tmp_path))
    assert any(f"no Vulkan {lack}" in each["reason"] for each in report("devices", env=env)[0]["rejected"])
    assert f"no Vulkan {lack}" in refusal(*ANSWER, env=env)


def test_tensors_and_caches_may_exceed_an_allocation():
    limit = 16384
    assert max(tensor["bytes"] for tensor in report("show", LLAMA, "--tensors")["tensors"]) > 2 * limit
    env = vulkan(TENON_VULKAN_MOST_ALLOCATION=str(limit))
    with_staging = ("--device", "vulkan:0", "--kv-type", "f32", "-c", 1024, "-b", 1, "--batch", 1)
    check_logits("llama/model.gguf", *with_staging, env=env)
    assert "largest allocation" in refusal(*ANSWER, "-b", 512, env=env)


def test_pipelines_are_kept_and_a_damaged_cache_does_no_harm():
    words = ("llama/model.gguf", "--device", "vulkan:0", "--kv-type", "f32")
    check_logits(*words, env=vulkan(), count=1)
    (kept,) = Path("cache/tenon/vulkan").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    check_logits(*words, env=vulkan(), count=1)
    assert kept.read_bytes() == whole
