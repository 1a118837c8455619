"""How each program is asked for each measure, and how its answer is read."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

Figures = tuple[float, ...]

# Before the generation of several sequences, and for the first token.
SHORT_PROMPT = 1
SHORT_CONTEXT = 256


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Work:
    prompt: int
    generate: int
    depth: int
    sequences: int
    repeats: int
    threads: int


class Outcome(NamedTuple):
    output: str
    log: str
    seconds: float
    peak_bytes: int


class Trial(NamedTuple):
    command: list[str]
    read: Callable[[Outcome], Figures]


def execute(command: list[str]) -> Outcome:
    """In a scratch folder, since ik_llama.cpp's programs write llama.log where they run. So no path may be relative."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as log,
    ):
        start = time.monotonic()
        try:
            process = subprocess.Popen(command, cwd=scratch, stdin=subprocess.DEVNULL, stdout=output, stderr=log)
        except OSError as error:
            raise RunFailed(f"cannot run {command[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        log.seek(0)
        outcome = Outcome(output.read(), log.read(), seconds, usage.ru_maxrss * 1024)
    if process.returncode != 0:
        raise RunFailed(f"{shlex.join(command)} exited with status {process.returncode}:\n{outcome.log[-2000:]}")
    return outcome


def run(trial: Trial) -> Figures:
    outcome = execute(trial.command)
    try:
        figures = trial.read(outcome)
    except (LookupError, TypeError, ValueError) as error:
        raise RunFailed(f"{shlex.join(trial.command)} printed no report of its speed: {error!r}") from error
    if not all(figure > 0 for figure in figures):
        raise RunFailed(f"{shlex.join(trial.command)} reported {figures}")
    return figures


def read_seconds(outcome: Outcome) -> Figures:
    return (outcome.seconds,)


def read_peak_mib(outcome: Outcome) -> Figures:
    return (outcome.peak_bytes / 2**20,)


def read_fields(*names: str) -> Callable[[Outcome], Figures]:
    return lambda outcome: tuple(float(json.loads(outcome.output)[name]) for name in names)


def best_sample(outcome: Outcome, generates: bool) -> float:
    """llama-bench's best repeat, as tenon reports it, rather than the mean."""
    tests = [test for test in json.loads(outcome.output) if (test["n_gen"] > 0) == generates]
    return max(float(sample) for test in tests for sample in test["samples_ts"])


def read_both_tests(outcome: Outcome) -> Figures:
    return (best_sample(outcome, generates=False), best_sample(outcome, generates=True))


def read_generation(outcome: Outcome) -> Figures:
    return (best_sample(outcome, generates=True),)


def read_batched_table(outcome: Outcome) -> Figures:
    """llama-batched-bench prints a Markdown table, on either stream."""
    lines = (outcome.output + "\n" + outcome.log).splitlines()
    headings, _, *rows = [[cell.strip() for cell in line.split("|")] for line in lines if line.startswith("|")]
    return (max(float(row[headings.index("S_TG t/s")]) for row in rows),)


def tenon_trials(program: str, model: Path, work: Work) -> dict[str, list[Trial]]:
    def trial(command: str, options: str, read: Callable[[Outcome], Figures]) -> list[Trial]:
        return [Trial([program, command, str(model), *f"{options} -t {work.threads} --device cpu".split()], read)]

    timed = f"-n {work.generate} -r {work.repeats} --json"
    return {
        "speed": trial("bench", f"-p {work.prompt} {timed}", read_fields("pp_tps", "tg_tps")),
        "depth": trial("bench", f"-p 0 -d {work.depth} {timed}", read_fields("tg_tps")),
        "parallel": trial("bench", f"-p 0 --parallel {work.sequences} {timed}", read_fields("tg_tps")),
        "first-token": trial("run", f"a --raw -n 1 -c {SHORT_CONTEXT}", read_seconds),
        "memory": trial("bench", f"-p {work.prompt} -n 1 -r 1", read_peak_mib),
    }


class Peer(NamedTuple):
    """Where the peers' options differ. Each of a list of settings is tried, and the best counts."""

    name: str
    settings: list[str]
    batched_settings: list[str]
    at_depth: str
    without_warmup: str


LLAMA_CPP = Peer("llama.cpp", ["-fa 0", "-fa 1"], ["-fa off", "-fa on"], "-d {depth} -n {generate}", "--no-warmup")
IK = Peer("ik_llama.cpp", ["-rtr 0", "-rtr 1"], ["", "-rtr"], "-n 0 -gp {depth},{generate}", "-w 0")


def peer_trials(peer: Peer, program: str, model: Path, work: Work) -> dict[str, list[Trial]]:
    """`program` is llama-bench, with llama-batched-bench beside it."""

    def trials(path: str, options: str, settings: list[str], read: Callable[[Outcome], Figures]) -> list[Trial]:
        shared = f"{options} -t {work.threads} -ngl 0"
        return [Trial([path, *f"{shared} {setting}".split(), "-m", str(model)], read) for setting in settings]

    timed = f"-r {work.repeats} -o json"
    at_depth = peer.at_depth.format(depth=work.depth, generate=work.generate)
    context = work.sequences * (SHORT_CONTEXT + work.generate)
    repeated = ",".join([str(work.sequences)] * work.repeats)
    batched = f"-c {context} -npp {SHORT_PROMPT} -ntg {work.generate} -npl {repeated}"
    batched_program = os.path.join(os.path.dirname(program), "llama-batched-bench")
    return {
        "speed": trials(program, f"-p {work.prompt} -n {work.generate} {timed}", peer.settings, read_both_tests),
        "depth": trials(program, f"-p 0 {at_depth} {timed}", peer.settings, read_generation),
        "parallel": trials(batched_program, batched, peer.batched_settings, read_batched_table),
        "first-token": trials(program, f"-p 0 -n 1 -r 1 {peer.without_warmup}", [""], read_seconds),
        "memory": trials(program, f"-p {work.prompt} -n 1 -r 1", [""], read_peak_mib),
    }


def bytes_per_token(tenon: str, model: Path) -> float:
    """The weights that one generated token reads: no table that is only looked up, and only the chosen experts."""
    report = json.loads(execute([tenon, "show", str(model), "--tensors", "--json"]).output)
    sizes = {tensor["name"]: tensor["bytes"] for tensor in report["tensors"]}
    sizes.pop("per_layer_token_embd.weight", None)
    if "output.weight" in sizes:
        del sizes["token_embd.weight"]
    used, experts = (
        report["metadata"].get(f"{report['architecture']}.expert_{key}") for key in ("used_count", "count")
    )
    return float(sum(size * used / experts if "_exps." in name else size for name, size in sizes.items()))
