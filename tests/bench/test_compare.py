"""bench/compare.py, against stand-ins that print fixed speeds."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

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


def answering(answers):
    """A script that runs the first command whose key is among its arguments, and fails if none is."""
    return f'case "$*" in {"".join(f"*{key!r}*) {command};; " for key, command in answers.items())}*) exit 9;; esac'


def compare(tmp_path, *arguments, tenon=None):
    tenon = program(tmp_path / "tenon", tenon or printing({"pp_tps": 300, "tg_tps": 45}))
    model = tmp_path / "tiny-0.6b.gguf"
    model.write_bytes(bytes(1 << 20))
    command = [sys.executable, SCRIPT, "--tenon", tenon, *arguments, model.name]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)


def last_row(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.strip().splitlines()[-1].strip("| ").split(" | ")


def test_each_ratio_is_to_the_best_repeat_of_the_best_peer(tmp_path):
    plain, repacked = llama_bench([90, 100], [30, 20]), llama_bench([200, 150], [25, 24])
    ik = program(tmp_path / "ik", f'case "$*" in *"-rtr 1"*) {repacked};; *) {plain};; esac')
    llama_cpp = program(tmp_path / "llama", llama_bench([120], [50]))
    result = compare(tmp_path, "--ik", ik, "--llama-cpp", llama_cpp)
    assert result.returncode == 0, result.stderr
    assert result.stdout.strip().splitlines()[2:] == [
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


def test_a_peer_finds_the_model_and_leaves_no_log_behind(tmp_path):
    finds_the_model = 'for word; do :; done; test -f "$word" || exit 9'
    program(tmp_path / "ik", f"{finds_the_model}; echo started >llama.log; {llama_bench([100], [30])}")
    last_row(compare(tmp_path, "--ik", "./ik"))
    assert not (tmp_path / "llama.log").exists()


def test_a_peer_is_required(tmp_path):
    result = compare(tmp_path)
    assert result.returncode == 2
    assert "name a peer" in result.stderr


def test_each_peer_is_asked_for_depth_in_its_own_way(tmp_path):
    at_depth = printing([{"n_prompt": 64, "n_gen": 8, "samples_ts": [10, 15]}])
    ik = program(tmp_path / "ik", answering({"-gp 64,8": at_depth}))
    llama_cpp = program(tmp_path / "llama", answering({"-d 64": llama_bench([999], [9])}))
    tenon = answering({"-d 64": printing({"pp_tps": None, "tg_tps": 30})})
    arguments = ["--measure", "depth", "-d", "64", "-n", "8", "--ik", ik, "--llama-cpp", llama_cpp]
    assert last_row(compare(tmp_path, *arguments, tenon=tenon)) == ["tiny-0.6b", "30.0", "9.0", "15.0", "2.00×"]


def test_several_sequences_are_held_to_the_generation_column(tmp_path):
    table = "loading\n| B | S_PP t/s | S_TG t/s | S t/s |\n|--|--|--|--|\n| 8 | 500 | 60 | 99 |\n| 8 | 500 | 80 | 99 |"
    program(tmp_path / "llama-batched-bench", answering({"-npl 8,8,8": f"echo '{table}' >&2"}))
    tenon = answering({"--parallel 8": printing({"tg_tps": 120})})
    result = compare(tmp_path, "--measure", "parallel", "--ik", tmp_path / "llama-bench", tenon=tenon)
    assert last_row(result) == ["tiny-0.6b", "120.0", "80.0", "1.50×"]


def test_peak_memory_is_each_programs_own(tmp_path):
    hungry = program(tmp_path / "ik", f"exec {sys.executable} -c 'b\"x\" * (200 << 20)'")
    _, ours, theirs, *_ = last_row(compare(tmp_path, "--measure", "memory", "--ik", hungry))
    assert int(ours) < 100
    assert 200 <= int(theirs) < 300


def test_the_first_token_takes_the_whole_life_of_a_process(tmp_path):
    slow = program(tmp_path / "ik", "sleep 0.3")
    assert float(last_row(compare(tmp_path, "--measure", "first-token", "--rounds", "1", "--ik", slow))[2]) >= 0.3


def test_bandwidth_counts_only_the_weights_that_a_token_reads(tmp_path):
    megabytes = {"token_embd": 500, "per_layer_token_embd": 700, "output": 100, "blk.0.ffn_up_exps": 800}
    shown = {
        "architecture": "toy",
        "metadata": {"toy.expert_count": 16, "toy.expert_used_count": 2},
        "tensors": [{"name": f"{name}.weight", "bytes": size * 10**6} for name, size in megabytes.items()],
    }
    tenon = answering({"--tensors": printing(shown), "-p 512": printing({"pp_tps": 300, "tg_tps": 45})})
    ceilings = program(tmp_path / "ceilings", printing({"set": "avx2", "read_gb_per_s": 10, "int8_g_per_s": 300}))
    ik = program(tmp_path / "ik", llama_bench([100], [30]))
    assert last_row(compare(tmp_path, "--ik", ik, "--ceilings", ceilings, tenon=tenon))[-1] == "90%, 60%"


def test_the_bars_of_the_chart_are_in_proportion(tmp_path):
    ik = program(tmp_path / "ik", llama_bench([100], [90]))
    last_row(compare(tmp_path, "--ik", ik, "--chart", tmp_path / "chart.svg"))
    bars = ElementTree.parse(tmp_path / "chart.svg").findall("{*}rect")[-4:]
    our_prompt, their_prompt, our_generation, their_generation = (float(bar.get("width")) for bar in bars)
    assert (our_prompt / their_prompt, our_generation / their_generation) == (3, 0.5)
