"""Runs the built command."""

import json
import os
import subprocess
import time
from array import array
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD", ROOT / "build"))
TENON = BUILD / "bin" / "tenon"
MODELS = ROOT / "tests" / "models"
LLAMA = MODELS / "llama" / "model.gguf"
QWEN3 = MODELS / "qwen3" / "model.gguf"
PICTURES = ROOT / "tests/tools/pictures/samples"
PATIENCE = 120  # seconds; only ends a test that hangs


def tenon(*words, status=0, program=TENON, stdin=b"", stdout=subprocess.PIPE, **options):
    """Checks the exit status, and that a failure explains itself on standard error alone."""
    words = [word if isinstance(word, bytes) else str(word) for word in words]
    result = subprocess.run(
        [program, *words], input=stdin, stdout=stdout, stderr=subprocess.PIPE, timeout=PATIENCE, **options
    )
    result.messages = result.stderr.decode()
    assert result.returncode == status, result.messages
    if status != 0:
        assert "tenon: error: " in result.messages
        assert result.messages.splitlines()[-1].startswith("  "), "a failure ends with its remedy"
        assert not result.stdout
    return result


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def shell(script, *arguments):
    """Its standard output. The arguments are $1 and so on."""
    command = ["sh", "-ec", script, "sh", *map(str, arguments)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def output(*words, **options):
    return tenon(*words, **options).stdout.decode()


def report(*words, **options):
    return json.loads(tenon(*words, "--json", **options).stdout)


def refusal(*words, status=1, **options):
    return tenon(*words, status=status, **options).messages


def floats(data):
    return array("f", data)


def reference(case):
    """A test model's ids, and transformers' logits for them."""
    ids = [int(word) for word in (MODELS / case / "ids.txt").read_text().replace(",", " ").split()]
    return ids, floats((MODELS / case / "logits.f32").read_bytes())


def logits(model, *words, ids, **options):
    return floats(
        tenon("logits", model, "--ids", id_list(ids), "-o", "-", "--kv-type", "f32", *words, **options).stdout
    )


def llama_cpp_logits(folder, model, text, *words):
    """llama.cpp's ids for the text, and the logits after the last."""
    exact = ("-ctk", "f32", "-ctv", "f32", "-fa", "off", "--device", "none")
    command = [folder / "llama-debug", "-m", model, "-p", text, "--save-logits", "--logits-output-dir", ".", *exact]
    subprocess.run([*command, *words], check=True, capture_output=True, timeout=PATIENCE)
    stem = f"llamacpp-{Path(model).stem}"
    return array("i", Path(f"{stem}-tokens.bin").read_bytes()).tolist(), floats(Path(f"{stem}.bin").read_bytes())


def error_of(ours, expected):
    return max(abs(a - b) for a, b in zip(ours, expected, strict=True)) / max(map(abs, expected))


def id_list(ids):
    return ",".join(map(str, ids))
