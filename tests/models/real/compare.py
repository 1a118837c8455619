"""Compares tenon with transformers on a real model: token ids, logits and perplexity."""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download

PROSE = Path(__file__).with_name("prose.txt")
LOGIT_POSITIONS = 150
WINDOW = 128

TEXTS = [
    "",
    " ",
    "Hello",
    " Hello,  world!   ",
    "I'm sure they'll say it ISN'T ours, but we've won and he'D agree.",
    "1 12 123 1234 12345 3.14159 1,000,000 -7e-10 0x1F ٣٤٥ ½ Ⅷ",
    "one\ntwo\n\n\nthree\r\n\tfour \n \n",
    "no\u00a0break\u3000wide\u2028line\u0085next\u200bzero\u001cfile\ufeffmark",
    "caf\u00e9 cafe\u0301 STRASSE Straße İstanbul ǅungla",
    "榫卯是一种古老的连接方式。ほぞ継ぎ 장부 이음",
    "Шиповое соединение, σύνδεσμος, نقر ولسان, चूल जोड़, เดือยไม้",
    "🪚🪵 👩\u200d🔧 🇳🇴 👍🏽 \U0010fffd",
    'for (size_t i = 0; i < n; ++i) {\n    out[i] = a[i]*b[i]; /* "fused" */\n}\n',
    "../a/b.c?x=1&y=%20#top camelCaseName snake_case_name $5+<6>^~|",
    "nul\x00and\x01other\x7fcontrols",
    "a" * 1000 + " " * 300 + "!" * 200,
]


class TenonError(Exception):
    pass


@dataclass(frozen=True)
class Tenon:
    program: Path
    model: Path
    scratch: Path

    def _run(self, command: str, *options: str | Path) -> str:
        done = subprocess.run([self.program, command, self.model, *options], capture_output=True, check=False)
        if done.returncode != 0:
            raise TenonError(f"tenon {command} exited with {done.returncode}: {done.stderr.decode(errors='replace')}")
        return done.stdout.decode()

    def _file(self, text: str) -> Path:
        path = self.scratch / "text.txt"
        path.write_bytes(text.encode())
        return path

    def tokenize(self, text: str, special: bool) -> list[int]:
        return list(json.loads(self._run("tokenize", "-f", self._file(text), *(["--special"] if special else []))))

    def logits(self, ids: list[int]) -> torch.Tensor:
        path = self.scratch / "logits.f32"
        self._run("logits", "--ids", ",".join(map(str, ids)), "-o", path, "--kv-type", "f32")
        return torch.from_numpy(np.fromfile(path, "<f4")).reshape(len(ids), -1)

    def perplexity(self, text: str) -> float:
        report = self._run("perplexity", "-f", self._file(text), "-c", str(WINDOW), "--json")
        return float(json.loads(report)["perplexity"])


class Reference:
    def __init__(self, folder: Path) -> None:
        # AutoTokenizer would rebuild the tokenizer from its class, which can drop steps of tokenizer.json.
        self.tokenizer: Any = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
        self.model: Any = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

    def tokenize(self, text: str, special: bool = False) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not special))

    def logits(self, ids: list[int]) -> torch.Tensor:
        with torch.no_grad():
            rows: torch.Tensor = self.model(torch.tensor([ids]), use_cache=False).logits[0]
        return rows

    def perplexity(self, text: str) -> float:
        """The text begins with BOS if the model adds one. Each window starts afresh; its first token is not scored."""
        losses = [
            torch.nn.functional.cross_entropy(self.logits(window.tolist())[:-1], window[1:], reduction="none")
            for window in torch.split(torch.tensor(self.tokenizer.encode(text)), WINDOW)
        ]
        return math.exp(torch.cat(losses).double().mean())


def _report(subject: str, passed: bool, figures: str) -> bool:
    print(f"{'ok  ' if passed else 'FAIL'} {subject}: {figures}", flush=True)
    return passed


def _shuffled_fragments() -> str:
    """Puts every kind of character beside every other, which is where splitting rules differ."""
    fragments = [text[start : start + 3] for text in TEXTS[:-1] for start in range(len(text))]
    return "".join(random.Random(0).choices(fragments, k=5000))


def compare_tokens(tenon: Tenon, reference: Reference, prose: str) -> bool:
    markers = "".join(f"{token}text {token} {token}\n" for token in reference.tokenizer.get_added_vocab())
    trials = [(text, False) for text in [*TEXTS, prose, _shuffled_fragments(), markers]] + [(markers, True)]
    differing = tokens = 0
    for text, special in trials:
        ours, theirs = tenon.tokenize(text, special), reference.tokenize(text, special)
        tokens += len(theirs)
        if ours != theirs:
            differing += 1
            at = next(index for index in range(len(ours) + 1) if ours[index : index + 1] != theirs[index : index + 1])
            print(f"     {text[:40]!r}, from token {at}: {ours[at : at + 6]} in place of {theirs[at : at + 6]}")
    return _report("token ids", differing == 0, f"{differing} of {len(trials)} texts differ ({tokens} tokens)")


def compare_logits(tenon: Tenon, reference: Reference, prose: str, bound: float) -> bool:
    ids = reference.tokenize(prose)[:LOGIT_POSITIONS]
    ours, theirs = tenon.logits(ids), reference.logits(ids)
    error = float((ours - theirs).abs().max() / theirs.abs().max())
    agreement = float((ours.argmax(dim=1) == theirs.argmax(dim=1)).float().mean())
    return _report("logits", error <= bound, f"error {error:.2e}, same best token at {agreement:.1%} of positions")


def compare_perplexity(tenon: Tenon, reference: Reference, prose: str, bound: float) -> bool:
    ours, theirs = tenon.perplexity(prose), reference.perplexity(prose)
    error = abs(ours / theirs - 1)
    return _report("perplexity", error <= bound, f"{ours:.4f} against {theirs:.4f}, {error:.3%} apart")


def _folder(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    patterns = ["*.json", "*.jinja", "model*.safetensors"]
    return Path(snapshot_download(model, allow_patterns=patterns, ignore_patterns="*/*"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenon", type=Path, help="the tenon program")
    parser.add_argument("model", help="a Hugging Face folder, or a name on the hub")
    parser.add_argument("--gguf", type=Path, help="a conversion of the model, for tenon to run in its place")
    parser.add_argument("--logit-bound", type=float, default=1e-4, help="on max |difference| / max |logit|")
    parser.add_argument("--perplexity-bound", type=float, default=0.005, help="on the relative difference")
    arguments = parser.parse_args()

    folder = _folder(arguments.model)
    reference = Reference(folder)
    prose = PROSE.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        tenon = Tenon(arguments.tenon, arguments.gguf or folder, Path(scratch))
        try:
            results = [
                compare_tokens(tenon, reference, prose),
                compare_logits(tenon, reference, prose, arguments.logit_bound),
                compare_perplexity(tenon, reference, prose, arguments.perplexity_bound),
            ]
        except (TenonError, OSError) as error:
            print(error, file=sys.stderr)
            return 1
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
