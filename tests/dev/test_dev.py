"""./dev, in a small project of its own, with an apt-get that only takes notes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from command import PATIENCE, ROOT

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(small C)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_executable(tenon main.c)
if(TENON_BUILD_TESTS)
    enable_testing()
    add_executable(cases cases.c)
    target_link_libraries(cases criterion)
    find_program(PYTEST NAMES pytest-3 pytest)
    add_test(NAME criterion COMMAND cases)
    add_test(NAME pytest COMMAND ${PYTEST} -q -rs ${PROJECT_SOURCE_DIR}/test_cases.py)
    add_test(NAME plain COMMAND true)
    add_test(NAME plain-disabled COMMAND false)
    set_tests_properties(plain-disabled PROPERTIES DISABLED ON)
    add_test(NAME absent COMMAND no-such-program)
    add_test(NAME dies-late COMMAND sh -c "echo ok - early && false")
endif()
"""
MAIN = """
#include <stdio.h>
int main(int count, char **words) { printf("%s %c %d", words[1], getchar(), !!fopen(words[count - 1], "r")); return 7; }
"""
CRITERION_CASES = """
#include <criterion/criterion.h>
Test(small, passes) { cr_assert(1); }
Test(small, fails) { cr_assert(0); }
Test(small, skips) { cr_skip_test(); }
"""
PYTEST_CASES = """
import pytest
def test_one(): pass
def test_two(): pass
def test_fails(): assert False
def test_skips(): pytest.skip("for a reason")
"""

pytestmark = pytest.mark.skipif(not shutil.which("ninja"), reason="./dev needs ninja")


def add_program(name, script):
    Path("stand-ins", name).write_text(f"#!/bin/sh\n{script}\n")
    Path("stand-ins", name).chmod(0o755)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "small project"
    (folder / "tests/support").mkdir(parents=True)
    shutil.copytree(ROOT / ".ci", folder / ".ci")
    for name in ("dev", "tests/support/tally.py"):
        shutil.copy(ROOT / name, folder / name)
    files = {"CMakeLists.txt": PROJECT, "main.c": MAIN, "cases.c": CRITERION_CASES, "test_cases.py": PYTEST_CASES}
    for name, text in files.items():
        (folder / name).write_text(text)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")  # the small project needs none of the server's clients
    Path("stand-ins").mkdir()
    add_program("micromamba", "false")
    add_program("sudo", 'exec "$@"')
    add_program("apt-get", f'cat; echo "$DEBIAN_FRONTEND $*" >>{tmp_path}/apt.log')
    monkeypatch.setenv("PATH", f"{tmp_path}/stand-ins:{os.environ['PATH']}")
    return folder


def dev(folder, *words):
    return subprocess.run([folder / "dev", *words], input="x", capture_output=True, text=True, timeout=PATIENCE)


def test_run_installs_builds_and_hands_over(project, tmp_path):
    Path("relative path").touch()
    add_program("pkg-config", '[ "$2" != libedit ]')
    first = dev(project, "run", "relative path")
    assert (first.returncode, first.stdout) == (7, "run x 1")
    assert "missing: libedit-dev" in first.stderr
    install = Path("apt.log").read_text().splitlines()[-1]
    assert install.startswith("noninteractive") and "libedit-dev" in install and "criterion" not in install

    add_program("pkg-config", "true")
    second = dev(project, "run", "relative path")
    assert second.stdout == first.stdout
    assert all(line.startswith("dev: going on without") for line in second.stderr.splitlines())

    moved = project.rename(tmp_path / "moved")
    (moved / "main.c").write_text("not C")
    broken = dev(moved, "run")
    assert (broken.returncode, broken.stdout) == (1, "")
    assert "not C" in broken.stderr


def test_total_counts_cases_not_programs(project):
    result = dev(project, "test")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "5 passed, 4 failed, 3 skipped")
    assert "skipped in criterion: small::skips" in result.stdout and "for a reason" in result.stdout
    result = dev(project, "test", "-R", "plain")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "1 passed, 0 failed, 1 skipped")
