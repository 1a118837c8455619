"""convert: what it writes is the model, and is there only when whole."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from checkpoints import change_tensors, copy_of, overwrite, wide_llama
from command import LLAMA, MODELS, TENON, error_of, llama_cpp_logits, logits, output, reference, refusal, report, tenon

FOLDERS = [path for path in sorted(MODELS.glob("*/hf*")) if path.parent.name not in ("gpt2", "qwen3-embedding")]
OLLAMA = sorted(MODELS.glob("*/model-ollama*.gguf"))
SOURCES = [str(path.relative_to(MODELS)) for path in (*FOLDERS, *OLLAMA, MODELS / "qwen3moe/model-00002-of-00003.gguf")]
TEXT = " The  naïve fox, 1234 times;\n\tsaid 你好"
OUT = Path("out.gguf")


@pytest.mark.parametrize("source", SOURCES)
def test_a_conversion_has_the_logits_and_tokens_of_its_source(source):
    tenon("convert", MODELS / source, "-o", OUT)
    ids, expected = reference(Path(source).parent)
    assert error_of(logits(OUT, ids=ids), expected) <= (6e-2 if "mxfp4" in source else 1e-4)
    assert report("check", OUT)["sound"]
    assert output("tokenize", OUT, "-p", TEXT, "--bos") == output("tokenize", MODELS / source, "-p", TEXT, "--bos")
    if report("show", MODELS / source)["template"]:
        assert output("show", OUT, "--template") == output("show", MODELS / source, "--template")


def layout(path):
    shown = report("show", path, "--tensors")
    return shown["metadata"], {each["name"]: [n for n in each["shape"] if n > 1] for each in shown["tensors"]}


@pytest.mark.parametrize("source", [source for source in SOURCES if (MODELS / source).with_name("model.gguf").exists()])
def test_a_conversion_has_the_keys_and_tensors_of_llama_cpps_dialect(source):
    tenon("convert", MODELS / source, "-o", OUT)
    keys, tensors = layout(OUT)
    wanted_keys, wanted_tensors = layout((MODELS / source).with_name("model.gguf"))
    if "gemma4-moe" not in source:  # llama.cpp takes its gate and up experts joined or apart
        assert tensors == wanted_tensors
    implied = ("vocab_size", "key_length", "value_length") if source.startswith("llama-linear") else "vocab_size"
    for key, wanted in wanted_keys.items():
        if key.startswith(wanted_keys["general.architecture"]) and not key.endswith(implied):
            is_repeated = isinstance(keys.get(key), list) and not isinstance(wanted, list)
            assert keys.get(key) == ([wanted] * len(keys[key]) if is_repeated else wanted), key


# llama.cpp b9222 is no oracle for the others (tests/models/README.md), and reads no norm_top_k_prob.
BEYOND_LLAMA_CPP = ("mistral", "qwen3moe-unnormalized")


@pytest.mark.parametrize("source", [source for source in SOURCES if not source.startswith(BEYOND_LLAMA_CPP)])
def test_llama_cpp_reads_a_conversion_alike(source, llama_cpp):
    tenon("convert", MODELS / source, "-o", OUT, "--type", "f32")
    ids, theirs = llama_cpp_logits(llama_cpp, OUT, TEXT)
    assert ids == json.loads(output("tokenize", OUT, "-p", TEXT, "--bos"))
    if source.startswith("gptoss"):  # it rounds the ends of YaRN's ramp, so it is held to its own logits
        tenon("quantize", MODELS / "gptoss/model.gguf", "reference.gguf", "f32")
        expected = llama_cpp_logits(llama_cpp, "reference.gguf", TEXT)[1]
    else:
        expected = logits(OUT, ids=ids)[-len(theirs) :]
    assert error_of(theirs, expected) <= (2e-2 if source.startswith("gemma") else 1e-4)  # it rounds GELU to F16


@pytest.mark.parametrize("kind", ["F32", "f16", "bf16"])
def test_plain_types_keep_small_tensors_in_f32(kind):
    written = report("convert", MODELS / "qwen35moe/hf", "--type", kind, "-o", OUT)
    types = {each["name"]: each["type"] for each in written["tensors"]}
    assert types["blk.0.ffn_up_exps.weight"] == types["token_embd.weight"] == kind.upper()
    assert {types[f"blk.0.{name}"] for name in ("ffn_gate_inp.weight", "ssm_conv1d.weight", "ssm_a")} == {"F32"}
    assert written["bytes"] == OUT.stat().st_size
    ids, expected = reference("qwen35moe")
    assert error_of(logits(OUT, ids=ids), expected) <= 1e-4


def test_an_embedding_model_keeps_its_pooling():
    tenon("convert", MODELS / "qwen3-embedding/hf", "-o", OUT)
    assert report("embed", OUT, "a text") == report("embed", MODELS / "qwen3-embedding/hf", "a text")


def test_what_is_left_out_is_told():
    result = tenon("convert", MODELS / "gemma4-vision/hf", "-o", OUT, "--json")
    left_out = json.loads(result.stdout)["left_out"]
    assert left_out and all("vision" in name for name in left_out)
    assert f"left out {len(left_out)} tensors" in result.messages


def test_a_dry_run_writes_nothing():
    assert "blk.1.ffn_up.weight" in output("convert", LLAMA, "--dry-run", "--type", "q8_0")
    assert os.listdir() == []


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))


def test_a_failure_leaves_the_earlier_file():
    damaged = change_tensors(copy_of("llama/hf"), overwrite("lm_head.weight", 64, b"\xc0\x7f"))
    OUT.write_text("earlier")
    assert "lm_head.weight" in refusal("convert", damaged, "-o", OUT, "--type", "q4_0")
    assert "bytes are needed" in refusal("convert", LLAMA, "-o", OUT, preexec_fn=limit_file_size)
    assert OUT.read_text() == "earlier" and sorted(os.listdir()) == ["copy", "out.gguf"]


def test_a_kill_leaves_the_earlier_file():
    folder = wide_llama(layers=24)
    OUT.write_text("earlier")
    with subprocess.Popen([TENON, "convert", folder, "-o", OUT, "--type", "iq4_nl", "-t", "1"]) as process:
        while not any("(deleted)" in os.path.realpath(each) for each in Path(f"/proc/{process.pid}/fd").iterdir()):
            if process.poll() is not None:
                pytest.skip("this file system has no files without names")
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert OUT.read_text() == "earlier" and sorted(os.listdir()) == ["out.gguf", "wide"]


def test_only_a_lone_gguf_may_be_replaced_by_its_conversion():
    folder = copy_of("qwen3moe")
    assert "made from" in refusal("convert", folder / "hf", "-o", folder / "hf/model-00002-of-00003.safetensors")
    shard = folder / "model-00001-of-00003.gguf"
    assert "made from" in refusal("quantize", shard, shard, "q8_0")
    lone = folder / "model-ollama.gguf"
    lone.chmod(0o600)
    tenon("convert", lone, "-o", lone)
    assert report("check", lone)["sound"] and lone.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("words", "cause", "status"),
    [
        ((), "-o OUT", 2),
        (("-o", "."), "it is a folder", 1),
        (("-o", "nowhere/out.gguf"), "No such file", 1),
        (("-o", OUT, "--type", "IQ1_S"), "Q4_K_M", 1),
    ],
)
def test_mistakes_are_named(words, cause, status):
    assert cause in refusal("convert", LLAMA, *words, status=status)
