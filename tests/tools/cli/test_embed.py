"""embed: poolings, inputs and limits."""

import json
import math
from pathlib import Path

import pytest
from checkpoints import copy_of
from command import QWEN3, output, refusal, report, tenon

EXACT = ("--kv-type", "f32")
TEXTS = ["Grüße", "The quick brown fox", "q"]


def vectors(*words, model=QWEN3, **options):
    return [json.loads(line) for line in output("embed", model, *EXACT, *words, **options).splitlines()]


def close(expected):
    return pytest.approx(expected, abs=1e-4)


def test_poolings_follow_from_the_states_of_the_tokens():
    [states] = vectors(TEXTS[1], "--pooling", "none", "--no-normalize")
    assert len(states) == len(json.loads(output("tokenize", QWEN3, "-p", TEXTS[1])))
    mean = [sum(column) / len(states) for column in zip(*states, strict=True)]
    for pooling, expected in {"last": states[-1], "cls": states[0], "mean": mean}.items():
        assert vectors(TEXTS[1], "--pooling", pooling, "--no-normalize")[0] == close(expected)
    length = math.hypot(*mean[:5])
    assert vectors(TEXTS[1], "--pooling", "mean", "--dimensions", 5)[0] == close([x / length for x in mean[:5]])


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_line_is_an_input(encoding, line_end):
    Path("lines").write_text("\n".join(TEXTS) + "\n\n", encoding, newline=line_end)
    alone = [close(vectors(text, "--pooling", "last")[0]) for text in TEXTS]
    assert vectors("-f", "lines", "--pooling", "last") == alone
    assert vectors("--pooling", "last", stdin=Path("lines").read_bytes()) == alone
    whole = vectors("\n".join(TEXTS), "--pooling", "last")
    assert vectors("-f", "lines", "--separator", "", "--pooling", "last") == whole


def test_the_model_chooses_the_pooling():
    assert "pool" in refusal("embed", QWEN3, "a")
    folder = copy_of("qwen3/hf")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_mean_tokens": true}')
    result = report("embed", folder, *TEXTS, *EXACT)
    assert (result["pooling"], result["dimensions"]) == ("mean", 96)
    assert [entry["embedding"] for entry in result["data"]] == vectors(*TEXTS, "--pooling", "mean", model=folder)


def test_cutting_is_opt_in_and_reported():
    words = ("embed", QWEN3, "123456789", "--pooling", "last", "-c", 4)
    assert "9" in refusal(*words)
    assert "from 9 tokens to 4" in tenon(*words, "--truncate").messages
    [entry] = report(*words, "--truncate", *EXACT)["data"]
    assert (entry["tokens"], entry["cut_tokens"]) == (4, 5)
    assert entry["embedding"] == close(vectors("1234", "--pooling", "last")[0])


def test_a_blank_input_is_named():
    assert "input 2 is blank" in refusal("embed", QWEN3, stdin=b"a\n \nb\n")
    assert len(vectors("--pooling", "last", stdin=b"a\nb\n \t\n")) == 2
    assert "nothing to embed" in refusal("embed", QWEN3)
