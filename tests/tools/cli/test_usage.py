"""Help, mistakes on the command line, and the commands that only report."""

import os
import re
import shutil
from pathlib import Path

import pytest
from command import BUILD, LLAMA, MODELS, QWEN3, ROOT, output, refusal, report, tenon

COMMANDS = [
    *("convert", "quantize", "serve", "list", "cp", "rm", "completions"),
    *("run", "embed", "pull", "show", "check", "plugins", "devices", "plan"),
    *("tokenize", "template", "logits", "perplexity", "bench"),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_manual_cover_every_command(command):
    text = output(command, "--help")
    assert text.startswith(f"Usage: tenon {command}")
    assert output("help", command) == text
    assert f"\n  {command} " in output("--help")
    manual = (ROOT / "docs/command-line.md").read_text()
    for option in re.findall(r"^  (-[\w-]+)", text, re.MULTILINE):
        assert re.search(rf"`{option}[ `]", manual), option


def test_version():
    assert re.match(r"tenon \d+\.\d+\.\d+ ", output("--version"))


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("rnu", "did you mean run?"),
        ("tokenise", "did you mean tokenize?"),
        ("-m m", "a command comes before"),
        ("run", "MODEL is missing"),
        ("run m one two", 'unexpected argument "two"'),
        ("run m --tmep 1", "did you mean --temp?"),
        ("run m --json", "unknown option --json"),
        ("run m -n", "-n needs a value"),
        ("run m --raw=1", "takes no value"),
        ("run m -n 12x", '"12x"'),
        ("run m -n 1.5", "whole number"),
        ("run m -n -2", "from -1"),
        ("run m -n=", '""'),
        ("run m -n -", '"-"'),
        ("run m --seed 99999999999999999999", "whole number"),
        ("run m --temp nan", '"nan"'),
        ("run m --temp 0,7", '"0,7"'),
        ("run m --top-p 1.5", "from 0 to 1"),
        ("run m -t 5000", "to 1024"),
        ("run m -ctk f16 -ctv f32", "share one cache type"),
        ("plan m --memory 8G", "cpu=8G"),
        ("plan m --memory cpu=8X", '"cpu=8X"'),
        ("plan m --memory cpu=-1", "a size"),
        ("plan m --memory cpu=1,5G", "a size"),
        ("plan m --memory cpu=99999999999T", "a size"),
        ("plan m -ts 1,,2", "a share"),
        ("plan m -ts nan", "a share"),
        ("plan m --cpu-moe --n-cpu-moe 2", "give one"),
        ("plan m --parallel 0", "from 1"),
        ("run m Hi -l 15", "15+2.5"),
        ("run m Hi -l 15+inf", "15+2.5"),
        ("run m Hi --reasoning yes", "on, off or auto"),
        ("run m Hi --raw --reasoning on", "--reasoning"),
        ("run m Hi --chat-template-kwargs []", "object"),
        ("run m Hi -j {} --grammar g", "either"),
        ("run m Hi --grammar g --grammar-file f", "either"),
        ("embed m a --pooling max", '"max"'),
        ("run -m m -hf a/b", "give one"),
        ("run m Hi --raw --system s", "--system"),
        ("devices m", "unexpected argument"),
        ("tokenize m", "-f FILE"),
        ("template m", "--request"),
        ("template --request r", "--template-file"),
        ("logits m --ids 1", "-o OUT"),
        ("logits m --ids 1,,2 -o out", "token id"),
        ("logits m --ids 1,2x -o out", '"2x"'),
        ("logits m --ids [1,2 -o out", "token id"),
        ("logits m --ids= -o out", "token id"),
        ("logits m --ids 1 -o out --batch 0", "from 1"),
        ("perplexity m -f f -c 1", "at least 2"),
        ("bench m -p 0 -n 0", "nothing to measure"),
    ],
)
def test_bad_usage(line, phrase):
    assert phrase in refusal(*line.split(), status=2)


def test_spellings_and_order_make_no_difference():
    expected = output("run", LLAMA, "- Hi", "-n", 6, "--temp", 0, "--kv-type", "f32")
    assert output("run", "--temp=0", "--n-predict=6", "-ctk", "f32", "-ctv", "f32", "--", LLAMA, "- Hi") == expected
    words = ["-p", "- Hi", "-m", LLAMA, "-n", 6, "--top-k", 1, "-c", 0, "-t", -1, "-ngl", 0, "-s", -1, "-ctk", "f32"]
    result = tenon("run", *words)
    assert (result.stdout.decode(), result.messages) == (expected, "")
    assert output("run", LLAMA, "-n", 6, "--temp", 0, "--", "--help") != output("run", "--help")


def test_gpu_layers_on_the_cpu_get_a_notice():
    assert "the host is the only device" in tenon("run", LLAMA, "Hi", "-n", 1, "-ngl", 99, "--device", "cpu").messages


@pytest.mark.parametrize("words", [("--help",), ("show", LLAMA), ("run", LLAMA, "Hi", "-n", 9, "--temp", 0)])
def test_unwritable_standard_output_is_a_failure(words):
    with open("/dev/full", "wb") as full:
        assert "No space left" in refusal(*words, stdout=full)
    reading, writing = os.pipe()
    os.close(reading)
    assert "Broken pipe" in refusal(*words, stdout=writing)
    os.close(writing)
    assert "standard output" in refusal(*words, preexec_fn=lambda: os.close(1))


def test_missing_and_damaged_models():
    assert "absent.gguf" in refusal("run", "absent.gguf", "Hi")
    assert "hf.co/owner/name" in refusal("run", "owner/name", "Hi")
    assert "nowhere:7" in refusal("run", LLAMA, "Hi", "--device", "nowhere:7")
    whole = LLAMA.read_bytes()
    for damaged in (b"", whole[:20], whole[:3000], whole[:-100], b"XXXX" + whole[4:]):
        Path("damaged.gguf").write_bytes(damaged)
        assert "damaged.gguf" in refusal("run", "damaged.gguf", "Hi")


def test_copied_installation_works_and_names_a_missing_plugin(tmp_path):
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, tmp_path / "copy" / folder, symlinks=True)
    copy = {"program": tmp_path / "copy/bin/tenon"}
    words = ("Hi", "-n", 5, "--temp", 0)
    assert output("run", QWEN3, *words, **copy) == output("run", QWEN3, *words)

    (tmp_path / "copy/lib/tenon/arch-qwen3.so").unlink()
    message = refusal("run", QWEN3, *words, **copy).replace(str(QWEN3), "").replace("bin/../", "")
    assert "qwen3" in message and str(tmp_path / "copy/lib/tenon") in message and "llama" in message
    assert output("run", LLAMA, *words, **copy) == output("run", LLAMA, *words)


def test_plugins(monkeypatch, tmp_path):
    Path("arch-broken.so").write_text("not a library")
    monkeypatch.setenv("TENON_PLUGIN_PATH", str(tmp_path))
    plugins = {Path(plugin["path"]).name: plugin for plugin in report("plugins")["plugins"]}
    assert plugins["arch-qwen3.so"]["usable"] and not plugins["arch-broken.so"]["usable"]
    text = output("plugins")
    assert f"not used: {plugins['arch-broken.so']['reason']}" in text and "qwen3moe" in text


def test_devices():
    cpu = next(device for device in report("devices") if device["name"] == "cpu")
    assert cpu["plugin"] and cpu["rejected"] == []
    assert cpu["description"] in output("devices")


@pytest.mark.parametrize("model", [QWEN3, MODELS / "qwen3/hf"], ids=["gguf", "safetensors"])
def test_show(model):
    tensors = report("show", model)["tensors"]
    assert len(tensors) == 24
    assert re.match("Architecture +qwen3", output("show", model), re.IGNORECASE)
    listed = output("show", model, "--tensors")
    assert all(tensor["name"] in listed for tensor in tensors)


def test_a_file_cannot_put_control_codes_in_a_report_or_a_message():
    hostile = LLAMA.read_bytes().replace(b"\x05\0\0\0\0\0\0\0llama", b"\x05\0\0\0\0\0\0\0\x1b[\xc2\x9bJ")
    Path("hostile.gguf").write_bytes(hostile)
    for text in (output("show", "hostile.gguf"), refusal("run", "hostile.gguf", "Hi")):
        assert "\x1b" not in text and "\x9b" not in text
    assert r"\x1b[\xc2\x9bJ" in output("show", "hostile.gguf")
