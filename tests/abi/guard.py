#!/usr/bin/env python3
"""Holds headers to a frozen release, on x86-64 and aarch64. `guard.py freeze 1.1` records today's as a new one."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "abi/include"
MACHINES = ["x86_64", "aarch64"]
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
STRUCT = re.compile(r"^(?:typedef )?struct (\w+) \{(.*?)^\}", re.MULTILINE | re.DOTALL)


def compiler_for(machine: str) -> str:
    return f"{machine}-linux-gnu-gcc"


def run(*words: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)


def output_of(*words: str | Path, folder: Path | None = None) -> str:
    result = run(*words, folder=folder)
    if result.returncode != 0:
        raise RuntimeError(result.stdout)
    return result.stdout


class Release:
    """The names that a folder of headers declares."""

    def __init__(self, headers: Path) -> None:
        paths = sorted(headers.rglob("*.h"))
        text = COMMENT.sub("", "".join(path.read_text() for path in paths))
        self.includes = "".join(f"#include <{path.relative_to(headers)}>\n" for path in paths)
        self.functions: list[str] = re.findall(r"^TENON_API [^(]*?(\w+)\(", text, re.MULTILINE)
        self.numbers: list[str] = re.findall(r"(TENON_\w+)(?= = | [0-9])", text)
        self.numbers.remove("TENON_ABI_REVISION")
        self.texts: list[tuple[str, str]] = re.findall(r'#define (TENON_\w+) (".*")', text)
        self.structs = {name: self.members_in(body) for name, body in STRUCT.findall(text)}

    @staticmethod
    def members_in(body: str) -> list[str]:
        plain = re.sub(r"\(\*(\w+)\)\([^;]*", r"\1", body)
        return re.findall(r"(\w+)(?:\[\w+\])?[,;]", plain)

    def can_grow(self, struct: str) -> bool:
        return self.structs[struct][0] == "size"


def build_witness(release: Release, headers: Path, machine: str, folder: Path) -> Path:
    """A library with a variable for each function and struct, since plugins' tables are reached from no export."""
    lines = [f"__typeof__({name}) *function_{name};" for name in release.functions]
    lines += [f"{name} *struct_{name};" for name in release.structs]
    (folder / "witness.c").write_text(release.includes + "\n".join(lines) + "\n")
    flags = ["-g", "-shared", "-fPIC", "-nostdlib", "-ffreestanding"]
    output_of(compiler_for(machine), *flags, f"-I{headers}", "witness.c", "-o", "witness.so", folder=folder)
    return folder / "witness.so"


def layout_program(release: Release) -> str:
    lines = []
    for name, members in release.structs.items():
        kind = "GROWS" if release.can_grow(name) else "FIXED"
        lines.append(f'printf("\\n{kind}({name}, %zu)\\n", sizeof({name}));')
        for member in (member for member in members if member != "reserved"):
            place = f"offsetof({name}, {member}), sizeof((({name} *)0)->{member})"
            lines.append(f'printf("MEMBER({name}, {member}, %zu, %zu)\\n", {place});')
    lines.append('puts("");')
    lines += [f'printf("NUMBER({name}, %lld)\\n", (long long){name});' for name in release.numbers]
    return f"#include <stddef.h>\n#include <stdio.h>\n{release.includes}int main(void) {{ {' '.join(lines)} }}"


def freeze(frozen: Path) -> None:
    release = Release(shutil.copytree(HEADERS, frozen / "include"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "print.c").write_text(layout_program(release))
        output_of("cc", f"-I{HEADERS}", "print.c", "-o", "print", folder=folder)
        (frozen / "layout.inc").write_text("/* Written by guard.py. */\n" + output_of(folder / "print"))
        for machine in MACHINES:
            witness = build_witness(release, HEADERS, machine, folder)
            terse = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed"]
            (frozen / f"{machine}.abi").write_text(output_of("abidw", *terse, witness))


def layout_breaks(frozen: Path, headers: Path, machine: str) -> str:
    flags = ["-fsyntax-only", "-ffreestanding", f"-I{headers}", f"-I{frozen}"]
    forced = [f"-include{path.relative_to(frozen / 'include')}" for path in (frozen / "include").rglob("*.h")]
    result = run(compiler_for(machine), *flags, *forced, HERE / "layout.h")
    lost_texts = set(Release(frozen / "include").texts) - set(Release(headers).texts)
    return result.stdout + "".join(f"{name} is no longer {text}\n" for name, text in lost_texts)


def drop_growth(release: Release, headers: Path) -> None:
    """Cuts the members that were appended since. abidiff's own way to allow them hides other changes too."""

    def shorten(struct: re.Match[str]) -> str:
        name, body = struct.groups()
        if name not in release.structs or not release.can_grow(name):
            return struct[0]
        kept = ""
        for declaration in body.split(";")[:-1]:
            if len(Release.members_in(kept)) < len(release.structs[name]):
                kept += declaration + ";"
        return struct[0].replace(body, kept + "\n")

    for path in headers.rglob("*.h"):
        path.write_text(STRUCT.sub(shorten, COMMENT.sub("", path.read_text())))


def abidiff_breaks(frozen: Path, headers: Path, machine: str) -> str:
    release = Release(frozen / "include")
    with tempfile.TemporaryDirectory() as name:
        shortened = shutil.copytree(headers, Path(name, "include"))
        drop_growth(release, shortened)
        try:
            witness = build_witness(release, shortened, machine, Path(name))
        except RuntimeError as error:
            return str(error)
        result = run("abidiff", frozen / f"{machine}.abi", witness)
    return f"status {result.returncode}: {result.stdout}" if result.returncode else ""


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] != "freeze":
        sys.exit(__doc__)
    freeze(HERE / sys.argv[2])
