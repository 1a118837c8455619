"""logits, perplexity and bench."""

import json
import math
import os
import resource
from pathlib import Path

import pytest
from command import LLAMA, MODELS, QWEN3, floats, id_list, output, reference, refusal, report, tenon
from terminal import Terminal

EXACT = ("--kv-type", "f32")
TEXT = "The quick brown fox jumps over the lazy dog, and the dog sleeps on. Grüße!\n"
WIDTH = 309  # of the llama model's logits


@pytest.mark.parametrize("batch", [(), ("--batch", 1), ("--batch", 7), ("--batch", 100_000)], ids=str)
@pytest.mark.parametrize("model", ["llama/model.gguf", "qwen3/hf"])
def test_logits_match_transformers(model, batch):
    ids, expected = reference(model.split("/")[0])
    result = tenon("logits", MODELS / model, "--ids", id_list(ids), "-o", "out", *EXACT, *batch)
    assert (result.stdout, result.messages, os.listdir()) == (b"", "", ["out"])
    pairs = zip(floats(Path("out").read_bytes()), expected, strict=True)
    bound = 1e-4 * max(map(abs, expected))
    assert all(abs(ours - theirs) <= bound for ours, theirs in pairs)


def test_logits_go_to_pipes_descriptors_and_through_links():
    words = ("logits", LLAMA, "--ids", "1,2,3", "-o")
    expected = tenon(*words, "-").stdout
    assert len(expected) == 3 * WIDTH * 4
    assert tenon(*words, "/dev/stdout").stdout == expected
    assert tenon("logits", LLAMA, "-f", "-", "-o", "-", stdin=b"[1, 2,\r\n 3]\n").stdout == expected

    Path("log").write_bytes(b"before")
    with open("log", "ab") as log:
        tenon(*words, "/dev/stdout", stdout=log)
    assert Path("log").read_bytes() == b"before" + expected

    Path("link").symlink_to("log")
    Path("log").chmod(0o600)
    tenon(*words, "link")
    assert (Path("log").read_bytes(), Path("log").stat().st_mode & 0o777) == (expected, 0o600)

    with Terminal(*words, "-") as terminal:
        terminal.expect("is a terminal")
        assert terminal.finish() == 1


def test_failed_logits_leave_the_old_file():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    Path("out").write_text("old")
    words = ("logits", LLAMA, "--batch", 1, "-o", "out", "--ids")
    assert "File too large" in refusal(*words, "1,2,3", preexec_fn=limit_file_size)
    for bad in (WIDTH, -1, 2**32 + 1, 10**30):
        assert f"token id {bad} " in refusal(*words, f"1,{bad}")
    assert "3 tokens do not fit a context of 2" in refusal(*words, "1,2,3", "-c", 2)
    assert (os.listdir(), Path("out").read_text()) == (["out"], "old")


@pytest.mark.parametrize(("path", "cause"), [("/dev/full", "No space"), ("absent/out", "No such"), (".", "directory")])
def test_unwritable_logits(path, cause):
    assert cause in refusal("logits", LLAMA, "--ids", "1", "-o", path)


def losses(ids):
    logits = floats(tenon("logits", LLAMA, "--ids", id_list(ids), "-o", "-", *EXACT).stdout)
    rows = [logits[start : start + WIDTH] for start in range(0, len(logits) - WIDTH, WIDTH)]
    return [math.log(sum(map(math.exp, row))) - row[following] for row, following in zip(rows, ids[1:], strict=True)]


@pytest.mark.parametrize("left_over", [0, 1, 2, 20])
def test_perplexity_scores_all_but_the_first_token_of_each_window(left_over):
    Path("text").write_text(TEXT, "utf-8-sig")
    ids = json.loads(output("tokenize", LLAMA, "-p", TEXT, "--bos"))
    window = len(ids) - left_over
    expected = [loss for start in range(0, len(ids), window) for loss in losses(ids[start : start + window])]

    result = report("perplexity", LLAMA, "-f", "text", "--batch", 9, *EXACT, *(("-c", window) if left_over else ()))
    assert (result["tokens"], result["scored"]) == (len(ids), len(expected))
    assert result["perplexity"] == pytest.approx(math.exp(sum(expected) / len(expected)), rel=1e-4)


def test_perplexity_of_a_model_that_knows_nothing_is_its_vocabulary_size(parrot):
    assert output("perplexity", parrot("x"), "-f", "-", stdin=TEXT.encode()).startswith("perplexity 307.0000 ")


def test_perplexity_needs_two_tokens():
    assert "at least 2 tokens" in refusal("perplexity", QWEN3, "-f", "-", stdin=b"q")


def test_bench():
    result = report("bench", QWEN3, "-p", 20, "-n", 4, "-d", 9, "-r", 2)
    assert result.pop("pp_tps") > 0 and result.pop("tg_tps") > 0
    assert result == {"pp_tokens": 20, "tg_tokens": 4, "depth": 9, "repeats": 2, "parallel": 1}
    assert report("bench", QWEN3, "-p", 0, "-n", 2)["pp_tps"] is None
    assert output("bench", QWEN3, "-p", 4, "-n", 0).split()[:3] == ["prompt", "4", "tokens"]
    assert "29 tokens do not fit" in refusal("bench", QWEN3, "-p", 20, "-n", 4, "-d", 9, "-c", 28)


def test_bench_in_parallel_steps_every_sequence_at_once():
    words = ("bench", QWEN3, "-p", 0, "-n", 4, "-r", 2, "--parallel", 3, "--device", "cpu")
    result = tenon(*words, "--profile", "--json")
    assert json.loads(result.stdout)["parallel"] == 3
    assert "27 tokens in 9 steps" in result.messages, "a warm-up and two repeats"
    assert "matmul" in result.messages
    assert "over 3 sequences" in output(*words, "-d", 5)
