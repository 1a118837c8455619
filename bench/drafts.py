#!/usr/bin/env python3
"""Measures what drafts gain and cost on a real chat model, as ratios to plain generation in the same run."""

import argparse
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CODE = """def total_price(items, tax):
    price = 0
    for item in items:
        if item.discount > 0:
            price += item.count * item.cost * (1 - item.discount)
        else:
            price += item.count * item.cost
    if price > 100:
        price -= 5
    shipping = 0 if price > 50 else 4.95
    print("The order has", len(items), "items and costs", price)
    return round(price * (1 + tax) + shipping, 2)
"""
REWRITE = [f"Rename the variable price to amount in this code, and print all of it.\n\n```python\n{CODE}```"]
INVENT = ["Write a story about a lighthouse keeper.", "--temp", "1", "--seed", "1", "--ignore-eos"]
BABBLE = [*INVENT, "--temp", "5", "--top-k", "0", "--top-p", "1", "--min-p", "0"]  # which no draft can guess
REPEAT = ["a", "--raw", "--logit-bias", "1000+100"]  # one token over and over, so that every guess is right


@dataclass(frozen=True)
class Trial:
    title: str
    task: list[str]
    draft: list[str]
    tokens_per_step: int = 0  # if set, the result is the cost of a step rather than a speed


def time_reply(command: list[str]) -> tuple[float, bytes]:
    """From the first byte of the reply to its last, which leaves out loading and the prompt."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert run.stdout
        reply = run.stdout.read(1)
        start = end = time.perf_counter()
        while byte := run.stdout.read(1):
            reply += byte
            end = time.perf_counter()
    if run.returncode != 0:
        sys.exit(f"this failed: {command}")
    return end - start, reply


def measure(run: list[str], trial: Trial, rounds: int) -> str:
    plain, drafted = [], []
    for _ in range(rounds):
        plain.append(time_reply([*run, *trial.task]))
        drafted.append(time_reply([*run, *trial.task, *trial.draft]))
    if len({reply for _, reply in plain + drafted}) > 1:
        sys.exit(f"the draft changed the reply: {trial.title}")
    ratios = [without / with_draft for (without, _), (with_draft, _) in zip(plain, drafted, strict=True)]
    figures = [trial.tokens_per_step / ratio for ratio in ratios] if trial.tokens_per_step else ratios
    unit = " steps" if trial.tokens_per_step else "×"
    return f"{statistics.mean(figures):.2f}{unit} ± {statistics.stdev(figures) / rounds**0.5:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--draft", help="a smaller model of its family")
    parser.add_argument("--tenon", default=str(ROOT / "build/bin/tenon"))
    parser.add_argument("--rounds", type=int, default=8, help="at least 2, for a mean and its standard error")
    parser.add_argument("-n", default="160", help="the most tokens in a reply")
    parser.add_argument("--only", default="", help="the trials whose titles have this")
    arguments = parser.parse_args()

    lookup = ["--draft", "lookup"]
    trials = [
        Trial("Rewriting code, with lookup", REWRITE, lookup),
        Trial("A story, with lookup", INVENT, lookup),
        Trial("A story, with the model as its own draft, which cannot pay", INVENT, ["--draft", arguments.model]),
        Trial("Checking 4 tokens costs", REPEAT, [*lookup, "--draft-tokens", "3"], tokens_per_step=4),
        Trial("Random words, with lookup", BABBLE, lookup),
    ]
    if arguments.draft:
        smaller = ["--draft", arguments.draft]
        trials += [
            Trial("Random words, with the smaller model", BABBLE, smaller),
            Trial("Rewriting code, with the smaller model", REWRITE, smaller),
            Trial("A story, with the smaller model", INVENT, smaller),
        ]
    run = [arguments.tenon, "run", arguments.model, "--temp", "0", "-n", arguments.n]
    print("| Task | Over no draft |\n|---|---|")
    for trial in (trial for trial in trials if arguments.only in trial.title):
        print(f"| {trial.title} | {measure(run, trial, arguments.rounds)} |", flush=True)


if __name__ == "__main__":
    main()
