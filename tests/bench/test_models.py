"""bench/models.py, on small sizes of each kind of model."""

import array
import math
import statistics
import subprocess
import sys

import pytest
from command import ROOT, tenon

BENCH = ROOT / "bench"
sys.path.insert(0, str(BENCH))

import models  # noqa: E402

SIZES = models.Sizes(layers=2, width=256, hidden=256, heads=2, cached_heads=1, head=128, tokens=320)
SAMPLES = {
    "qwen3": lambda: models.dense("qwen3", SIZES, "Q4_K"),
    "llama": lambda: models.dense("llama", SIZES, "Q4_0"),
    "gptoss": lambda: models.gptoss(SIZES, 8),
    "gemma4": lambda: models.gemma4(models.Sizes(10, 256, 256, 2, 1, 256, 320), 5, 128),
    "qwen35moe": lambda: models.qwen35moe(models.Sizes(4, 256, 256, 2, 1, 256, 320), 16),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_tenon_takes_every_tensor_and_gives_logits_of_a_usual_size(tmp_path, name):
    path, output = tmp_path / "model.gguf", tmp_path / "logits"
    SAMPLES[name]().write(path)
    assert tenon("logits", path, "--ids", "1,2,3", "-o", output, "--device", "cpu").messages == ""
    logits = array.array("f", output.read_bytes())
    assert len(logits) == 3 * 320
    assert all(map(math.isfinite, logits))
    assert 0.7 < statistics.stdev(logits) < 1.4


def test_an_unknown_name_is_refused_before_anything_is_written(tmp_path):
    command = [sys.executable, BENCH / "models.py", tmp_path / "models", "llama-1b-q4_0", "llama-2b"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "no model is named llama-2b" in result.stderr
    assert not (tmp_path / "models").exists()
