"""Writes each fuzz target's first inputs, all made from the project's own files.

seeds.py FOLDER: makes FOLDER/TARGET/, and FOLDER/TARGET.dict with the strings of the code that the target tests.
"""

import codecs
import json
import platform
import re
import runpy
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "tests/models"
TEXT = ROOT / "tests/core/text"
C_STRING = r'"((?:[^"\\\n]|\\.)*)"'


def compact(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def matching(pattern: str) -> list[Path]:
    """Fails where files have moved, since the fuzzer would only be weaker without them."""
    paths = list(ROOT.glob(pattern))
    if not paths:
        raise FileNotFoundError(f"no file matches {pattern}")
    return paths


def c_strings(*patterns: str) -> Iterator[bytes]:
    """The string literals of some C files, with neighbours joined as the compiler joins them."""
    for path in sorted(path for pattern in patterns for path in matching(pattern)):
        code = re.sub(r"^#include.*|'(?:\\.|[^'\\])'", "", path.read_text(), flags=re.MULTILINE)
        for joined in re.finditer(rf"(?:{C_STRING}\s*)+", code):
            text = "".join(re.findall(C_STRING, joined.group())).encode()
            yield codecs.decode(text, "unicode_escape").encode("latin-1", "replace")


def gguf_header(path: Path) -> bytes:
    """It ends with the entry of the last tensor."""
    data = path.read_bytes()
    entries = list(re.finditer(rb"\0{7}[a-z_.0-9]{6,}[a-z]([\1-\4])\0\0\0", data))
    return data[: entries[-1].end() + 8 * entries[-1].group(1)[0] + 12]


def safetensors_header(path: Path) -> Any:
    data = path.read_bytes()
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])


def gguf() -> Iterator[bytes]:
    return map(gguf_header, sorted(MODELS.glob("*/*.gguf")))


def safetensors() -> Iterator[bytes]:
    for path in sorted(MODELS.glob("*/*/model.safetensors")):
        header = safetensors_header(path)
        parts = [load(path.with_name("config.json")), header]
        yield b"\0".join(map(compact, parts))
    yield b"\0".join(map(compact, [*parts, {"weight_map": dict.fromkeys(list(header)[1:4], "shard.safetensors")}]))
    small = compact({"a": {"dtype": "F16", "shape": [2, 2], "data_offsets": [0, 8]}})
    yield struct.pack("<Q", len(small)) + small + bytes(8)


def adapter() -> Iterator[bytes]:
    yield gguf_header(MODELS / "lora/llama/adapter.gguf") + b"\0"
    for model, case in enumerate(("llama", "qwen35moe", "qwen3moe")):
        folder = MODELS / "lora" / case / "peft"
        config = load(folder / "adapter_config.json") | {"alpha_pattern": {"[qk]_proj": 2}}
        header = safetensors_header(folder / "adapter_model.safetensors")
        yield compact(config) + b"\0" + compact(header) + bytes([model])


def importance() -> Iterator[bytes]:
    """Both formats, for a matrix and for experts."""
    config = load(MODELS / "gptoss/hf/config.json")
    width = config["hidden_size"]
    for name, rows in ((b"blk.0.attn_q.weight", 1), (b"blk.1.ffn_up_exps.weight", config["num_local_experts"])):
        sums = struct.pack(f"<{rows * width}f", *range(rows * width))
        yield struct.pack(f"<2i{len(name)}s2i", 1, len(name), name, 1, rows * width) + sums
        name += b".in_sum2"
        header = struct.pack(f"<4sI3Q{len(name)}sI2QIQ", b"GGUF", 3, 1, 0, len(name), name, 2, width, rows, 0, 0)
        yield header + bytes(-len(header) % 32) + sums


def manifest() -> Iterator[bytes]:
    """A manifest's text, and the least shared library that holds it: a header, two segments and the note."""
    header = (ROOT / "abi/include/tenon/plugin/plugin.h").read_text()
    owner = re.findall(r'#define TENON_NOTE_OWNER "(\w+)"', header)[0].encode() + b"\0"
    machine = {"x86_64": 62, "aarch64": 183}[platform.machine()]
    for text in (
        b"kind=arch\nname=a\nversion=1\nabi=1-1\nserves=a,b\n",
        b"kind=backend\nname=b\nabi=1-2\nserves=cpu\npriority=-5\n",
    ):
        yield text
        note = struct.pack("<3I8s", len(owner), len(text), 1, owner) + text + bytes(-len(text) % 4)
        start = 64 + 2 * 56
        elf = struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 3, machine, 1, 0, 64, 0, 0, 64, 56, 2, 64, 0, 0)
        elf += struct.pack("<2I6Q", 1, 4, 0, 0, 0, start + len(note), start + len(note), 4096)
        yield elf + struct.pack("<2I6Q", 4, 4, start, start, start, len(note), len(note), 4) + note


def sequence() -> Iterator[bytes]:
    for path in sorted(ROOT.glob("tests/core/engine/saved/*.sequence")):
        yield path.read_bytes()


def tokenizer() -> Iterator[bytes]:
    cases = load(TEXT / "tokenizer/vocabularies.json")
    text = " ".join(cases["texts"]).encode("utf-8", "replace")[:400]
    for name in ("llama", "llama3", "qwen3", "gemma4", "gptoss"):
        config = load(MODELS / name / "hf/tokenizer_config.json")
        yield b"\0".join([compact(load(MODELS / name / "hf/tokenizer.json")), compact(config), text])
    for case in cases.values():
        if "file" in case:
            yield b"\0".join(
                [compact(case["file"] | {"model": cases[case["base"]] | case["file"]["model"]}), b"{}", text]
            )


def template() -> Iterator[bytes]:
    requests = load(TEXT / "template/requests.json")
    for line in (TEXT / "template/snippets.txt").read_text().splitlines():
        if line and not line.startswith("# "):
            yield line.translate(str.maketrans("⏎␍⇥", "\n\r\t")).encode() + b"\0" + compact(requests["data"])
    chats = [path.read_bytes() for path in sorted(TEXT.glob("template/chats/*.jinja"))]
    for chat in chats + [text for text in c_strings("archs/*/template.h") if b"{%" in text]:
        for request in requests.values():
            yield chat + b"\0" + compact(request)


def grammar() -> Iterator[bytes]:
    return (text for text in c_strings("tests/core/text/**/*.c") if b"::=" in text and b"%" not in text)


def schemas_in(value: Any) -> Iterator[bytes]:
    if isinstance(value, dict) and {"type", "enum", "$ref", "anyOf", "oneOf", "allOf"} & value.keys():
        yield compact(value)
    elif isinstance(value, dict | list | tuple):
        for member in value.values() if isinstance(value, dict) else value:
            yield from schemas_in(member)


def schema() -> Iterator[bytes]:
    cases = runpy.run_path(str(TEXT / "grammar/schema/cases.py"))
    yield from schemas_in([value for name, value in cases.items() if name.isupper()])
    for text in c_strings("tests/core/text/grammar/**/*.c"):
        if text.startswith(b"{`"):
            yield text.replace(b"`", b'"')


TARGETS: dict[str, tuple[Callable[[], Iterator[bytes]], list[str]]] = {
    "gguf": (gguf, ["archs/*/*.c", "abi/sdk/arch/*.c", "abi/sdk/text/*", "loader/model/**/*.c"]),
    "safetensors": (safetensors, ["archs/*/names.c", "abi/sdk/arch/*.c", "loader/model/**/*.c"]),
    "adapter": (adapter, ["core/lora/*.c", "abi/sdk/arch/hugging_face.c"]),
    "importance": (importance, ["core/files/quantize/importance.c"]),
    "manifest": (manifest, ["loader/plugin/manifest.c"]),
    "sequence": (sequence, ["core/engine/saved/*.h"]),
    "tokenizer": (tokenizer, ["core/text/tokenizer/import/*.c"]),
    "template": (template, ["core/text/template/**/*.c"]),
    "grammar": (grammar, ["core/text/grammar/**/*.c"]),
    "schema": (schema, ["core/text/grammar/schema/*.c"]),
}


def write_seeds(folder: Path, target: str) -> list[Path]:
    make, sources = TARGETS[target]
    (folder / target).mkdir(parents=True, exist_ok=True)
    words = {word.removeprefix(b"config.") for word in c_strings(*sources) if 0 < len(word) < 48 and b" " not in word}
    lines = ('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words) if word)
    (folder / f"{target}.dict").write_text("".join(lines))
    paths = []
    for number, seed in enumerate(make()):
        paths.append(folder / target / f"seed-{number}")
        paths[-1].write_bytes(seed)
    return paths


if __name__ == "__main__":
    for name in TARGETS:
        write_seeds(Path(sys.argv[1]), name)
