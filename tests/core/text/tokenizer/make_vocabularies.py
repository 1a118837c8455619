"""Trains small vocabularies and writes vocabularies.json, with the ids that tokenizers and sentencepiece give.

Run it in its folder: python make_vocabularies.py
"""

import io
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sentencepiece
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

Json = dict[str, Any]

MARK = "\u2581"
CORPUS = [
    "the carpenter cuts the tenon and then the mortise, and it's the fit that counts",
    "She said: 'I'LL measure twice.' They're joining 12 boards, 345 pegs and 67890 nails.",
    "parseHTTPResponse(x);\n    return theResult / 1000;\n\n\n        // the end\r\n",
    "caf\u00e9 cafe\u0301 na\u00efve \u65e5\u672c\u8a9e \u0928\u092e\u0938\u094d\u0924\u0947"
    "  two  spaces   three\t\ttabs",
    "aaaaaaaa ======== 11111111 2025-01-31 $5+6 <b>bold</b> ...\n/path/to\n",
]
PARTS = [
    *" ".join(CORPUS).split(" "),
    *[" "] * 20,
    *["  ", "\n", "\r\n", "\t", "\u00a0", "\u0085", "\u180e", "\u001c", "\u3000", "\0", "\x04", MARK, "'S", "\u01c5"],
    *["\U0001f600", "\u0663\u0664", "\u00b2", "a\u0301\u0316", "\u1100\u1161\u11a8", "\uac00\u11a7", "\u212b"],
    *["<s>", "</s>", "<note>", "<note>!", "<left>", "<right>", "<late>", "<turn>", "<0x41>", "<no"] * 2,
]

SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD = r"[^\r\n\p{L}\p{N}]?"
UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
SYMBOLS = r" ?[^\s\p{L}\p{N}]+"
SPACE = r"\s*[\r\n]+|\s+(?!\S)|\s+"
PLAIN = rf"'s|'t|'re|'ve|'m|'ll|'d| ?\p{{L}}+| ?\p{{N}}+|{SYMBOLS}|\s+(?!\S)|\s+"
CASED = [f"{LEAD}{UPPER}*{LOWER}+", f"{LEAD}{UPPER}+{LOWER}*"]
RULES = {
    "llama-bpe": [[SUFFIX, LEAD + r"\p{L}+", r"\p{N}{1,3}", SYMBOLS + r"[\r\n]*", SPACE]],
    "qwen2": [[SUFFIX, LEAD + r"\p{L}+", r"\p{N}", SYMBOLS + r"[\r\n]*", SPACE]],
    "qwen35": [[SUFFIX, LEAD + r"[\p{L}\p{M}]+", r"\p{N}", r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*", SPACE]],
    "gpt-4o": [[*(f"{word}{SUFFIX}?" for word in CASED), r"\p{N}{1,3}", SYMBOLS + r"[\r\n/]*", SPACE]],
    "tekken": [[*CASED, r"\p{N}", SYMBOLS + r"[\r\n/]*", SPACE]],
    "default": [[r"[\p{P}$+<=>^~|]+"], [PLAIN], [r"\p{N}+"], ["[0-9][0-9][0-9]"]],
}


def make_texts() -> list[str]:
    generator = random.Random(1)
    mixed = ["".join(generator.choices(PARTS, k=generator.randint(2, 7))) for _ in range(36)]
    edges = ["", " ", " the", "a <left> b <right> c", "<s>the<late>the <late> the<turn> <turn>", "a\x04\x04n\x04d"]
    return [*edges, "\u0416\u0416 \u0416 12345", "\u180e\u180e.\u180e a\u0301\u0316 \uac00\u11a7", *CORPUS, *mixed]


def train(texts: list[str], size: int, alphabet: list[str], first_tokens: list[str]) -> Json:
    """Trains on whole lines, so that tokens span words and any wrong split changes the ids."""
    tokenizer = Tokenizer(models.BPE())
    trainer = trainers.BpeTrainer(
        vocab_size=size, initial_alphabet=alphabet, special_tokens=first_tokens, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    return {"vocab": model["vocab"], "merges": model["merges"]}


def train_bases() -> dict[str, Json]:
    speller = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    spelled = [speller.pre_tokenize_str(line)[0][0] for line in [*CORPUS, "\u180e\u180e.\u180e"]]
    alphabet = [character for character in pre_tokenizers.ByteLevel.alphabet() if character != "\u0104"]  # no byte 4
    marked = [line.replace(" ", MARK) for line in CORPUS]
    byte_tokens = [f"<0x{byte:02X}>" for byte in range(256) if byte != 0xD0]  # so Cyrillic is unknown
    bases = {
        "bytes": train(spelled, 440, alphabet, ["<unk>", "<s>", "</s>", "boards"]),  # no merge makes "boards"
        "characters": train(marked, 440, [], ["<unk>", "<s>", "</s>", *byte_tokens]),
    }
    bases["bytes"]["merges"] = [" ".join(pair) for pair in bases["bytes"]["merges"]]  # the older form
    return bases


def added_tokens(size: int, normalized: bool) -> list[Json]:
    plain = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": False}
    flags: dict[str, Json] = {
        "<note>": {},
        "<note>!": {"special": True},
        "<left>": {"lstrip": True},
        "<right>": {"rstrip": True, "special": True},
        "<late>": {"normalized": normalized},
        "<turn>": {"normalized": normalized, "special": True},
    }
    first = [{**plain, "id": i, "content": text, "special": True} for i, text in enumerate(["<unk>", "<s>", "</s>"])]
    return first + [{**plain, "id": size + i, "content": text, **flags[text]} for i, text in enumerate(flags)]


def byte_level(*before: Json, regex: bool = False, prefix: bool = False) -> Json:
    last = {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": True, "use_regex": regex}
    return {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [*before, last]}}


def split(pattern: str, kind: str = "Regex", behavior: str = "Isolated") -> Json:
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": behavior == "Removed"}


def post_processor(*items: str) -> Json:
    single = [{"Sequence" if item == "A" else "SpecialToken": {"id": item, "type_id": 0}} for item in items]
    tokens = {text: {"id": text, "ids": [i], "tokens": [text]} for i, text in enumerate(["<s>", "</s>"], 1)}
    template = {"type": "TemplateProcessing", "single": single, "pair": single, "special_tokens": tokens}
    return {"post_processor": {"type": "Sequence", "processors": [template]}}


def byte_variants() -> Iterator[tuple[str, str, Json]]:
    """Each variant's name, the `pre` that it amounts to, and its parts of tokenizer.json."""
    for name, passes in RULES.items():
        whole = {"ignore_merges": name in ("llama-bpe", "tekken")}
        yield name, name, {**byte_level(*(split("|".join(choices)) for choices in passes)), "model": whole}
    yield "gpt-2", "gpt-2", byte_level(regex=True)
    yield "smollm", "smollm", byte_level({"type": "Digits", "individual_digits": True}, regex=True)
    yield "numbers", "", byte_level({"type": "Digits", "individual_digits": False})
    yield "prefixed", "gpt-2", {**byte_level(regex=True, prefix=True), **post_processor("<s>", "A", "</s>")}
    yield "composed", "gpt-2", {**byte_level(regex=True), "normalizer": {"type": "NFC"}}
    yield "inverted", "gpt-4o", byte_level(split("|".join(RULES["gpt-4o"][0]), behavior="Removed"))
    yield "own patterns", "", byte_level(split(".", "String"), split(r"(?=(\d{3})+(?!\d))"), split(r"\s+$|[a-m]+"))
    yield "unsplit", "", {**byte_level(), "model": {"unk_token": "<unk>"}}


def character_variants() -> Iterator[tuple[str, str, Json]]:
    model = {"byte_fallback": True, "unk_token": "<unk>", "fuse_unk": True}
    replace = {"type": "Replace", "pattern": {"String": " "}, "content": MARK}
    legacy = {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": MARK}, replace]}
    yield "legacy", "", {"normalizer": legacy, "model": model, **post_processor("<s>", "A")}
    idle_split = split(" ", "String", "MergedWithPrevious")
    yield "replaced", "", {"normalizer": replace, "pre_tokenizer": idle_split, "model": {**model, "fuse_unk": False}}
    for scheme, splits in [("first", False), ("always", False), ("always", True), ("never", True)]:
        metaspace = {"type": "Metaspace", "replacement": MARK, "prepend_scheme": scheme, "split": splits}
        yield f"metaspace {scheme}{' split' * splits}", "", {"pre_tokenizer": metaspace, "model": model}


def make_variant(base_name: str, base: Json, pre: str, parts: Json, texts: list[str]) -> Json:
    file = {"added_tokens": added_tokens(len(base["vocab"]), normalized=True), **parts}
    file["model"] = {"type": "BPE", **parts.get("model", {})}
    tokenizer = Tokenizer.from_str(json.dumps({**file, "model": {**file["model"], **base}}))
    return {
        "base": base_name,
        "pre": pre,
        "file": file,
        "ids": [tokenizer.encode(text, add_special_tokens=False).ids for text in texts],
        "wrapped": tokenizer.encode("the").ids,
    }


def make_scored(texts: list[str]) -> Json:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=model,
        model_type="bpe",
        vocab_size=440,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        split_by_whitespace=False,
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    ids = range(processor.get_piece_size())
    return {
        "tokens": [processor.id_to_piece(i) for i in ids],
        "scores": [processor.get_score(i) for i in ids],
        "types": [2 if i == 0 else 3 if processor.is_control(i) else 6 if processor.is_byte(i) else 1 for i in ids],
        "ids": [processor.encode(text) for text in texts],
    }


def main() -> None:
    texts = make_texts()
    bases = train_bases()
    entries: Json = {"texts": texts, **bases, "scored": make_scored(texts)}
    for base, variants in [("bytes", byte_variants()), ("characters", character_variants())]:
        for name, pre, parts in variants:
            entries[name] = make_variant(base, bases[base], pre, parts, texts)
    lines = [f"{json.dumps(name)}:{json.dumps(entry, separators=(',', ':'))}" for name, entry in entries.items()]
    Path("vocabularies.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
