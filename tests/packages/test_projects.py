"""Other projects build tenon from its source: with CMake, and with pip."""

import shutil
import sys
from pathlib import Path

import pytest
from command import MODELS, QWEN3, ROOT, output, shell
from manual import PIP_WAYS

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(outsider C)
set(TENON_CUDA_COMPILERS "" CACHE STRING "")
set(TENON_VULKAN OFF CACHE BOOL "")
{adoption}
add_executable(chat {examples}/chat.c)
target_link_libraries(chat PRIVATE tenon::tenon)
file(GLOB sources {examples}/gpt2/*.c)
tenon_add_arch(gpt2 SERVES gpt2 SOURCES ${{sources}} VERSION 1)
"""
ADOPTIONS = {
    "add_subdirectory": "add_subdirectory({source} tenon EXCLUDE_FROM_ALL)",
    "FetchContent": "include(FetchContent)\nFetchContent_Declare(tenon GIT_REPOSITORY file://{source} GIT_TAG main)\n"
    "FetchContent_MakeAvailable(tenon)",
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("source") / "tenon"
    left_out = {ROOT: ["shared", ".git", *(path.name for path in ROOT.glob("build*"))], ROOT / "tests": ["models"]}
    shutil.copytree(ROOT, folder, ignore=lambda parent, _: left_out.get(Path(parent), []))
    author = "-c user.name=test -c user.email=test@localhost"
    shell(f"cd $1; git init -qb main; git add .; git {author} commit -qm all", folder)
    return folder


@pytest.mark.parametrize("way", ADOPTIONS)
def test_cmake(repository, way):
    adoption = ADOPTIONS[way].format(source=repository)
    Path("CMakeLists.txt").write_text(PROJECT.format(adoption=adoption, examples=ROOT / "docs/examples"))
    build_type = "" if way == "FetchContent" else "Debug"
    shell("cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=$1 && cmake --build build", build_type)
    assert shell("build/chat $1 hello", QWEN3).strip()
    refusal = shell("build/chat $1 hello 2>&1 || true", MODELS / "gpt2/hf")
    assert "has no chat template" in refusal, "its own plugin is found"


@pytest.mark.parametrize("way", PIP_WAYS)
def test_pip_installs_a_package_that_stands_alone(repository, way):
    shell(f"$1 -m venv venv; . venv/bin/activate; cd $2; {PIP_WAYS[way].text}", sys.executable, repository)
    Path("ask.py").write_text(
        "import sys, tenon\n"
        "print(tenon.Context(tenon.Model(sys.argv[1])).chat('hello', max_tokens=9, temperature=0).text())\n"
        "print(open('/proc/self/maps').read(), file=sys.stderr)\n"
    )
    assert shell("venv/bin/python ask.py $1 2>maps", QWEN3) == output("run", QWEN3, "hello", "-n", 9, "--temp", 0)
    for name in ("libtenon", "libjansson", "libutf8proc"):
        assert f"site-packages/tenon/lib/{name}" in Path("maps").read_text()
    assert list(Path("venv").glob("lib/*/site-packages/tenon/py.typed"))
