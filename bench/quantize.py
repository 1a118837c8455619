#!/usr/bin/env python3
"""Quantises a GGUF file with tenon and with llama-quantize, and compares size, time and KL divergence. Needs numpy."""

import argparse
import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MIXES = "Q8_0 Q6_K Q5_K_M Q5_K_S Q5_1 Q5_0 Q4_K_M Q4_K_S Q4_1 Q4_0 IQ4_NL IQ4_XS Q3_K_L Q3_K_M Q3_K_S Q2_K"
WINDOW = 512


class Outcome(NamedTuple):
    size: int
    seconds: float
    divergence: float


def run(*words: object) -> bytes:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout


def log_probabilities(tenon: Path, model: Path, ids: list[int]) -> NDArray[np.float32]:
    raw = run(tenon, "logits", model, "--ids", ",".join(map(str, ids)), "-o", "-", "--device", "cpu")
    logits = np.frombuffer(raw, np.float32).reshape(len(ids), -1)
    shifted = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)), np.float32)


class Judge:
    """tenon runs every file, so only the weights differ."""

    def __init__(self, options: argparse.Namespace) -> None:
        ids = json.loads(run(options.tenon, "tokenize", options.model, "-f", options.text))[: options.tokens]
        self.tenon = options.tenon
        self.windows = [ids[start : start + WINDOW] for start in range(0, len(ids), WINDOW)]
        self.truths = [log_probabilities(self.tenon, options.model, window) for window in self.windows]

    def measure(self, output: Path, *command: object) -> Outcome:
        output.unlink(missing_ok=True)
        start = time.monotonic()
        run(*command)
        seconds = time.monotonic() - start
        total = 0.0
        for window, truth in zip(self.windows, self.truths, strict=True):
            total += float((np.exp(truth) * (truth - log_probabilities(self.tenon, output, window))).sum())
        return Outcome(output.stat().st_size, seconds, total / sum(map(len, self.windows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="in F32, F16 or BF16")
    parser.add_argument("text", type=Path)
    parser.add_argument("--llama-quantize", type=shlex.split, required=True, metavar="COMMAND")
    parser.add_argument("--tenon", type=Path, default=Path(__file__).parents[1] / "build/bin/tenon")
    parser.add_argument("--imatrix", type=Path)
    parser.add_argument("--mixes", type=str.split, default=MIXES.split())
    parser.add_argument("--tokens", type=int, default=4096)
    parser.add_argument("-t", "--threads", type=int, default=2)
    options = parser.parse_args()

    judge = Judge(options)
    shared = ["--imatrix", options.imatrix] if options.imatrix else []
    print("| Mix | Size ratio | KL, tenon | KL, llama-quantize | KL ratio | Speed ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.gguf")
        for mix in options.mixes:
            words = (*shared, options.model, output, mix)
            own = judge.measure(output, options.tenon, "quantize", *words, "-t", options.threads)
            peer = judge.measure(output, *options.llama_quantize, *words, options.threads)
            print(
                f"| {mix} | {own.size / peer.size:.3f} | {own.divergence:.5f} | {peer.divergence:.5f} "
                f"| {own.divergence / peer.divergence:.2f} | {peer.seconds / own.seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
