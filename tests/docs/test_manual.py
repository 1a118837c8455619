"""Every example in the manual is run, or is an excerpt of a file that is compiled. The models are small stand-ins."""

import os
import re
import subprocess
import sys
from pathlib import Path

import mock_hub
import pytest
from checkout import STAND_INS, make_checkout
from command import BUILD, MODELS, PICTURES, QWEN3, ROOT, output, shell
from manual import BLOCKS, FENCE, PACKING, PAGES, PIP_WAYS, block_with
from mock_registry import act_as_registry
from serving import Server

GPU_PLUGINS = BUILD / "tests/gpu-plugins"
MODEL_FILES = {
    "model.gguf": "qwen3/model.gguf",
    "qwen3-embedding.gguf": "qwen3-embedding/model.gguf",
    "folder": "qwen3/hf",
    "base": "qwen3/hf",
    "my-adapter": "lora/qwen3/peft",
    "gemma-4-31B.gguf": "gemma4/model.gguf",
    "mtp-gemma-4-31B.gguf": "drafts/gemma4/draft.gguf",
}
MODEL_FILES_OF = {
    "images": {"model.gguf": "gemma4-vision/model.gguf", "mmproj-F16.gguf": "gemma4-vision/mmproj.gguf"},
    "lora": {"model.gguf": "llama/model.gguf", "base": "llama/hf", "my-adapter": "lora/llama/peft"}
    | dict.fromkeys(["style.gguf", "facts.gguf"], "lora/llama/adapter.gguf"),
}


# Commands that need more than a checkout, or whose exit status says too little.
FIRST_STEPS = block_with("./dev run")
SERVING = block_with("tenon serve")
COMPARING = block_with("bench/compare.py")
BUILDING_CUDA = block_with("-S plugins/cuda")
EMULATING = block_with("./dev cuda-emu")
CHECKING_GPUS = block_with("bench/gpu-check")
WITH_OWN_TESTS = [FIRST_STEPS, SERVING, COMPARING, BUILDING_CUDA, EMULATING, CHECKING_GPUS, PACKING, *PIP_WAYS.values()]


def runs(*blocks):
    return pytest.mark.parametrize(("page", "text"), [pytest.param(page, text, id=page) for page, _, text in blocks])


def runs_all(*languages):
    return runs(*(block for block in BLOCKS if block.language in languages and block not in WITH_OWN_TESTS))


def needs_backend(name):
    return pytest.mark.skipif(not (GPU_PLUGINS / f"backend-{name}.so").exists(), reason=f"{name} is not built")


def add_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def hub(monkeypatch):
    hub = mock_hub.Hub()
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("TENON_REGISTRY", hub.url)
    yield hub
    hub.stop()


@pytest.fixture
def checkout(page, text, hub, monkeypatch, tmp_path):
    """With the files and repositories that the block names. It is built and installed, unless the block does that."""
    for name in list(os.environ):
        if name.startswith(("XDG_", "HF_HUB", "HF_HOME")) or "proxy" in name.lower():
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/.local/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PKG_CONFIG_PATH", f"{tmp_path}/.local/lib/pkgconfig")
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", "2")

    make_checkout(tmp_path, BUILD)
    shell("git init -q")
    if "./dev" not in text and "--bundle" not in text:
        Path("build").symlink_to(BUILD)
        shell("for part in core dev; do cmake --install build --prefix .local --component $part; done")

    for name, path in (MODEL_FILES | MODEL_FILES_OF.get(page, {})).items():
        Path(name).symlink_to(MODELS / path)
    Path("cat.jpg").symlink_to(PICTURES / "colour.jpg")
    Path("code.c").write_text("int x;")
    if repository := re.search(r"hf\.co/(\S+)", text):
        monkeypatch.setattr(mock_hub, "REPOSITORY", repository[1])
        folder = MODELS / ("gpt2/hf" if "gpt2" in repository[1] else "qwen3/hf")
        hub.files = {path.name: path.read_bytes() for path in folder.iterdir()}
    else:
        act_as_registry(hub)


def test_no_block_is_of_a_kind_that_nothing_runs():
    assert {block.language for block in BLOCKS} == {"sh", "python", "json", "gbnf", "c", "cmake", "text"}


@runs_all("sh")
def test_commands(checkout, text):
    shell(text)


@runs(FIRST_STEPS)
def test_the_first_steps_download_and_test(checkout, text, hub):
    assert shell(text).endswith("1 passed, 0 failed, 0 skipped\n")
    assert "model.safetensors" in hub.downloads()


@runs(SERVING)
def test_serving(checkout, text):
    with Server(*text.removeprefix("tenon serve ").split()) as server:
        server.ask("/v1/completions", {"prompt": "a", "max_tokens": 1})


@runs(COMPARING)
def test_comparing_gives_every_table_and_the_chart(checkout, text):
    Path("PATH").symlink_to(STAND_INS / "peer")
    assert len(re.findall(r"^\| small \|.*×", shell(text), re.MULTILINE)) == 5
    assert "small" in Path("speed.svg").read_text()


@runs(BUILDING_CUDA)
def test_cuda_builds_against_an_installed_core(checkout, text):
    nvcc = re.search(r"TENON_CUDA_COMPILERS:\w+=([^;\n]*)", (BUILD / "CMakeCache.txt").read_text())[1]
    if not os.path.isabs(nvcc):
        pytest.skip("the build names no nvcc")
    shell(re.sub(r"/usr/local/\S+/nvcc", f"{nvcc} -DTENON_CUDA_TARGETS=80", text))
    assert list(Path(".local/lib/tenon").glob("backend-cuda*.so"))


@needs_backend("cuda13")
@runs(EMULATING)
def test_the_emulated_gpu_is_listed(checkout, text):
    assert re.search(r"^cuda:0 .*Emulated", shell(text), re.MULTILINE)


def sample_the_conformance_suite(program):
    whole_suite = program.rename(program.with_name("whole-suite"))
    add_program(program, f'exec {whole_suite} "$@" --only rms_norm')


def take_cuda_as_built():
    """Another test builds the real folder against an installed core."""
    Path("plugins").unlink()
    Path("plugins/cuda").mkdir(parents=True)
    Path("plugins/cuda/CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(built C)\nfind_package(tenon REQUIRED)\n"
        f'file(COPY "{GPU_PLUGINS}/backend-cuda13.so" DESTINATION ${{TENON_GPU_PLUGIN_OUTPUT_DIRECTORY}})\n'
    )
    Path(".local/bin").mkdir(parents=True)
    add_program(Path(".local/bin/nvcc"), "false")  # it only has to be on the PATH


@needs_backend("cuda13")
@needs_backend("vulkan")
@runs(CHECKING_GPUS)
def test_a_bundle_checks_the_gpus_of_another_machine(checkout, text, monkeypatch):
    here, there = text.splitlines()
    shell(here)

    sample_the_conformance_suite(Path("build/gpu-bundle/bin/tenon-conformance").absolute())
    take_cuda_as_built()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests/cuda-emu"))
    printed = shell(there)
    for device in ("cuda:0", "vulkan:0"):
        assert re.search(f"passed +{device}, conformance: [1-9]", printed), printed
        assert re.search(f"passed +{device}, logits: 1 models", printed), printed


@runs_all("python")
def test_python(checkout, text, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "abi/python"))
    monkeypatch.setenv("TENON_LIBRARY", str(BUILD / "lib/libtenon.so"))
    subprocess.run([sys.executable, "-c", text], check=True)


@runs_all("json")
def test_requests(checkout, text):
    with Server(QWEN3) as server:
        server.ask("/v1/chat/completions", text.encode())


@runs_all("gbnf")
def test_grammars(checkout, text):
    assert re.fullmatch(r"[a-z(][a-z(),. ]*\n", output("run", QWEN3, "a", "--raw", "--grammar", text, "-n", 20))


@runs_all("c", "cmake")
def test_excerpts(page, text):
    sources = [path for folder in ("docs/examples", "archs") for path in (ROOT / folder).rglob("*") if path.is_file()]
    assert any("".join(text.split()) in "".join(path.read_text().split()) for path in sources)


def test_every_quoted_message_exists():
    folders = ("abi/sdk", "core", "loader", "plugins", "tools")
    source = "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.c"))
    messages = re.sub(r'"\s+"', "", source)
    cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/troubleshooting.md").read_text(), re.MULTILINE)
    quotes = re.findall(r"`(.*?)`", " ".join(cells))
    assert len(quotes) > 20 and [quote for quote in quotes if quote not in messages] == []


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in anchors, (page.name, anchor)
