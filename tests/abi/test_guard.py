"""Today's headers and library keep every release's promises, and the guard notices if they don't."""

import re
import shutil

import pytest
from command import BUILD
from guard import HEADERS, HERE, MACHINES, Release, abidiff_breaks, compiler_for, layout_breaks, output_of

RELEASES = sorted(path.parent for path in HERE.glob("*/layout.inc"))


@pytest.fixture(params=MACHINES)
def machine(request):
    for program in ("abidiff", compiler_for(request.param)):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on the PATH")
    return request.param


def changed_headers(folder, header, old, new):
    headers = shutil.copytree(HEADERS, folder / "include")
    text = (headers / "tenon" / header).read_text()
    assert old in text
    (headers / "tenon" / header).write_text(text.replace(old, new))
    return headers


@pytest.mark.parametrize("frozen", RELEASES, ids=lambda path: path.name)
def test_the_headers_keep_their_promises(frozen, machine):
    assert layout_breaks(frozen, HEADERS, machine) == ""
    assert abidiff_breaks(frozen, HEADERS, machine) == ""


def test_the_library_keeps_its_name_and_its_functions():
    library = BUILD / "lib/libtenon.so"
    assert "soname: [libtenon.so.1]" in output_of("readelf", "-d", library)
    exported = set(re.findall(r"(\w+)@@?TENON_1\.0$", output_of("nm", "-D", "--defined-only", library), re.MULTILINE))
    assert exported == set(Release(HERE / "1.0/include").functions) - {"tenon_plugin_table"}


def test_no_struct_that_grows_has_padding(machine, tmp_path):
    """A later member would hide in it, where an older program leaves rubbish."""
    (tmp_path / "all.c").write_text(Release(HEADERS).includes)
    output_of(
        compiler_for(machine), "-fsyntax-only", "-ffreestanding", "-Werror=padded", f"-I{HEADERS}", tmp_path / "all.c"
    )


@pytest.mark.parametrize(
    ("header", "old", "new", "judges"),
    [
        ("reply.h", "    uint32_t finish; ", "    uint64_t more;\n    uint32_t finish; ", "layout abidiff"),
        ("model.h", "} tenon_budget;", "    uint64_t more;\n} tenon_budget;", "layout abidiff"),
        ("plugin/backend.h", "uint64_t (*fence)", "uint32_t (*fence)", "abidiff"),
        ("sequence.h", "uint32_t run_count", "uint64_t run_count", "abidiff"),
        ("vocab.h", "tenon_vocab_is_stop", "tenon_vocab_ends", "abidiff"),
        ("base.h", "TENON_ERR_IO = 3", "TENON_ERR_IO = 13", "layout"),
        ("plugin/arch.h", '"tenon.arch/1"', '"tenon.arch/2"', "layout"),
        ("plugin/arch.h", "} tenon_arch;", "    void (*more)(void);\n} tenon_arch;", ""),
        ("context.h", "} tenon_context_options;", "    uint64_t more;\n} tenon_context_options;", ""),
    ],
)
def test_a_planted_break_is_found_and_growth_is_not(machine, tmp_path, header, old, new, judges):
    headers = changed_headers(tmp_path, header, old, new)
    verdicts = {"layout": layout_breaks, "abidiff": abidiff_breaks}
    assert [name for name, breaks in verdicts.items() if breaks(HERE / "1.0", headers, machine)] == judges.split()
