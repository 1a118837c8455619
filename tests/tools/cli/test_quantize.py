"""quantize, and quantising while loading."""

import math
import struct
import subprocess
from array import array
from pathlib import Path

import pytest
from checkpoints import change_tensors, copy_of, overwrite, wide_llama
from command import LLAMA, MODELS, error_of, logits, refusal, report, tenon

OUT = Path("out.gguf")
IDS = list(range(3, 67))

# The root mean square error of wide_llama()'s logits for these ids, after llama-quantize b9222.
PEER_ERRORS = {"Q8_0": 0.0315, "Q6_K": 0.0741, "Q5_K_M": 0.123, "Q5_K_S": 0.127, "Q5_1": 0.146, "Q5_0": 0.165}
PEER_ERRORS |= {"Q4_K_M": 0.235, "Q4_K_S": 0.232, "Q4_1": 0.285, "Q4_0": 0.327, "IQ4_NL": 0.274, "IQ4_XS": 0.277}
PEER_ERRORS |= {"Q3_K_L": 0.396, "Q3_K_M": 0.405, "Q3_K_S": 0.526, "Q2_K": 0.762, "MXFP4_MOE": 0.0315}

# Random weights magnify chance: equally good roundings differ by a tenth. It writes neither of the last two unaided.
BOUNDS = {mix: 1.15 * error for mix, error in PEER_ERRORS.items()} | {"MXFP4": 0.5, "Q2_K_S": 0.9}


def types_of(path):
    return {each["name"]: each["type"] for each in report("show", path, "--tensors")["tensors"]}


def test_every_mix_is_near_the_model_and_is_what_loading_makes():
    folder = wide_llama()
    exact = logits(folder, ids=IDS)
    for mix, bound in BOUNDS.items():
        tenon("convert", folder, "-o", OUT, "--type", mix)
        ours = logits(OUT, ids=IDS)
        assert 0 < math.dist(ours, exact) / math.hypot(*exact) <= bound, mix
        assert logits(folder, "--quant", mix, ids=IDS) == ours, mix


def test_the_bytes_depend_neither_on_the_threads_nor_on_the_way():
    folder = wide_llama()
    tenon("convert", folder, "-o", "f32.gguf")
    tenon("quantize", "f32.gguf", OUT, "Q4_K_M", "-t", 1)
    tenon("quantize", folder, "other.gguf", "q4_k", "-t", 3)
    assert OUT.read_bytes() == Path("other.gguf").read_bytes()


def test_a_mix_favours_the_layers_that_llama_cpp_does():
    planned = report("quantize", wide_llama(layers=8), "Q4_K_M", "--dry-run")["tensors"]
    better = sorted(each["name"] for each in planned if each["type"] == "Q6_K")
    layers = [f"blk.{layer}.{part}.weight" for layer in (0, 3, 6, 7) for part in ("attn_v", "ffn_down")]
    assert better == [*layers, "output.weight"]
    assert {each["type"] for each in planned} == {"F32", "Q4_K", "Q6_K"}


@pytest.mark.parametrize("mix", PEER_ERRORS)
def test_llama_quantize_chooses_the_same_types(mix, llama_cpp):
    tenon("convert", wide_llama(layers=16), "-o", "f16.gguf", "--type", "f16")
    tenon("quantize", "f16.gguf", OUT, mix)
    subprocess.run([llama_cpp / "llama-quantize", "f16.gguf", "theirs.gguf", mix], check=True, capture_output=True)
    assert types_of(OUT) == types_of("theirs.gguf")


def test_wishes_override_the_mix():
    wishes = ("--tensor-type", r"blk\.1\.attn_[qk]=q8_0", "--tensor-type", "attn_q=bf16", "--pure")
    ends = ("--token-embedding-type", "q5_1", "--output-tensor-type", "f16")
    tenon("quantize", wide_llama(), OUT, "Q3_K_M", *wishes, *ends)
    types = types_of(OUT)
    names = ("blk.1.attn_q", "blk.1.attn_k", "blk.0.attn_q", "blk.0.attn_v", "token_embd", "output")
    assert [types[f"{name}.weight"] for name in names] == ["Q8_0", "Q8_0", "BF16", "Q3_K", "Q5_1", "F16"]


@pytest.mark.parametrize(
    ("wish", "cause", "status"),
    [
        ("attn_v", "a pattern and a type", 2),
        ("atn_v=q8_0", "no matrix", 1),
        ("(=q8_0", "parenthesis", 1),
        ("v=iq1_s", "iq1_s", 1),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused(wish, cause, status):
    assert cause in refusal("quantize", LLAMA, OUT, "Q4_0", "--tensor-type", wish, status=status)


def test_narrow_rows_and_a_second_rounding_are_told():
    assert "larger type" in tenon("quantize", MODELS / "gptoss/model.gguf", OUT, "Q5_K_M").messages
    assert "Q5_1" in types_of(OUT).values()
    assert "quantised already" in tenon("quantize", OUT, OUT, "Q4_0").messages


def test_mxfp4_experts_stay_as_they_are():
    tenon("quantize", MODELS / "gptoss/hf-mxfp4", OUT, "Q8_0")
    assert types_of(OUT)["blk.0.ffn_up_exps.weight"] == "MXFP4"


def test_a_gguf_file_keeps_its_dialect_and_needs_no_plugin():
    ollama = MODELS / "gemma4-vision/model-ollama.gguf"
    tenon("quantize", ollama, OUT, "Q8_0")
    assert types_of(OUT).keys() == types_of(ollama).keys()
    Path("strange.gguf").write_bytes(LLAMA.read_bytes().replace(b"llama", b"vicun"))
    assert "without checking" in tenon("quantize", "strange.gguf", OUT, "F16").messages
    assert types_of(OUT)["output.weight"] == "F16"


def test_numbers_beyond_a_type_are_refused():
    folder = change_tensors(copy_of("llama/hf"), overwrite("lm_head.weight", 0, b"\x00\x50"))
    assert "output.weight has numbers that are too large for F16" in refusal("quantize", folder, OUT, "F16")
    assert not OUT.exists()


def write_importance(name, numbers):
    """In llama-imatrix's older format."""
    entry = struct.pack(f"<i{len(name)}sii", len(name), name.encode(), 1, len(numbers)) + array("f", numbers).tobytes()
    Path("imatrix.dat").write_bytes(struct.pack("<i", 1) + entry)


def test_importance_protects_the_columns_that_are_used():
    folder = change_tensors(wide_llama(), overwrite("model.norm.weight", 0, array("f", [1, 0, 0, 0] * 64).tobytes()))
    exact = logits(folder, ids=IDS)
    errors = []
    for numbers in ([1, 0, 0, 0] * 64, [0, 1, 1, 1] * 64):
        write_importance("output.weight", numbers)
        tenon("quantize", folder, OUT, "F32", "--output-tensor-type", "q2_k", "--imatrix", "imatrix.dat")
        errors.append(sum((a - b) ** 2 for a, b in zip(logits(OUT, ids=IDS), exact, strict=True)))
    assert 2 * errors[0] < errors[1]


@pytest.mark.parametrize(
    ("name", "numbers", "cause"),
    [
        ("output.weight", [1] * 7, "has 7 numbers"),
        ("other", [1], "none of"),
        ("output.weight", [float("nan")] * 256, "NaN"),
    ],
)
def test_importance_of_another_model_is_refused(name, numbers, cause):
    write_importance(name, numbers)
    assert cause in refusal("quantize", wide_llama(), OUT, "Q4_0", "--imatrix", "imatrix.dat")


def test_what_is_no_importance_matrix_is_refused():
    write_importance("output.weight", [1] * 256)
    Path("cut.dat").write_bytes(Path("imatrix.dat").read_bytes()[:-1])
    for path in ("cut.dat", LLAMA, MODELS / "llama/ids.txt"):
        assert "is no importance matrix" in refusal("quantize", LLAMA, OUT, "Q4_0", "--imatrix", path)


def test_both_of_llama_imatrixs_formats_give_the_same_weights(llama_cpp):
    tenon("convert", MODELS / "qwen3moe/hf", "-o", "f32.gguf")
    text, results = MODELS / "real/prose.txt", []
    for form in ("gguf", "dat"):
        words = ["-m", "f32.gguf", "-f", text, "-c", "128", "-o", f"i.{form}", "--output-format", form]
        subprocess.run([llama_cpp / "llama-imatrix", *words, "--device", "none"], check=True, capture_output=True)
        tenon("quantize", "f32.gguf", OUT, "Q4_0", "--imatrix", f"i.{form}")
        results.append(logits(OUT, ids=IDS))
    tenon("quantize", "f32.gguf", OUT, "Q4_0")
    assert 10 * error_of(*results) < error_of(logits(OUT, ids=IDS), results[0])
