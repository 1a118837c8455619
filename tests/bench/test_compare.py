"""bench/compare.py, against stand-ins that print fixed speeds."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "bench" / "compare.py"


def program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def printing(report):
    return f"echo '{json.dumps(report)}'"


def llama_bench(prompt_samples, generation_samples):
    return printing(
        [
            {"n_prompt": 512, "n_gen": 0, "samples_ts": prompt_samples},
            {"n_prompt": 0, "n_gen": 128, "samples_ts": generation_samples},
        ]
    )


def compare(tmp_path, *arguments):
    tenon = program(tmp_path / "tenon", printing({"pp_tps": 300, "tg_tps": 45}))
    command = [sys.executable, SCRIPT, "--tenon", tenon, *arguments, "tiny-0.6b.gguf"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_each_ratio_is_to_the_best_repeat_of_the_best_peer(tmp_path):
    plain, repacked = llama_bench([90, 100], [30, 20]), llama_bench([200, 150], [25, 24])
    ik = program(tmp_path / "ik", f'case "$*" in *"-rtr 1"*) {repacked};; *) {plain};; esac')
    llama_cpp = program(tmp_path / "llama", llama_bench([120], [50]))
    result = compare(tmp_path, "--ik", ik, "--llama-cpp", llama_cpp)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[2:] == [
        "| Model | tenon | llama.cpp | ik_llama.cpp | tenon over the best peer |",
        "| --- | --- | --- | --- | --- |",
        "| tiny-0.6b | 300.0 / 45.0 | 120.0 / 50.0 | 200.0 / 30.0 | 1.50× / 0.90× |",
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [("echo no such model >&2; exit 3", "status 3:\nno such model"), ("echo []", "no report"), ("echo", "no report")],
)
def test_a_failed_peer_gives_its_reason_and_no_ratio(tmp_path, body, message):
    result = compare(tmp_path, "--ik", program(tmp_path / "ik", body))
    assert result.returncode == 1
    assert message in result.stderr
    assert "×" not in result.stdout


def test_a_peer_is_required(tmp_path):
    result = compare(tmp_path)
    assert result.returncode == 2
    assert "name a peer" in result.stderr
