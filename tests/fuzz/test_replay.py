"""Every fuzz target takes its seeds, and no input that once broke the library does so again."""

import os
import subprocess
from pathlib import Path

import pytest
from seeds import ROOT, TARGETS, write_seeds

PROGRAM = Path(os.environ.get("TENON_BUILD", ROOT / "build")) / "tests/bin/tenon-fuzz"
FINDINGS = Path(__file__).with_name("findings")


def replay(target, paths, folder):
    environment = os.environ | {"TMPDIR": str(folder)}
    result = subprocess.run([PROGRAM, f"--{target}", *paths], capture_output=True, timeout=300, env=environment)
    assert result.returncode == 0, result.stdout[-300:] + result.stderr
    return [line.split()[0] for line in result.stdout.decode().splitlines()]


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@pytest.mark.parametrize("target", TARGETS)
def test_most_seeds_are_accepted(target, tmp_path):
    verdicts = replay(target, write_seeds(tmp_path, target), tmp_path)
    assert 2 * verdicts.count("accepted") > len(verdicts)


@pytest.mark.parametrize("finding", sorted(FINDINGS.glob("*")), ids=lambda path: path.name)
def test_a_finding_stays_mended(finding, tmp_path):
    """A finding is called TARGET.WHAT-IT-WAS.VERDICT."""
    target, _, verdict = finding.name.split(".")
    assert replay(target, [finding], tmp_path) == [verdict]
