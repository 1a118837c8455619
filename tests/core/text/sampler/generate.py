"""Records in expected.json what transformers' logits processors and llama.cpp's samplers do to one row of logits.

Usage: generate.py LIBLLAMA, the path of llama.cpp's shared library.
"""

import argparse
import ctypes
import json
import random
from pathlib import Path
from typing import Any

import torch
import transformers

HERE = Path(__file__).parent
MODEL = HERE.parents[2] / "models" / "qwen3"
LOGITS = [(token * 7919 % 1009) / 128 - 4 for token in range(307)]  # rig.c makes the same.

Json = dict[str, Any]

WARPERS = {
    "temperature": transformers.TemperatureLogitsWarper,
    "top_k": transformers.TopKLogitsWarper,
    "top_p": transformers.TopPLogitsWarper,
    "min_p": transformers.MinPLogitsWarper,
    "typical_p": transformers.TypicalLogitsWarper,
}
FILTERS: list[Json] = [
    {"temperature": 2.0, "top_k": 3},
    {"temperature": 0.5, "top_p": 0.7},
    {"min_p": 0.5},
    {"typical_p": 0.2},
    {"temperature": 0.8, "top_k": 40, "top_p": 0.95, "min_p": 0.05},
    {"temperature": 1.5, "top_k": 100, "top_p": 0.8, "min_p": 0.3, "typical_p": 0.5},
]


def filter_case(request: Json) -> Json:
    scores = torch.tensor([LOGITS], dtype=torch.float64)
    for name, warper in WARPERS.items():
        if name in request:
            scores = warper(request[name])(None, scores)
    odds = scores[0].softmax(dim=0).tolist()
    return {"request": request, "odds": [[token, round(odd, 6)] for token, odd in enumerate(odds) if odd > 0]}


def penalty_case(request: Json, prompt: list[int], reply: list[int], logits: list[float]) -> Json:
    changed = [[token, float(f"{logit:.7g}")] for token, logit in enumerate(logits) if logit != LOGITS[token]]
    return {"request": request, "prompt": prompt, "reply": reply, "changed": changed}


def transformers_repeat_case(prompt: list[int], reply: list[int]) -> Json:
    processor = transformers.RepetitionPenaltyLogitsProcessor(1.3)
    logits = processor(torch.tensor([prompt + reply]), torch.tensor([LOGITS]))[0].tolist()
    return penalty_case({"repeat_penalty": 1.3, "repeat_last_n": -1}, prompt, reply, logits)


class Candidate(ctypes.Structure):
    _fields_ = (("id", ctypes.c_int32), ("logit", ctypes.c_float), ("p", ctypes.c_float))


class Candidates(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.POINTER(Candidate)),
        ("size", ctypes.c_size_t),
        ("selected", ctypes.c_int64),
        ("sorted", ctypes.c_bool),
    )


class ModelParameters(ctypes.Structure):
    _fields_ = (("opaque", ctypes.c_uint64 * 32),)


class LlamaCpp:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path))
        self.library.llama_backend_init()
        self.library.llama_model_default_params.restype = ModelParameters
        parameters = self.library.llama_model_default_params()
        model = self.make("llama_model_load_from_file", bytes(MODEL / "model.gguf"), parameters)
        self.vocabulary = self.make("llama_model_get_vocab", model)

    def make(self, name: str, *arguments: object) -> ctypes.c_void_p:
        function = getattr(self.library, name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*(ctypes.c_float(a) if isinstance(a, float) else a for a in arguments)))

    def apply(self, sampler: ctypes.c_void_p, history: list[int]) -> list[float]:
        for token in history:
            self.library.llama_sampler_accept(sampler, token)
        row = (Candidate * len(LOGITS))(*(Candidate(token, logit, 0) for token, logit in enumerate(LOGITS)))
        self.library.llama_sampler_apply(sampler, ctypes.byref(Candidates(row, len(LOGITS), -1, False)))
        return [candidate.logit for candidate in row]

    def counting_case(self, reply: list[int], window: int, repeat: float, frequency: float, presence: float) -> Json:
        sampler = self.make("llama_sampler_init_penalties", window, repeat, frequency, presence)
        request = {
            "repeat_last_n": window,
            "repeat_penalty": repeat,
            "frequency_penalty": frequency,
            "presence_penalty": presence,
        }
        return penalty_case(request, [], reply, self.apply(sampler, reply))

    def dry_case(self, history: list[int], allowed: int, window: int, breakers: list[str]) -> Json:
        texts = (ctypes.c_char_p * len(breakers))(*(text.encode() for text in breakers))
        settings = (0.75, 1.5, allowed, window, texts, ctypes.c_size_t(len(breakers)))
        sampler = self.make("llama_sampler_init_dry", self.vocabulary, 2048, *settings)
        request = {
            "dry_multiplier": 0.75,
            "dry_base": 1.5,
            "dry_allowed_length": allowed,
            "dry_penalty_last_n": window,
            "dry_sequence_breakers": breakers,
        }
        return penalty_case(request, history[:-3], history[-3:], self.apply(sampler, history))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libllama", type=Path)
    peer = LlamaCpp(parser.parse_args().libllama)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL / "hf")
    chance = random.Random(1)

    some = chance.choices(range(20), k=30)
    penalties = [
        transformers_repeat_case(some[:10], some[10:]),
        peer.counting_case(some, 6, 1.2, 0.0, 0.0),
        peer.counting_case(some, 64, 0.9, 0.25, -0.5),
    ]
    while len(penalties) < 40:
        phrases = ["".join(chance.choices("XYZ:", weights=[4, 4, 2, 1], k=chance.randint(1, 6))) for _ in range(2)]
        history = tokenizer.encode("".join(chance.choices(phrases, k=8)))
        breakers = chance.choice([[], [":"], ["Z:", "YYX"]])
        penalties.append(peer.dry_case(history, chance.randint(0, 3), chance.choice([-1, -1, 12]), breakers))

    lists = {"filters": [filter_case(request) for request in FILTERS], "penalties": penalties}
    parts = [f'"{name}": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]" for name, cases in lists.items()]
    (HERE / "expected.json").write_text("{" + ",\n".join(parts) + "}\n", encoding="ascii")


if __name__ == "__main__":
    main()
