"""Damaged weights never give an answer, and check lists all that is wrong."""

import json
import subprocess
from pathlib import Path

import pytest
from checkpoints import change_json, change_tensors, copy_of, overwrite, wide_llama
from command import LLAMA, PATIENCE, ROOT, TENON, logits, refusal, report, tenon

NAN = b"\0\0\xc0\x7f"
UP = "model.layers.1.mlp.up_proj.weight"
TABLE = "model.embed_tokens.weight"
ROW_BYTES = 256 * 4
ANSWER = ("a", "--raw", "-n", 1)
OUT = Path("out.gguf")


def faults_of(model, *words):
    result = subprocess.run([TENON, "check", model, "--json", *words], capture_output=True, timeout=PATIENCE)
    found = json.loads(result.stdout)
    assert result.returncode == (0 if found["sound"] else 1)
    return sorted((fault["kind"], fault["tensor"], fault["count"]) for fault in found["faults"])


@pytest.mark.parametrize("name", [UP, TABLE, "model.layers.0.self_attn.q_proj.weight"])
@pytest.mark.parametrize(
    ("data", "cause", "kind", "count"),
    [(NAN * 1139, "1139 of its", "non_finite", 1139), (bytes(16384), "never written", "never_written", 16384)],
    ids=["nan", "hole"],
)
def test_damage_is_named_by_every_reader(name, data, cause, kind, count):
    folder = change_tensors(wide_llama(), overwrite(name, 100 * ROW_BYTES + 400, data))
    for words in (
        ("run", folder, *ANSWER),
        ("run", folder, *ANSWER, "--quant", "q4_0"),
        ("quantize", folder, OUT, "q4_0"),
    ):
        message = refusal(*words)
        assert name in message and cause in message
    assert not OUT.exists()
    ((found_kind, found_name, found_count),) = faults_of(folder)
    assert (found_kind, found_name) == (kind, name) and count <= found_count < count + 4


def test_a_large_table_is_vetted_as_its_rows_are_used():
    def enlarge(tensors):
        dtype, (rows, width), data = tensors[TABLE]
        tensors[TABLE] = tensors["lm_head.weight"] = (dtype, [30 * rows, width], 30 * data)
        change_json(folder / "config.json", vocab_size=30 * rows)
        overwrite(TABLE, 5000 * ROW_BYTES, NAN)(tensors)

    folder = wide_llama()
    change_tensors(folder, enlarge)
    assert logits(folder, ids=[4999, 5001])
    assert TABLE in refusal("logits", folder, "--ids", "1,5000", "-o", "logits")


def test_a_table_with_spare_rows_is_not_said_to_lack_any():
    def enlarge(tensors):
        dtype, (rows, width), data = tensors[TABLE]
        tensors[TABLE] = tensors["lm_head.weight"] = (dtype, [2 * rows, width], 2 * data)

    folder = change_tensors(wide_llama(), enlarge)
    config = json.loads((folder / "config.json").read_text())
    del config["vocab_size"]
    (folder / "config.json").write_text(json.dumps(config))
    assert "added tokens" not in tenon("run", folder, *ANSWER).messages


@pytest.mark.parametrize("mix", ["Q4_0", "Q8_0", "IQ4_XS", "Q4_K_S"])
def test_a_block_scale_that_is_not_finite_is_named(mix):
    tensors = report("quantize", wide_llama(), OUT, mix)["tensors"]
    first = next(index for index, each in enumerate(tensors) if each["name"] == "blk.1.ffn_up.weight")
    data = bytearray(OUT.read_bytes())
    start = len(data) - sum(each["bytes"] for each in tensors[first:])
    data[start : start + 2] = b"\x00\x7c"
    OUT.write_bytes(data)
    assert "blk.1.ffn_up.weight in out.gguf is not finite: 1 of its" in refusal("run", OUT, *ANSWER)


def test_pruned_rows_pass_and_holes_can_be_allowed():
    folder = change_tensors(wide_llama(), overwrite(UP, 10 * ROW_BYTES, bytes(30 * ROW_BYTES)))
    assert "pruned" in tenon("run", folder, *ANSWER).messages and faults_of(folder) == []
    change_tensors(folder, overwrite(UP, 100 * ROW_BYTES + 400, bytes(16384)))
    assert "--allow-zeros" in refusal("run", folder, *ANSWER)
    tenon("run", folder, *ANSWER, "--allow-zeros")
    tenon("convert", folder, "-o", OUT, "--allow-zeros")
    assert faults_of(folder, "--allow-zeros") == []


def test_check_lists_every_fault():
    def spoil(tensors):
        del tensors["model.layers.0.mlp.down_proj.weight"]
        tensors["model.layers.1.input_layernorm.weight"] = ("F32", [1], b"1234")
        overwrite(UP, 0, NAN * 3)(tensors)

    assert faults_of(change_tensors(wide_llama(), spoil)) == [
        ("missing_tensor", "blk.0.ffn_down.weight", 1),
        ("non_finite", UP, 3),
        ("shape", "blk.1.attn_norm.weight", 1),
    ]


def test_training_leftovers_are_named_and_not_written():
    folder = change_tensors(copy_of("llama/hf"), lambda tensors: tensors.update({"optimizer.m": ("F32", [1], NAN)}))
    assert "optimizer.m" in tenon("run", folder, *ANSWER).messages
    assert report("convert", folder, "-o", OUT)["left_out"] == ["optimizer.m"]


def test_a_vocabulary_size_that_disagrees_is_refused():
    folder = copy_of("llama/hf")
    change_json(folder / "config.json", vocab_size=5000)
    assert "vocab_size in config.json is 5000" in refusal("run", folder, *ANSWER)


def test_the_extra_mishaps_come_out_right():
    script = ROOT.parent / "shared/tools/mishaps.py"
    if not script.exists() or subprocess.run(["python3", "-c", "import numpy"], capture_output=True).returncode != 0:
        pytest.skip("the extra fixtures are not beside the checkout, or there is no numpy")
    subprocess.run(["python3", "-B", script, LLAMA, "cases"], check=True, capture_output=True)
    cases = json.loads(Path("cases/cases.json").read_text())
    assert len(cases) >= 28
    for case in cases:
        path = Path("cases", case["file"])
        if case["expect"] == "same":
            assert logits(path, ids=[1, 5, 9]) == logits(LLAMA, ids=[1, 5, 9]), case["what"]
            tenon("quantize", path, OUT, "Q8_0")
            assert faults_of(path) == faults_of(OUT) == []
            continue
        message = refusal("run", path, *ANSWER).replace(str(path), "").lower()
        assert all(any(word.lower() in message for word in group) for group in case["mentions"]), message
        assert faults_of(path), case["what"]
