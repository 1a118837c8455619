"""Every example in the manual is run, or is an excerpt of a file that is compiled. The models are small stand-ins."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import mock_hub
import pytest
from command import BUILD, MODELS, PICTURES, QWEN3, ROOT, output, shell
from mock_registry import act_as_registry
from serving import Server

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# Commands that check or pack tenon itself, or need a GPU or a peer.
RUN_BY = {
    "./dev test": "it is a test command",
    "./dev package": "test_packages.py packs this build",
    "./dev cuda-emu": "tests/tools/gpu runs under the emulator",
    "bench/": "tests/bench runs the benchmarks' scripts",
    "bench-memory": "it is a benchmark",
    "pip install": "test_projects.py installs from git",
    "fresh_debian.sh": "it needs root, and twenty minutes",
}
STAND_INS = {
    "model.gguf": "qwen3/model.gguf",
    "qwen3-embedding.gguf": "qwen3-embedding/model.gguf",
    "folder": "qwen3/hf",
    "base": "qwen3/hf",
    "my-adapter": "lora/qwen3/peft",
    "gemma-4-31B.gguf": "gemma4/model.gguf",
    "mtp-gemma-4-31B.gguf": "drafts/gemma4/draft.gguf",
}
STAND_INS_OF = {
    "images": {"model.gguf": "gemma4-vision/model.gguf", "mmproj-F16.gguf": "gemma4-vision/mmproj.gguf"},
    "lora": {"model.gguf": "llama/model.gguf", "base": "llama/hf", "my-adapter": "lora/llama/peft"}
    | dict.fromkeys(["style.gguf", "facts.gguf"], "lora/llama/adapter.gguf"),
}


def blocks(*languages):
    found = [(page.stem, *block) for page in PAGES for block in FENCE.findall(page.read_text())]
    return pytest.mark.parametrize(
        ("page", "text"), [pytest.param(page, text, id=page) for page, language, text in found if language in languages]
    )


@pytest.fixture
def hub(monkeypatch):
    hub = mock_hub.Hub()
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setenv("TENON_REGISTRY", hub.url)
    yield hub
    hub.stop()


@pytest.fixture
def checkout(page, text, hub, monkeypatch, tmp_path):
    """A checkout that is built and installed, with the files and repositories that the page names."""
    for name in [
        name for name in os.environ if name.startswith(("XDG_", "HF_HUB", "HF_HOME")) or "proxy" in name.lower()
    ]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{BUILD}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PKG_CONFIG_PATH", f"{tmp_path}/.local/lib/pkgconfig")
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", "2")
    links = {name: MODELS / path for name, path in (STAND_INS | STAND_INS_OF.get(page, {})).items()}
    links |= {"build": BUILD, "dev": shutil.which("true"), "cat.jpg": PICTURES / "colour.jpg"}
    for name, target in (links | {name: ROOT / name for name in ("docs", "plugins")}).items():
        Path(name).symlink_to(target)
    Path("code.c").write_text("int x;")
    shell("git init -q; for part in core dev; do cmake --install build --prefix .local --component $part; done")

    if repository := re.search(r"hf\.co/(\S+)", text):
        monkeypatch.setattr(mock_hub, "REPOSITORY", repository[1])
        folder = MODELS / ("gpt2/hf" if "gpt2" in repository[1] else "qwen3/hf")
        hub.files = {path.name: path.read_bytes() for path in folder.iterdir()}
    else:
        act_as_registry(hub)


def test_no_block_is_of_a_kind_that_nothing_runs():
    languages = {language for page in PAGES for language, _ in FENCE.findall(page.read_text())}
    assert languages == {"sh", "python", "json", "gbnf", "c", "cmake", "text"}


@blocks("sh")
def test_commands(checkout, text):
    for words, reason in RUN_BY.items():
        if words in text:
            pytest.skip(f"{words}: {reason}")
    if text.startswith("tenon serve "):
        with Server(*text.split()[2:]) as server:
            server.ask("/v1/completions", {"prompt": "a", "max_tokens": 1})
        return
    if nvcc := re.search(r"/usr/local/\S+/nvcc", text):
        compilers = re.search(r"TENON_CUDA_COMPILERS:\w+=([^;\n]*)", (BUILD / "CMakeCache.txt").read_text())[1]
        if not os.path.isabs(compilers):
            pytest.skip("the build names no nvcc")
        text = text.replace(nvcc[0], f"{compilers} -DTENON_CUDA_TARGETS=80")
    shell(text)


@blocks("python")
def test_python(checkout, text, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "abi/python"))
    monkeypatch.setenv("TENON_LIBRARY", str(BUILD / "lib/libtenon.so"))
    subprocess.run([sys.executable, "-c", text], check=True)


@blocks("json")
def test_requests(checkout, text):
    with Server(QWEN3) as server:
        server.ask("/v1/chat/completions", text.encode())


@blocks("gbnf")
def test_grammars(checkout, text):
    assert re.fullmatch(r"[a-z(][a-z(),. ]*\n", output("run", QWEN3, "a", "--raw", "--grammar", text, "-n", 20))


@blocks("c", "cmake")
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
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], (
                page.name,
                anchor,
            )
