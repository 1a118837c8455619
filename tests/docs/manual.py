"""The fenced blocks of the README and the manual."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: str
    language: str
    text: str


BLOCKS = [Block(page.stem, *found) for page in PAGES for found in FENCE.findall(page.read_text())]


def block_with(words: str) -> Block:
    (block,) = (block for block in BLOCKS if words in block.text)
    return block


# tests/packages runs these, and examines what they make.
PACKING = block_with("./dev package")
PIP_WAYS = {"git": block_with("git+file://$PWD"), "wheel": block_with("pip wheel")}
