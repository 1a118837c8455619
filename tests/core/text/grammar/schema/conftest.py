"""The program grammar-walker, which walker.c describes."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[5]


@pytest.fixture(scope="session")
def ask():
    program = Path(os.environ.get("TENON_BUILD", ROOT / "build")) / "tests/bin/grammar-walker"
    command = [program, ROOT / "tests/models/qwen3/model.gguf"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as walker:

        def send(schema, walks=0, texts=(), syntax=None):
            request = {"schema": schema, "walks": walks, "texts": list(texts), "syntax": syntax}
            walker.stdin.write(json.dumps(request).encode() + b"\n")
            walker.stdin.flush()
            line = walker.stdout.readline()
            assert line, f"the walker ended on {json.dumps(schema)[:2000]}"
            return json.loads(line)

        yield send
    assert walker.returncode == 0
