"""The tarballs and .deb files of this build. tests/packages/fresh_debian.sh installs them for real."""

import itertools
import json
import re
import shutil
from pathlib import Path

import pytest
from checkout import make_checkout
from command import BUILD, QWEN3, ROOT, output, shell
from manual import PACKING

BACKENDS = sorted(path.stem.removeprefix("backend-") for path in BUILD.glob("tests/gpu-plugins/*.so"))


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    make_checkout(folder, BUILD)
    shell(f"cd $1; {PACKING.text}", folder)
    return folder / "build/packages"


@pytest.fixture
def moved(packages):
    for tarball in packages.glob("*.tar.gz"):
        shell("tar -xf $1", tarball)
    return Path("tenon").rename("moved").absolute()


def test_each_file_is_in_one_package_and_a_backend_is_one_file(packages):
    files = {
        deb.name.split("_")[0]: set(re.findall(r"^[-l].* (\./\S+)(?: -> .*)?$", shell("dpkg-deb -c $1", deb), re.M))
        for deb in packages.glob("*.deb")
    }
    assert sorted(files) == sorted(["tenon", "tenon-dev", *(f"tenon-{name}" for name in BACKENDS)])
    assert not any(a & b for a, b in itertools.combinations(files.values(), 2))
    assert {"./usr/bin/tenon", "./usr/lib/libtenon.so.1", "./usr/lib/tenon/arch-llama.so"} < files["tenon"]
    assert {"./usr/lib/libtenon.so", "./usr/lib/pkgconfig/tenon.pc"} < files["tenon-dev"]
    assert "libjansson4" in shell("dpkg-deb -f $1/tenon_*.deb Depends", packages)
    for name in BACKENDS:
        assert files[f"tenon-{name}"] == {f"./usr/lib/tenon/backend-{name}.so"}
        depends = shell("dpkg-deb -f $1/tenon-$2_*.deb Depends", packages, name)
        assert "tenon (>= 1.0)" in depends and "cud" not in depends


def test_the_moved_tarballs_run_and_build_a_host_with_pkg_config(moved):
    words = "hello -n 9 --temp 0"
    assert shell(f"$1/bin/tenon run $2 {words}", moved, QWEN3) == output("run", QWEN3, *words.split())
    plugins = json.loads(shell("$1/bin/tenon plugins --json", moved))["plugins"]
    assert all(plugin["usable"] and plugin["path"].startswith(str(moved)) for plugin in plugins)
    assert {plugin["name"] for plugin in plugins if plugin["kind"] == "backend"} == {"cpu", *BACKENDS}
    flags = shell("PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs tenon", moved)
    shell("cc $1/share/doc/tenon/docs/examples/chat.c $2", moved, flags)
    assert shell("./a.out $1 hello", QWEN3).strip()
    assert not [path for path in moved.rglob("*.cmake") if str(ROOT) in path.read_text()]


def test_the_man_page_has_every_option(moved):
    page = shell("LC_ALL=C MANWIDTH=200 man --warnings -l $1/share/man/man1/tenon.1 2>warnings", moved)
    assert Path("warnings").read_text() == ""
    for command in re.findall(r"^  (\w+)  ", output("--help"), re.M):
        assert f"tenon {command}" in page
        assert all(option in page for option in re.findall(r"^  (-[\w-]+)", output(command, "--help"), re.M))


# Each is given the folder share/ and the line so far.
COMPLETERS = {
    "bash": """
        source $1/bash-completion/completions/tenon
        COMP_WORDS=($2) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _tenon
        echo "${COMPREPLY[@]}"
    """,
    "zsh": """
        compadd() { shift; print -l -- ${(M)@:#$PREFIX*} }
        words=(${=2}) CURRENT=$#words PREFIX=$words[-1]
        () { source $1/zsh/vendor-completions/_tenon } $1
    """,
    "fish": """
        source $argv[1]/fish/vendor_completions.d/tenon.fish
        complete -C $argv[2] | cut -f1
    """,
}


@pytest.mark.parametrize("name", COMPLETERS)
def test_completions(moved, name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on the PATH")
    Path("complete").write_text(COMPLETERS[name])
    for line, offer in {"tenon quan": "quantize", "tenon serve --api": "--api-key"}.items():
        assert shell('HOME=$PWD PATH=$1/bin:$PATH $2 ./complete $1/share "$3"', moved, name, line).split() == [offer]
