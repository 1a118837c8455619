"""Counts the individual cases in a JUnit report of ctest's, which itself counts only programs."""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from xml.etree import ElementTree

TAP_CASE = re.compile(r"^(ok|not ok) - (.*)$", re.MULTILINE)
PYTEST_TOTAL = re.compile(r"^=* ?((?:\d+ \w+,? )+)in [\d.]+s", re.MULTILINE)
PYTEST_SKIP = re.compile(r"^SKIPPED (.*)$", re.MULTILINE)
PYTEST_OUTCOMES = {
    "passed": "passed",
    "failed": "failed",
    "error": "failed",
    "errors": "failed",
    "skipped": "skipped",
    "xfailed": "skipped",
}


@dataclass
class Cases:
    counts: Counter[str] = field(default_factory=Counter)
    skips: list[str] = field(default_factory=list)


def read_output(output: str) -> Cases:
    """Reads Criterion's TAP lines, or pytest's summary."""
    cases = Cases(skips=PYTEST_SKIP.findall(output))
    for verdict, description in TAP_CASE.findall(output):
        if "# SKIP" in description:
            cases.counts["skipped"] += 1
            cases.skips.append(description)
        else:
            cases.counts["passed" if verdict == "ok" else "failed"] += 1
    for total in PYTEST_TOTAL.findall(output)[-1:]:
        for count, outcome in re.findall(r"(\d+) (\w+)", total):
            if outcome in PYTEST_OUTCOMES:
                cases.counts[PYTEST_OUTCOMES[outcome]] += int(count)
    return cases


def read_program(program: ElementTree.Element) -> Cases:
    """A program that lists no cases is one case, and one that fails has at least one failed case."""
    cases = read_output(program.findtext("system-out", ""))
    status = program.get("status")
    skipped = program.find("skipped")
    if status == "disabled" or (skipped is not None and skipped.get("message", "").startswith("SKIP_")):
        if not cases.counts["skipped"]:
            cases.counts["skipped"] = 1
            cases.skips.append("the whole program")
    elif status != "run":
        cases.counts["failed"] = max(cases.counts["failed"], 1)
    elif not cases.counts.total():
        cases.counts["passed"] = 1
    return cases


def main(report: str) -> int:
    total: Counter[str] = Counter()
    for program in ElementTree.parse(report).iter("testcase"):
        cases = read_program(program)
        total += cases.counts
        for skip in cases.skips:
            print(f"skipped in {program.get('name')}: {skip}")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
