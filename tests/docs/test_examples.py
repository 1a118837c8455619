"""The drop-in promise: the manual's examples, built from an installed copy alone, run on a core that is not rebuilt."""

import json
import os
import re
import shutil
import subprocess

import pytest
from command import BUILD, MODELS, ROOT, error_of, floats, id_list, reference

FAMILIES = ["llama3", "qwen3", "qwen35moe", "gemma4-e", "gptoss"]

# The plugins join the hosts' project, so that the SDK is compiled once.
PLUGINS = """
add_subdirectory(gpt2)
add_subdirectory(backend)
"""


def run(*words, status=0):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TENON_", "XDG_"))}
    environment["XDG_DATA_HOME"] = "/nonexistent"
    environment["VK_ICD_FILENAMES"] = "/nonexistent"  # Mesa's drivers leak as they are unloaded
    result = subprocess.run([str(word) for word in words], capture_output=True, env=environment, check=False)
    assert result.returncode == status, (result.stdout + result.stderr).decode(errors="replace")
    return result


class Outsider:
    def __init__(self, folder):
        run("cmake", "--install", BUILD, "--prefix", folder / "installed")
        self.prefix = (folder / "installed").rename(folder / "moved")
        self.tenon = self.prefix / "bin" / "tenon"
        self.source = shutil.copytree(ROOT / "docs" / "examples", folder / "examples")
        self.build = folder / "build"
        with (self.source / "CMakeLists.txt").open("a") as project:
            project.write(PLUGINS)

    def install(self, kernel_only=False):
        flags = f"-fsanitize={os.environ['SANITIZE']}" if os.environ.get("SANITIZE") else ""
        settings = [
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
            f"-DCMAKE_C_FLAGS={flags}",
            f"-DGPT2_KERNEL_ONLY={kernel_only}",
        ]
        run("cmake", "-S", self.source, "-B", self.build, *settings)
        run("cmake", "--build", self.build, "-j", "2")
        (self.prefix / "lib/tenon/arch-gpt2.so").unlink(missing_ok=True)
        run("cmake", "--install", self.build)

    def logit_error(self, case, file, *options):
        """Against transformers, as max |difference| / max |logit|; and the notices."""
        ids, expected = reference(case)
        words = ("--ids", id_list(ids), "-o", "-", "--kv-type", "f32", *options)
        result = run(self.tenon, "logits", MODELS / case / file, *words)
        return error_of(floats(result.stdout), expected), result.stderr.decode()


@pytest.fixture(scope="module")
def outsider(tmp_path_factory):
    outsider = Outsider(tmp_path_factory.mktemp("outsider"))
    assert b"gpt2" in run(outsider.tenon, "run", MODELS / "gpt2/hf", "--raw", "a", status=1).stderr
    outsider.install()
    return outsider


@pytest.mark.parametrize("kernel_only", [True, False])
def test_gpt2_matches_transformers(outsider, kernel_only):
    outsider.install(kernel_only)
    for options in (["--batch", "1"], ["--batch", "7"], [], ["--device", "toy:0"]):
        error, notices = outsider.logit_error("gpt2", "hf", *options)
        assert error < 1e-4
        assert ("no backend knows gpt2.layer_norm/1" in notices) == kernel_only


def test_gpt2_brings_its_own_splitting_pattern(outsider, tmp_path):
    """With a tokenizer.json that splits into single characters, only the plugin's pattern can give the same ids."""
    folder = shutil.copytree(MODELS / "gpt2/hf", tmp_path / "gpt2")
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    split = {"type": "Split", "pattern": {"Regex": "."}, "behavior": "Isolated", "invert": False}
    byte_level = tokenizer["pre_tokenizer"] | {"use_regex": False}
    tokenizer["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [split, byte_level]}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

    def ids(program, model):
        return json.loads(run(program, "tokenize", model, "-p", "the cat's in the sun, and the sky  is there").stdout)

    without_plugin = BUILD / "bin" / "tenon"
    assert ids(outsider.tenon, folder) == ids(without_plugin, MODELS / "gpt2/hf") != ids(without_plugin, folder)


def test_a_position_beyond_the_learned_table_is_an_error(outsider, tmp_path):
    ids = ",".join(["1"] * 129)
    run(outsider.tenon, "logits", MODELS / "gpt2/hf", "--ids", ids, "-o", tmp_path / "out", status=1)


def test_the_toy_backend_runs_its_share_of_a_model(outsider):
    error, notices = outsider.logit_error("qwen35moe", "model.gguf", "--device", "toy:0", "--batch", "7")
    assert error < 1e-4
    assert "instead of toy:0" in notices


def test_the_toy_backend_conforms(outsider):
    plugin = outsider.prefix / "lib/tenon/backend-toy.so"
    report = run(outsider.prefix / "bin/tenon-conformance", plugin).stdout.decode()
    assert re.search(r"^[1-9]\d* passed, 0 failed, [1-9]\d* skipped$", report, re.MULTILINE), report


@pytest.mark.parametrize("family", FAMILIES)
def test_chat_streams_an_answer(outsider, family):
    result = run(outsider.build / "chat", MODELS / family / "model.gguf", 'a "quoted"\nline')
    assert result.stdout.decode().strip()


def test_chat_is_short_and_reports_errors(outsider):
    assert len((outsider.source / "chat.c").read_text().splitlines()) <= 30
    assert b"does not exist" in run(outsider.build / "chat", "missing.gguf", "hello", status=1).stderr
    assert b"usage" in run(outsider.build / "chat", status=1).stderr


def test_schema_gives_a_city_even_from_random_weights(outsider):
    city = json.loads(run(outsider.build / "schema", MODELS / "llama/model.gguf", "Describe Paris.").stdout)
    assert list(city) == ["name", "country_code", "population"]
    assert len(city["name"]) <= 24
    assert re.fullmatch("[A-Z]{2}", city["country_code"])
    assert 1000 <= city["population"] <= 50_000_000


def test_tools_makes_a_call_and_answers_from_it(outsider):
    call, answer = run(outsider.build / "tools", MODELS / "qwen3/model.gguf").stdout.decode().split("\n", 1)
    name, arguments = call.split(" ", 1)
    assert name == "clock"
    assert json.loads(arguments) in ({"zone": "utc"}, {"zone": "local"})
    assert answer.strip()


def test_concurrent_answers_as_if_each_were_alone(outsider):
    program = (outsider.build / "concurrent", MODELS / "qwen35/model.gguf")
    prompts = [f"question {number}" for number in range(6)]
    assert run(*program, *prompts).stdout == b"".join(run(*program, prompt).stdout for prompt in prompts)


def test_embed_finds_a_text_most_like_itself(outsider):
    program = (outsider.build / "embed", MODELS / "qwen3-embedding/model.gguf", "one")
    assert float(run(*program, "two").stdout) < float(run(*program, "one").stdout) == 1


def test_no_library_is_looked_for_in_the_current_folder():
    for path in (BUILD / "bin/tenon", *BUILD.glob("lib/**/*.so"), *BUILD.glob("tests/gpu-plugins/*.so")):
        for folders in re.findall(r"Library r\w*path: \[(.*)\]", run("readelf", "-d", path).stdout.decode()):
            assert all(folder.startswith(("/", "$ORIGIN")) for folder in folders.split(":")), path


def test_each_library_exports_only_what_it_promises(outsider):
    def exported(path):
        lines = run("nm", "-D", "--defined-only", path).stdout.decode().splitlines()
        return {line.split()[2].split("@")[0] for line in lines if line.split()[1] != "A"}

    headers = "".join(path.read_text() for path in (outsider.prefix / "include/tenon").glob("*.h"))
    declared = set(re.findall(r"^TENON_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    assert exported(outsider.prefix / "lib/libtenon.so") == declared
    for plugin in (outsider.prefix / "lib/tenon").glob("*.so"):
        assert exported(plugin) == {"tenon_plugin_table"}
        assert b"libtenon" not in run("readelf", "-d", plugin).stdout
