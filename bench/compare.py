#!/usr/bin/env python3
"""Measures tenon and its peers in turn on the same model files, and prints Markdown tables of the ratios."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import chart
import contenders
from contenders import Figures, RunFailed, Trial, Work

# By program; tenon comes first.
Results = dict[str, Figures]


class Measure(NamedTuple):
    caption: str
    best: Callable[[Iterable[float]], float]
    decimals: int
    repeats_the_process: bool = False


MEASURES = {
    "speed": Measure("Tokens a second, for a prompt of {prompt} / generating {generate}", max, 1),
    "depth": Measure("Tokens a second, generating {generate} at a depth of {depth}", max, 1),
    "parallel": Measure("Tokens a second in all, generating {generate} in each of {sequences} sequences", max, 1),
    "first-token": Measure("Seconds to start, give one token and exit, with default settings", min, 2, True),
    "memory": Measure("Peak resident MiB, for a prompt of {prompt} with default settings", min, 0),
}


def list_trials(options: argparse.Namespace, work: Work, model: Path, measure: str) -> dict[str, list[Trial]]:
    trials = {"tenon": contenders.tenon_trials(options.tenon, model, work)[measure]}
    for peer, program in ((contenders.LLAMA_CPP, options.llama_cpp), (contenders.IK, options.ik)):
        if program:
            trials[peer.name] = contenders.peer_trials(peer, program, model, work)[measure]
    times = work.repeats if MEASURES[measure].repeats_the_process else 1
    return {name: each * times for name, each in trials.items()}


def best_of(measure: Measure, runs: Iterable[Figures]) -> Figures:
    return tuple(map(measure.best, zip(*runs, strict=True)))


def format_figures(measure: Measure, figures: Figures) -> str:
    return " / ".join(f"{figure:.{measure.decimals}f}" for figure in figures)


def take_turns(measure: Measure, trials: dict[str, list[Trial]], rounds: int) -> Results:
    """So that a slow spell of the machine falls on everyone."""
    runs: dict[str, list[Figures]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name in trials:
            for trial in trials[name]:
                runs[name].append(contenders.run(trial))
                print(f"{shlex.join(trial.command)}: {format_figures(measure, runs[name][-1])}", file=sys.stderr)
    return {name: best_of(measure, figures) for name, figures in runs.items()}


def read_through(model: Path) -> None:
    """Into the page cache, or whoever ran first would wait for the disk."""
    with model.open("rb") as file:
        while file.read(1 << 20):
            pass


def measure_bandwidth(options: argparse.Namespace) -> float:
    """Prints both ceilings, and returns bytes a second."""
    report = json.loads(contenders.execute([options.ceilings, str(options.threads)]).output)
    print(
        f"With {options.threads} threads the machine reads {report['read_gb_per_s']} GB/s, "
        f"and does {report['int8_g_per_s']} G int8 multiply-adds a second ({report['set']}).\n"
    )
    return float(report["read_gb_per_s"]) * 1e9


def make_row(name: str, results: Results, tenon: str, model: Path, bandwidth: float | None) -> dict[str, str]:
    measure = MEASURES[name]
    ours, *peers = results.values()
    best = best_of(measure, peers)
    row = {"Model": model.name.removesuffix(".gguf")}
    row |= {program: format_figures(measure, figures) for program, figures in results.items()}
    row["tenon over the best peer"] = " / ".join(f"{a / b:.2f}×" for a, b in zip(ours, best, strict=True))
    if name == "speed" and bandwidth:
        share = contenders.bytes_per_token(tenon, model) / bandwidth
        row["Share of bandwidth: tenon, best peer"] = f"{ours[1] * share:.0%}, {best[1] * share:.0%}"
    if name == "memory":
        row["tenon over the file"] = f"{ours[0] * 2**20 / model.stat().st_size:.2f}×"
    return row


def print_cells(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def write_chart(path: Path, work: Work, table: dict[str, Results]) -> None:
    panels = {
        title: {model: {program: both[i] for program, both in results.items()} for model, results in table.items()}
        for i, title in enumerate([f"Prompt of {work.prompt}", f"Generating {work.generate}"])
    }
    path.write_text(chart.draw(panels), encoding="utf-8")


def compare(options: argparse.Namespace) -> None:
    work = Work(options.prompt, options.generate, options.depth, options.sequences, options.repeats, options.threads)
    bandwidth = measure_bandwidth(options) if options.ceilings else None
    for name in options.measure:
        print(f"{MEASURES[name].caption.format(**asdict(work))}; -t {work.threads}.\n")
        table: dict[str, Results] = {}
        for model in map(Path.absolute, options.models):
            read_through(model)
            results = take_turns(MEASURES[name], list_trials(options, work, model, name), options.rounds)
            row = make_row(name, results, options.tenon, model, bandwidth)
            if not table:
                print_cells(row)
                print_cells(["---"] * len(row))
            print_cells(row.values())
            table[row["Model"]] = results
        print()
        if name == "speed" and options.chart:
            write_chart(options.chart, work, table)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def program_path(text: str) -> str:
    """A bare name is left for the PATH."""
    return os.path.abspath(text) if os.sep in text else text


def measure_names(text: str) -> list[str]:
    names = list(MEASURES) if text == "all" else text.split(",")
    if not set(names) <= set(MEASURES):
        raise argparse.ArgumentTypeError(f"must be all, or some of {','.join(MEASURES)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    built = Path(__file__).resolve().parent.parent / "build" / "bin" / "tenon"
    add("models", nargs="+", type=Path, metavar="MODEL", help="a GGUF file, such as models.py makes")
    add("--tenon", type=program_path, default=str(built), metavar="PATH", help="default: build/bin/tenon")
    add("--llama-cpp", type=program_path, metavar="PATH", help="its llama-bench, with llama-batched-bench beside it")
    add("--ik", type=program_path, metavar="PATH", help="the same of ik_llama.cpp")
    add(
        "--ceilings",
        type=program_path,
        metavar="PATH",
        help="bench-ceilings, to give generation as a share of bandwidth",
    )
    add("--chart", type=Path, metavar="FILE.svg", help="draw `speed` there")
    add("--measure", type=measure_names, default="speed", help=f"all, or some of {','.join(MEASURES)} (%(default)s)")
    add("-p", "--prompt", type=positive, default=512, help="tokens of prompt (%(default)s)")
    add("-n", "--generate", type=positive, default=128, help="tokens to generate (%(default)s)")
    add("-d", "--depth", type=positive, default=4096, help="tokens of context for `depth` (%(default)s)")
    add("--sequences", type=positive, default=8, help="for `parallel` (%(default)s)")
    add("-r", "--repeats", type=positive, default=3, help="repeats within a run (%(default)s)")
    add("-t", "--threads", type=positive, default=len(os.sched_getaffinity(0)))
    add("--rounds", type=positive, default=2, help="runs of each program (%(default)s)")
    options = parser.parse_args()
    if not (options.llama_cpp or options.ik):
        parser.error("name a peer to compare with: --llama-cpp, --ik or both")
    if options.chart and "speed" not in options.measure:
        parser.error("--chart draws the measure `speed`: add that to --measure")
    return options


if __name__ == "__main__":
    try:
        compare(parse_options())
    except (RunFailed, OSError) as error:
        sys.exit(f"compare.py: {error}")
