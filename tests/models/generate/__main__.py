"""Writes the named cases, or all of them, each into a folder of its own."""

import argparse
import shutil
from collections.abc import Callable
from pathlib import Path

import torch

from . import drafts, gemma4, gemma4_vision, gpt2, gptoss, llama, lora, qwen3, qwen35, qwen35_vision

CASES: dict[str, Callable[[Path], None]] = {}
CASES |= llama.CASES | qwen3.CASES | gptoss.CASES | gemma4.CASES | qwen35.CASES | gpt2.CASES
CASES |= gemma4_vision.CASES | qwen35_vision.CASES | lora.CASES | drafts.CASES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m generate", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent.parent, metavar="FOLDER")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.cases if name not in CASES]:
        parser.error(f"no such case: {', '.join(unknown)}")

    torch.set_num_threads(1)  # The order of a sum, and so its last bit, depends on the number of threads.
    for name in arguments.cases or CASES:
        folder = arguments.output / name
        if folder.exists():
            shutil.rmtree(folder)
        CASES[name](folder)
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        print(f"{name}: {size // 1024} KiB", flush=True)


if __name__ == "__main__":
    main()
