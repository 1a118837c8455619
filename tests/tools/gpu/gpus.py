"""Puts emulated and software GPUs before the built command."""

import json
import os
import platform
from pathlib import Path

import pytest
from command import BUILD, MODELS, floats, id_list, tenon

PLUGINS = BUILD / "tests" / "gpu-plugins"
EMULATOR = BUILD / "tests" / "cuda-emu"
LAVAPIPE = Path(f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json")
SANITIZED = "TENON_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()

# Of max |difference| / max |logit|.
F32_BOUND = 1e-4
F16_CACHE_BOUND = 5e-3
QUANTISED_BOUND = 6e-2


def with_plugins(*names, **variables):
    folder = Path("plugins-" + "-".join(names)).absolute()
    if not folder.exists():
        folder.mkdir()
        for name in names:
            if not (PLUGINS / f"backend-{name}.so").exists():
                pytest.skip(f"backend-{name}.so is not built")
            (folder / f"backend-{name}.so").symlink_to(PLUGINS / f"backend-{name}.so")
    cache = Path("cache").absolute()
    return {**os.environ, "TENON_PLUGIN_PATH": str(folder), "XDG_CACHE_HOME": str(cache), **variables}


def cuda(driver=13000, sm=80, plugins=("cuda13",), **settings):
    """`settings` are the emulator's, in lower case and without CUDA_EMU_."""
    settings |= {"driver": driver, "sm": sm, "report": Path("emulator.jsonl").absolute()}
    variables = {f"CUDA_EMU_{name.upper()}": str(value) for name, value in settings.items()}
    return with_plugins(*plugins, LD_LIBRARY_PATH=str(EMULATOR), **variables)


def vulkan(plugins=("vulkan",), **variables):
    if not LAVAPIPE.exists():
        pytest.skip("there is no lavapipe")
    # The driver leaks.
    usual = {"VK_ICD_FILENAMES": str(LAVAPIPE), "ASAN_OPTIONS": "exitcode=99:detect_leaks=0", "GALLIVM_PERF": "nopt"}
    return with_plugins(*plugins, **(usual | variables))


def emulator_report():
    """Of the command's latest run, without its probes."""
    reports = map(json.loads, Path("emulator.jsonl").read_text().splitlines())
    return [report for report in reports if report["program"] == "tenon"][-1]


def check_logits(model, *words, env, bound=F32_BOUND, count=None):
    """Against transformers' logits for the first `count` ids. A node on the host would leave a notice."""
    folder = (MODELS / model).parent
    ids = (folder / "ids.txt").read_text().replace(",", " ").split()
    expected = floats((folder / "logits.f32").read_bytes())
    result = tenon("logits", MODELS / model, "--ids", id_list(ids[:count]), "-o", "-", *words, env=env)
    assert result.messages == ""
    ours = floats(result.stdout)
    assert len(ours) == len(expected) // len(ids) * len(ids[:count])
    assert max(abs(a - b) for a, b in zip(ours, expected, strict=False)) <= bound * max(map(abs, expected))
