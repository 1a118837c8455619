"""What the assembler made of the kernels, which no emulator runs."""

import re
import shutil
import subprocess

import pytest
from command import BUILD
from gpus import PLUGINS, SANITIZED

TARGETS = {"cuda12": [61, 70, 75, 80, 86, 87, 89, 90, 100, 120], "cuda13": [75, 80, 86, 87, 89, 90, 100, 110, 120, 121]}

pytestmark = pytest.mark.skipif(
    SANITIZED or not shutil.which("cuobjdump"), reason="it takes cuobjdump and every target"
)


def run(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True).stdout


def fatbin_of(toolkit):
    path = BUILD / "plugins" / "cuda" / f"{toolkit}.fatbin"
    if not path.exists():
        pytest.skip(f"{toolkit} is not built")
    return path


@pytest.mark.parametrize("toolkit", TARGETS)
def test_every_target_is_there_and_no_kernel_spills(toolkit):
    usage = run("cuobjdump", "-res-usage", fatbin_of(toolkit))
    images = re.findall(r"Fatbin elf code:.*?arch = sm_(\d+)(.*?)(?=Fatbin |\Z)", usage, re.DOTALL)
    assert sorted(int(sm) for sm, _ in images) == TARGETS[toolkit]
    stacks = {
        (sm, name): int(size)
        for sm, text in images
        for name, size in re.findall(r"Function (\w+):\s.*?STACK:(\d+)", text)
    }
    assert len(stacks) > 40 * len(images)
    assert {kernel: size for kernel, size in stacks.items() if size > 0} == {}


@pytest.mark.parametrize(
    ("toolkit", "sm", "kernel", "instructions"),
    [
        ("cuda12", 75, "matvec_q6_k", ["IDP"]),
        ("cuda12", 75, "tile_steps", ["IMMA", "LDSM"]),
        ("cuda13", 80, "tile_offsets", ["IMMA", "LDSM", "LDGSTS"]),
        ("cuda13", 90, "matvec_q4_0", ["IDP", "LDG.E.EF.128", "ACQBULK"]),
        ("cuda13", 110, "tile_f16", ["HMMA", "LDSM"]),
        ("cuda13", 120, "flash_attend_128", ["HMMA", "LDSM", "LDGSTS"]),
    ],
)
def test_the_intended_instructions_are_used(toolkit, sm, kernel, instructions):
    code = run("cuobjdump", "-sass", "-arch", f"sm_{sm}", "-fun", kernel, fatbin_of(toolkit))
    assert [each for each in instructions if each not in code] == []


@pytest.mark.parametrize("toolkit", TARGETS)
def test_a_plugin_is_small_and_needs_only_the_c_library(toolkit):
    fatbin_of(toolkit)
    plugin = PLUGINS / f"backend-{toolkit}.so"
    assert plugin.stat().st_size < 40e6
    needed = set(re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", plugin)))
    assert "libc" in needed and needed <= {"libc", "libm", "libdl", "libpthread", "ld"}
