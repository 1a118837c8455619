#!/usr/bin/env python3
"""Times tenon and its peers in turn on the same model files, and prints a Markdown table of the ratios."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Speed(NamedTuple):
    """In tokens a second."""

    prompt: float
    generation: float


class Contender(NamedTuple):
    name: str
    command: list[str]  # the model's path goes last
    read_speed: Callable[[Any], Speed]


class RunFailed(Exception):
    pass


def read_tenon(report: Any) -> Speed:
    return Speed(float(report["pp_tps"]), float(report["tg_tps"]))


def read_llama_bench(report: Any) -> Speed:
    """The best repeat of each test, as tenon reports it, rather than the mean."""
    return Speed(
        max(float(sample) for test in report if test["n_gen"] == 0 for sample in test["samples_ts"]),
        max(float(sample) for test in report if test["n_prompt"] == 0 for sample in test["samples_ts"]),
    )


def list_contenders(options: argparse.Namespace) -> list[Contender]:
    """tenon comes first. Contenders that share a name are one peer with different settings."""
    work = f"-p {options.prompt} -n {options.generate} -r {options.repeats} -t {options.threads}".split()
    contenders = [Contender("tenon", [options.tenon, "bench", *work, "--device", "cpu", "--json"], read_tenon)]
    peers: list[tuple[str, str, list[list[str]]]] = [
        ("llama.cpp", options.llama_cpp, [[]]),
        ("ik_llama.cpp", options.ik, [["-rtr", "0"], ["-rtr", "1"]]),
    ]
    for name, program, variants in peers:
        for variant in variants if program else []:
            command = [program, *work, *variant, "-ngl", "0", "-o", "json", "-m"]
            contenders.append(Contender(name, command, read_llama_bench))
    return contenders


def run(contender: Contender, model: Path) -> Speed:
    command = [*contender.command, str(model)]
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise RunFailed(f"cannot run {command[0]}: {error.strerror}") from error
    if result.returncode != 0:
        raise RunFailed(f"{shlex.join(command)} exited with status {result.returncode}:\n{result.stderr[-2000:]}")
    try:
        speed = contender.read_speed(json.loads(result.stdout))
    except (KeyError, TypeError, ValueError) as error:
        raise RunFailed(f"{shlex.join(command)} printed no report of both speeds: {error!r}") from error
    print(f"{shlex.join(command)}: {format_speed(speed)}", file=sys.stderr)
    return speed


def best_of(speeds: list[Speed]) -> Speed:
    return Speed(max(speed.prompt for speed in speeds), max(speed.generation for speed in speeds))


def measure(contenders: list[Contender], model: Path, rounds: int) -> dict[str, Speed]:
    """Takes turns, so that a slow spell of the machine falls on everyone."""
    speeds: dict[str, list[Speed]] = {contender.name: [] for contender in contenders}
    for _ in range(rounds):
        for contender in contenders:
            speeds[contender.name].append(run(contender, model))
    return {name: best_of(runs) for name, runs in speeds.items()}


def format_speed(speed: Speed) -> str:
    return f"{speed.prompt:.1f} / {speed.generation:.1f}"


def print_cells(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_row(model: Path, speeds: dict[str, Speed]) -> None:
    ours, *peers = speeds.values()
    best = best_of(peers)
    ratios = f"{ours.prompt / best.prompt:.2f}× / {ours.generation / best.generation:.2f}×"
    print_cells([model.name.removesuffix(".gguf"), *map(format_speed, speeds.values()), ratios])


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "build" / "bin" / "tenon"
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL", help="a GGUF file")
    parser.add_argument("--tenon", default=str(built), metavar="PATH", help="default: build/bin/tenon")
    parser.add_argument("--llama-cpp", default="", metavar="PATH", help="llama.cpp's llama-bench")
    parser.add_argument(
        "--ik", default="", metavar="PATH", help="ik_llama.cpp's llama-bench, run with and without -rtr"
    )
    parser.add_argument("-p", "--prompt", type=positive, default=512, help="tokens of prompt (%(default)s)")
    parser.add_argument("-n", "--generate", type=positive, default=128, help="tokens to generate (%(default)s)")
    parser.add_argument("-r", "--repeats", type=positive, default=3, help="repeats within a run (%(default)s)")
    parser.add_argument("-t", "--threads", type=positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=positive, default=2, help="runs of each program (%(default)s)")
    options = parser.parse_args()
    if not (options.llama_cpp or options.ik):
        parser.error("name a peer to compare with: --llama-cpp, --ik or both")
    return options


def main() -> None:
    options = parse_options()
    contenders = list_contenders(options)
    headings = ["Model", *dict.fromkeys(contender.name for contender in contenders), "tenon over the best peer"]
    print(f"Tokens a second, for a prompt of {options.prompt} / generating {options.generate}; -t {options.threads}.\n")
    print_cells(headings)
    print_cells(["---"] * len(headings))
    try:
        for model in options.models:
            print_row(model, measure(contenders, model, options.rounds))
    except RunFailed as error:
        sys.exit(f"compare.py: {error}")


if __name__ == "__main__":
    main()
