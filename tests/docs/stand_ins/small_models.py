#!/usr/bin/env python3
"""bench/models.py, with one small model in place of its gigabytes."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "bench"))

import models  # noqa: E402


def small() -> models.Model:
    sizes = models.Sizes(layers=1, width=256, hidden=256, heads=2, cached_heads=1, head=32, tokens=320)
    return models.dense("llama", sizes, "Q4_0")


models.MODELS = {"small": small}
models.LARGE_MODELS = dict.fromkeys(models.LARGE_MODELS, small)
models.main()
